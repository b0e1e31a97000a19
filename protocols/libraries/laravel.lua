-- Laravel's RedisLock, as of March 2026. It takes whole seconds, and its default of 0 never expires. A wait of 0s is
-- get(), and a longer one is block().
local poll = require("polling")

local RELEASE = require("compare-and-delete")

local function try(c)
  local seconds = math.floor(c.params.ttl / 1000)
  if seconds > 0 then return c:call("SET", c.key, c.state.token, "EX", seconds, "NX") and true end
  local taken = c:call("SETNX", c.key, c.state.token)
  return taken and taken == 1
end

return {
  name = "laravel",
  summary = "Laravel's RedisLock: one try, or polls every 250 ms; by default the key never expires",
  leaves_out = "the timeouts and retries of phpredis or Predis: a call fails for good after network.timeout, so set that "
    .. "to your read timeout",
  alike = true,
  params = { ttl = "0s", wait = "0s", sleep = "250ms" },

  acquire = function(c)
    c.state.token = c:token()
    return poll(c, try, c.params.sleep, c:timer(c.params.wait))
  end,

  release = function(c)
    c:call("EVAL", RELEASE, 1, c.key, c.state.token)
  end,
}
