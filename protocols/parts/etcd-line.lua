-- etcd's own mutex: a key for each lease under the lock's prefix, and the oldest key holds the lock.
local line = {}

function line.open_session(c)
  local lease = c:token()
  if not c:call("grant", lease, math.ceil(c.params.ttl / 1000)) then return nil end
  c:every(c.params.ttl / 3, function() return c:call("keepalive", lease) ~= 0 end)
  return lease
end

-- Gives true once no key older than `revision` is left, or false if a call fails or the timer `limit` expires.
function line.outwait_older(c, revision, limit)
  while true do
    local ahead = c:call("last", c.key .. "/", revision - 1)
    if not ahead then return ahead == false end
    local watch, is_there = c:watch("get", ahead)
    if not watch then return false end
    local is_in_time = not is_there or watch:wait(limit)
    watch:close()
    if not is_in_time then return false end
  end
end

-- Gives the key's create revision once no older key is left, or nil if a call fails.
function line.wait_for_turn(c, key, lease)
  local revisions = c:call("create", key, "", lease, c.key .. "/")
  return revisions and (revisions[1] == revisions[2] or line.outwait_older(c, revisions[1])) and revisions[1] or nil
end

return line
