local counted = require("counted")

-- An acquire or an unlock that no replica acknowledges is tried this often.
local TRIES = 5
local UNSYNCED = "no replica acknowledged"
-- Its timers fire at the next tick of a wheel.
local TICK = 100

-- What Redisson's locks have in common. Each may have its own `try`, `give_back`, `give_up`, `channel` and `lease`.
local Lock = {}
Lock.__index = Lock

Lock.LEAVES_OUT = "the commands that Redisson sends again, and the subscriptions that it renews, when a connection "
  .. "breaks; WAITAOF; and, unless params.single_server is true, useSingleServer, which waits for no replica"

function Lock.new(own) return setmetatable(own, Lock) end

function Lock:run(c, script, node) return c:call_on(node, "EVAL", script, 1, c.key, c.id, self.lease(c)) end
function Lock:try(c, node) return self:run(c, counted.ACQUIRE, node) end
function Lock:give_back(c, node) return self:run(c, counted.RELEASE, node) end
function Lock:renew(c, node) return self:run(c, counted.RENEW, node) end
function Lock.give_up() end
function Lock.channel(c) return c.key .. ":free" end
function Lock.lease(c) return c.params.ttl end

-- It asks the primary, and keeps the answer until a WAIT gives another. An old primary that has lost its replicas
-- says 0, and then grants with no check.
local function count_replicas(c, node)
  if c.replicas == 0 or c.params.single_server then return 0 end
  if not c.shared[node] then
    local info, failure = c:call_on(node, "INFO", "replication")
    if not info then return nil, failure end
    c.shared[node] = tonumber(info:match("connected_slaves:(%d+)"))
  end
  return c.shared[node]
end

-- Runs `step`, and waits for the replicas if it has written, which the scripts tell by giving false or 1. One
-- acknowledgement is enough. Gives the reply, or nil and a failure.
function Lock:in_step(c, node, step, reply_of_write)
  local replicas, reply, failure
  replicas, failure = count_replicas(c, node)
  if not replicas then return nil, failure end
  reply, failure = step(self, c, node)
  if replicas == 0 or reply ~= reply_of_write then return reply, failure end
  local acknowledged
  acknowledged, failure = c:call_on(node, "WAIT", replicas, 1000)
  if not acknowledged then return nil, failure end
  if acknowledged ~= replicas then c.shared[node] = nil end
  if acknowledged == 0 then return nil, UNSYNCED end
  return reply
end

-- Gives false if it has the lock, the time to wait if another has, or nil and a failure.
function Lock:try_in_step(c, node)
  for try = 1, TRIES do
    -- The delay is 1 s to 2 s, after up to 1 s for the WAIT of the undo.
    if try > 1 then c:sleep(1000, 3000) end
    local wait, failure = self:in_step(c, node, self.try, false)
    if failure ~= UNSYNCED then return wait, failure end
    self:give_back(c, node)
  end
  return nil, UNSYNCED
end

function Lock:wait_for_turn(c, node, limit)
  local released, failure = c:subscribe(self.channel(c), node)
  local wait
  while released and not (limit and limit:expired()) do
    wait, failure = self:try_in_step(c, node)
    if not wait then break end
    released:wait(wait >= 0 and wait or nil, limit)
    wait = nil
  end
  if released then released:close() end
  return wait == false, failure
end

-- It goes on after a failed call, and stops when the key is not its own. Nobody tells the holder. Each period
-- begins when the last renewal has ended, its WAIT included.
function Lock:start_watchdog(c, node)
  return c:spawn(function()
    repeat
      c:sleep(c.params.ttl / 3, c.params.ttl / 3 + TICK)
    until self:in_step(c, node, self.renew, 1) == 0
  end)
end

-- `limit` is a timer, or nil to wait for ever. Gives true, or false and the failure if there was one.
function Lock:acquire(c, node, limit)
  local is_held, failure = self:try_in_step(c, node)
  if failure then return false, failure end
  is_held = is_held == false
  if not is_held and not (limit and limit:expired()) then is_held, failure = self:wait_for_turn(c, node, limit) end
  if not is_held then
    self.give_up(c)
    return false, failure
  end
  if c.params.watchdog then
    local hold = c.state[node] or { count = 0, watchdog = self:start_watchdog(c, node) }
    hold.count = hold.count + 1
    c.state[node] = hold
  end
  return true
end

local function count_down(c, node)
  local hold = c.state[node]
  if not hold then return end
  hold.count = hold.count - 1
  if hold.count == 0 then
    hold.watchdog:cancel()
    c.state[node] = nil
  end
end

-- The server knows a repeated unlock by its id, and answers as before.
local function repeat_unlock() return 1 end

-- Each try lowers the watchdog's count, whatever has become of it, so an inner unlock that is tried twice stops the
-- renewal of the outer hold. Gives false where unlock() throws: after a failure, or if the key was not its own.
function Lock:unlock(c, node)
  for try = 1, TRIES do
    if try > 1 then c:sleep(1000, 2000) end
    local reply, failure = self:in_step(c, node, try == 1 and self.give_back or repeat_unlock, 1)
    count_down(c, node)
    if failure ~= UNSYNCED then return reply == 1 end
  end
  return false
end

-- The last unlock of a single lock needs no WAIT here: its watchdog stops either way, and nothing follows it.
function Lock:release(c, node)
  if c.state[node] and c.state[node].count > 1 then return self:unlock(c, node) end
  self:give_back(c, node)
  count_down(c, node)
end

-- tryLock(wait), or with `forever`, lock().
function Lock.limit(c) return not c.params.forever and c:timer(c.params.wait) or nil end

return Lock
