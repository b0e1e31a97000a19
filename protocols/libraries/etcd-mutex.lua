-- concurrency.Mutex of etcd's Go client, on a Session that lasts as long as its process. The key is named after the
-- session's lease, so threads that share a session have one key, and all hold the lock. A wait of 0s is a context with
-- no deadline.
local line = require("etcd-line")

-- The loop that sends keep-alives wakes this often, and the one that gives leases up, this often.
local SEND_TICK, REAP_TICK = 500, 1000

-- It gives the session up for good after one ttl with no reply, or `first_reply` at the start, though the lease may
-- live on. The loss is the closing of Session.Done(), which only a caller that watches it sees.
local function keep_alive(c, lease)
  local deadline, rest = c:timer(c.params.first_reply), 0
  while true do
    c:sleep(rest, rest + SEND_TICK)
    local seconds = c:call("keepalive", lease)
    if seconds == 0 then break end
    if deadline:expired() then
      c:sleep(0, REAP_TICK)
      break
    end
    if seconds then deadline = c:timer(seconds * 1000) end
    rest = seconds and seconds * 1000 / 3 or SEND_TICK
  end
  c:lost()
end

local function open_session(c)
  local lease = c:token()
  if not c:call("grant", lease, math.ceil(c.params.ttl / 1000)) then return nil end
  c:spawn(function() keep_alive(c, lease) end)
  return lease
end

local function session_lease(c)
  if not c.params.shared_session then
    c.state.lease = c.state.lease or open_session(c)
    return c.state.lease
  end
  c:mutex("session"):lock()
  c.shared.lease = c.shared.lease or open_session(c)
  c:mutex("session"):unlock()
  return c.shared.lease
end

-- If this fails, the key stays for as long as the session.
local function unlock(c) c:call("delete", c.state.key) end

return {
  name = "etcd-mutex",
  summary = "etcd's concurrency.Mutex: a key on the 60 s lease of a Session, which a process's threads share",
  leaves_out = "gRPC's retries, and a caller that closes its Session or opens another. Each call has network.timeout "
    .. "as the deadline of its context",
  servers = { kind = "etcd" },
  params = { ttl = "60s", wait = "0s", shared_session = true, first_reply = "5s" },

  acquire = function(c)
    local lease = session_lease(c)
    if not lease then return false end
    c.state.key = c.key .. "/" .. lease
    local limit = c.params.wait > 0 and c:timer(c.params.wait) or nil
    -- Nothing cleans up after this call, which may have failed only in its reply.
    local revisions = c:call("create", c.state.key, "", lease, c.key .. "/")
    if not revisions then return false end
    if revisions[1] == revisions[2] then return true, revisions[1] end
    if line.outwait_older(c, revisions[1], limit) then
      -- Its own lease may have run out while it waited.
      local own = c:call("get", c.state.key)
      if own ~= nil then return own ~= false, revisions[1] end
    end
    unlock(c)
    return false
  end,

  release = unlock,
}
