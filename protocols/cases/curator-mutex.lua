-- The client counts as SUSPENDED after two thirds of the session without a reply, and as LOST a session later.
local function note_contact(c)
  local silence = ({ suspended = c.params.ttl * 2 / 3, lost = c.params.ttl * 5 / 3 })[c.params.stops_at]
  if c.state.alarm then c.state.alarm:cancel() end
  c.state.alarm = silence and c:spawn(function()
    c:sleep(silence)
    c:lost()
  end)
end

local function call(c, verb, ...)
  local reply, cause = c:call(verb, c.state.session, ...)
  if reply and reply ~= 0 then note_contact(c) end
  return reply, cause
end

local function call_until_answered(c, verb, argument)
  local reply, cause
  repeat reply, cause = call(c, verb, argument) until cause ~= "timeout" and cause ~= "connection reset"
  return reply
end

-- Gives the child whose name begins with `stem`, and the one before it in line.
local function find_place(c, stem)
  local line = call_until_answered(c, "children", "/" .. c.key) or {}
  table.sort(line, function(one, other) return one:sub(-10) < other:sub(-10) end)
  for place, name in ipairs(line) do
    if name:sub(1, #stem) == stem then return name, line[place - 1] end
  end
end

return {
  name = "curator-mutex",
  summary = "on ZooKeeper; `protected` looks for its node after a failed create; `stops_at` is lost or suspended",
  servers = { kind = "zookeeper" },
  params = { ttl = "15s", protected = true, stops_at = "never" },

  acquire = function(c)
    if not c.state.session then
      c.state.session = c:token()
      call_until_answered(c, "connect", c.params.ttl)
      c:every(c.params.ttl / 3, function() return call(c, "ping") ~= 0 end)
    end
    local folder, stem = "/" .. c.key .. "/", c:token() .. "_"
    if not call(c, "create", folder .. stem, "", "ephemeral", "sequential") and not c.params.protected then return false end
    while true do
      local mine, ahead = find_place(c, stem)
      c.state.node = mine and folder .. mine
      if not ahead then return mine ~= nil end
      local watch = c:watch("get", c.state.session, folder .. ahead)
      if watch then
        watch:wait()
        watch:close()
      end
    end
  end,

  release = function(c) call_until_answered(c, "delete", c.state.node) end,
}
