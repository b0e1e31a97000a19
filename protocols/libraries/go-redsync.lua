-- go-redsync 4.17. The caller extends by hand. Its limit on a try, 5% of the ttl, is the deadline of a context, which
-- its usual drivers ignore while they wait for a reply. So the timeout is that of go-redis 9.21.
local quorum = require("quorum")

return {
  name = "go-redsync",
  summary = "go-redsync 4.17: Redlock with an 8 s lease and 32 tries",
  leaves_out = "Extend, and the retries of its driver. A call waits 3 s, as in go-redis 9.21: set network.timeout to "
    .. "your driver's, or to 5% of the ttl with ContextTimeoutEnabled",
  servers = { nodes = 5 },
  timeout = "3s",
  alike = true,
  params = { ttl = "8s", tries = 32, least_delay = "50ms", most_delay = "250ms" },

  acquire = function(c)
    c.state.token = c:token()
    for try = 1, c.params.tries do
      if try > 1 then c:sleep(c.params.least_delay, c.params.most_delay) end
      if quorum.try(c, 0) then return true end
    end
    return false
  end,

  release = quorum.release,
}
