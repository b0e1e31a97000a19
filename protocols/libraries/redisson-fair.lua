-- RedissonFairLock, 4.7.1-SNAPSHOT. Waiters stand in a list, and a sorted set says when each one's place lapses, by
-- the callers' own clocks. Each script takes the caller, the ttl, how long a place is kept, and the time.
local PREAMBLE = [[
local lock, line, lapses = KEYS[1], KEYS[2], KEYS[3]
local me, ttl, patience, now = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local function first_in_line()
  local first = redis.call('lindex', line, 0)
  if not first or tonumber(redis.call('zscore', lapses, first)) > now then return first end
  redis.call('zrem', lapses, redis.call('lpop', line))
  return first_in_line()
end
local function leave_line()
  local is_behind = false
  for _, waiter in ipairs(redis.call('lrange', line, 0, -1)) do
    if is_behind then redis.call('zincrby', lapses, -patience, waiter) end
    is_behind = is_behind or waiter == me
  end
  redis.call('lrem', line, 0, me)
  redis.call('zrem', lapses, me)
end
]]

local ACQUIRE = "-- take-or-queue\n" .. PREAMBLE .. [[
local first = first_in_line()
local is_my_turn = redis.call('exists', lock) == 0 and (not first or first == me)
if is_my_turn then leave_line() end
if is_my_turn or redis.call('hexists', lock, me) == 1 then
  redis.call('hincrby', lock, me, 1)
  redis.call('pexpire', lock, ttl)
  return
end
if redis.call('zscore', lapses, me) then return math.max(0, redis.call('pttl', lock)) end
local last = redis.call('lindex', line, -1)
local wait = last and redis.call('zscore', lapses, last) - now or redis.call('pttl', lock)
redis.call('zadd', lapses, now + wait + patience, me)
redis.call('rpush', line, me)
return wait]]

local RELEASE = "-- count-down-and-call-next\n" .. PREAMBLE .. [[
local first = first_in_line()
if redis.call('exists', lock) == 1 then
  if redis.call('hexists', lock, me) == 0 then return 0 end
  if redis.call('hincrby', lock, me, -1) > 0 then return redis.call('pexpire', lock, ttl) end
  redis.call('del', lock)
end
if first then redis.call('publish', lock .. ':turn:' .. first, 0) end
return 1]]

local LEAVE = "-- leave-the-line\n" .. PREAMBLE .. "leave_line()"

local function run(c, script)
  local patience = c.params.forever and c.params.patience or c.params.wait
  return c:call("EVAL", script, 3, c.key, c.key .. ":line", c.key .. ":lapses", c.id, c.params.ttl, patience, c:wall())
end

local lock = require("redisson").new({
  try = function(_, c) return run(c, ACQUIRE) end,
  give_back = function(_, c) return run(c, RELEASE) end,
  give_up = function(c) run(c, LEAVE) end,
  channel = function(c) return c.key .. ":turn:" .. c.id end,
})

return {
  name = "redisson-fair",
  summary = "RedissonFairLock: RLock with a queue, of which only the head may acquire",
  leaves_out = lock.LEAVES_OUT,
  params = { ttl = "30s", watchdog = true, wait = "5s", forever = false, patience = "5m", single_server = false },

  acquire = function(c) return (lock:acquire(c, 1, lock.limit(c))) end,
  release = function(c) lock:release(c, 1) end,
}
