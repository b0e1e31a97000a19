-- Redisson's RLock, 4.7.1-SNAPSHOT. Without `watchdog`, the ttl is the caller's own lease.
local lock = require("redisson").new({})

return {
  name = "redisson",
  summary = "Redisson's RLock: re-entrant, with a watchdog; waits on a channel for 5 s",
  leaves_out = lock.LEAVES_OUT,
  alike = true,
  params = { ttl = "30s", watchdog = true, wait = "5s", forever = false, single_server = false },

  acquire = function(c) return (lock:acquire(c, 1, lock.limit(c))) end,
  release = function(c) lock:release(c, 1) end,
}
