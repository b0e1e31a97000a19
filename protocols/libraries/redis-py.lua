-- redis-py's Lock, as of August 2026. A ttl or a wait of 0s stands for its default, None. The library renews nothing
-- itself; `renew_every` is a thread of the caller's that calls reacquire(). By default the token is kept for each
-- thread, so that thread finds none and renews nothing: it needs `thread_local` false.
local poll = require("polling")

local RELEASE = require("compare-and-delete")

local RENEW = require("compare-and-renew")

-- The connection sends a command again after a timeout or a reset, though the first may have run. A SET then finds
-- its own key, and takes it for another's. A refusal is final here, which keeps proofs small: the retries can all be
-- spent on refusals, and one that gets through is the same as a node that stays silent until it is back.
local function call(c, command)
  for try = 0, c.params.retries do
    if try > 0 then c:sleep(0, math.min(1000, 10 * 2 ^ try)) end
    local reply, failure = c:call(unpack(command))
    if failure ~= "timeout" and failure ~= "connection reset" then return reply, failure end
  end
end

-- It runs a script by its hash, and loads it when the server does not know it.
local function run(c, script)
  local command = { "EVALSHA", c:sha1(script), 1, c.key, c.state.token, c.params.ttl }
  local reply, failure = call(c, command)
  if not (failure and failure:find("^NOSCRIPT") and call(c, { "SCRIPT", "LOAD", script })) then return reply end
  return (call(c, command))
end

local function try(c)
  local reply
  if c.params.ttl > 0 then
    reply = call(c, { "SET", c.key, c.state.token, "NX", "PX", c.params.ttl })
  else
    reply = call(c, { "SET", c.key, c.state.token, "NX" })
  end
  return reply and true
end

local function reacquire(c)
  if run(c, RENEW) == 0 then
    c:lost()
    return false
  end
end

return {
  name = "redis-py",
  summary = "redis-py's Lock: polls every 100 ms; by default the key never expires",
  leaves_out = "extend(), and a Lock that threads share. It has the retries and the timeout of August 2026: for an older "
    .. "version, or a pool of your own, set params.retries and network.timeout",
  timeout = "5s",
  alike = true,
  params = {
    ttl = "0s", blocking = true, wait = "0s", sleep = "100ms", renew_every = "0s", thread_local = true, retries = 10,
  },

  acquire = function(c)
    c.state.token = c:token()
    local limit = not c.params.blocking and c:timer(0) or c.params.wait > 0 and c:timer(c.params.wait)
    if not poll(c, try, c.params.sleep, limit) then return false end
    if c.params.renew_every > 0 and c.params.ttl > 0 and not c.params.thread_local then
      c.state.renewer = c:every(c.params.renew_every, reacquire)
    end
    return true
  end,

  release = function(c)
    if c.state.renewer then c.state.renewer:cancel() end
    run(c, RELEASE)
  end,
}
