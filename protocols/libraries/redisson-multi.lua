-- RedissonMultiLock, 4.7.1-SNAPSHOT, of one RLock on each node, with their watchdogs.

-- lock() goes in rounds. With a lease their length is random, and this is the least.
local function round_time(c)
  if not c.params.forever then return c.params.wait end
  local usual = 1500 * c.nodes
  return (c.params.watchdog or c.params.ttl > usual) and usual or math.ceil(c.params.ttl / 2)
end

-- With a lease of the caller's, a member is taken for twice the wait, and gets the lease once all are held.
local member = require("redisson").new({
  lease = function(c) return (c.params.watchdog or round_time(c) == 0) and c.params.ttl or 2 * round_time(c) end,
})

local function give_back_first(c, count)
  for node = 1, count do member:unlock(c, node) end
  return false
end

local function take_all(c, limit)
  for node = 1, c.nodes do
    local is_held, failure = member:acquire(c, node, limit)
    -- A member whose call timed out may have been taken all the same.
    if failure == "timeout" then member:unlock(c, node) end
    if not is_held then return give_back_first(c, node - 1) end
    if round_time(c) > 0 and limit:expired() then return give_back_first(c, node) end
  end
  return true
end

-- It asks neither whose the keys are, nor whether they are still there.
local function set_leases(c)
  local _, errors = c:call_all("PEXPIRE", c.key, c.params.ttl)
  return #errors == 0
end

return {
  name = "redisson-multi",
  summary = "RedissonMultiLock: an RLock on each of 3 nodes, taken in order; needs them all",
  leaves_out = "the longer rounds of lock() with a lease, in which a crash blocks the others for up to twice that lease; "
    .. member.LEAVES_OUT,
  servers = { nodes = 3 },
  alike = true,
  params = { ttl = "30s", watchdog = true, wait = "5s", forever = false, single_server = false },

  acquire = function(c)
    local limit = member.limit(c)
    repeat
      if take_all(c, limit or c:timer(round_time(c))) then return c.params.watchdog or set_leases(c) end
    until limit and limit:expired()
    return false
  end,

  -- An error, or a key that has gone, skips the rest, whose watchdogs then go on.
  release = function(c)
    for node = 1, c.nodes do
      if not member:unlock(c, node) then return end
    end
  end,
}
