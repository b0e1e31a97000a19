-- Takes the lock if WAIT answers at all, as code that ignores the count but not an exception does.
return {
  params = { ttl = "30s" },
  acquire = function(c)
    c.state.t = c:token()
    if c:call("SET", c.key, c.state.t, "NX", "PX", c.params.ttl) ~= "OK" then return false end
    return c:call("WAIT", 1, 1000) ~= nil
  end,
  release = function(c)
    c:call("EVAL", "if redis.call('get',KEYS[1])==ARGV[1] then return redis.call('del',KEYS[1]) end return 0",
      1, c.key, c.state.t)
  end,
}
