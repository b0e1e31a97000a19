-- npm redlock 4.2.0. The caller must give a ttl, and extends by hand.
local quorum = require("quorum")
local ioredis = require("ioredis")

return {
  name = "npm-redlock",
  summary = "npm redlock 4.2.0: waits for all nodes, and checks that it is in time",
  leaves_out = "extend(); " .. ioredis.LEAVES_OUT,
  servers = { nodes = 5 },
  timeout = ioredis.TIMEOUT,
  alike = true,
  params = { ttl = "30s", retries = 10, retry_delay = "200ms", retry_jitter = "100ms" },

  acquire = function(c)
    local delay, jitter = c.params.retry_delay, c.params.retry_jitter
    c.state.token = c:token()
    for try = 0, c.params.retries do
      if try > 0 then c:sleep(delay - jitter, delay + jitter) end
      if quorum.try(c, 2) then return true end
    end
    return false
  end,

  release = quorum.release,
}
