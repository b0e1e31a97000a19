-- npm redlock 5.0.0-beta.2. It never compares the time that an acquire took with the ttl, and it gives back what it
-- got only after its last try. This is acquire() and release(); with `using` it is using(), which extends by itself.
local ioredis = require("ioredis")

local RELEASE = require("compare-and-delete")

local RENEW = require("compare-and-renew")

local DAY = 24 * 60 * 60 * 1000

-- It settles once a majority is for or against, and so never after a tie. To tell a tie, an even number of nodes are
-- all awaited here.
local function vote(c, wanted, command)
  local replies = c.nodes % 2 == 0 and c:call_all(unpack(command)) or c:call_quorum(wanted, unpack(command))
  local agreed = 0
  for _, reply in ipairs(replies) do
    if reply == wanted then agreed = agreed + 1 end
  end
  while agreed == c.nodes / 2 do c:sleep(DAY) end
  return agreed > c.nodes / 2
end

local function take(c) return vote(c, "OK", { "SET", c.key, c.state.token, "NX", "PX", c.params.ttl }) end
local function extend(c) return vote(c, 1, { "EVAL", RENEW, 1, c.key, c.state.token, c.params.ttl }) end
local function give_back(c) return vote(c, 1, { "EVAL", RELEASE, 1, c.key, c.state.token }) end

local function retrying(c, operation)
  local delay, jitter = c.params.retry_delay, c.params.retry_jitter
  for try = 0, c.params.retries do
    if try > 0 then c:sleep(delay - jitter, delay + jitter) end
    if operation(c) then return true end
  end
  return false
end

-- A lease counts from before the first try, less 1% and 2 ms for drift.
local function new_term(c)
  local validity = c.params.ttl - math.floor(c.params.ttl / 100 + 0.5) - 2
  return { due = c:timer(math.max(0, validity - c.params.extend_before)), over = c:timer(math.max(0, validity)) }
end

-- It signals the abort only when an extension has failed and the lease is over.
local function start_extending(c, term)
  local extender = {}
  extender.task = c:spawn(function()
    repeat
      c:sleep(term.due)
      extender.is_busy = true
      local renewed
      repeat
        renewed = not term.over:expired() and new_term(c)
      until not renewed or retrying(c, extend)
      term, extender.is_busy = renewed, nil
    until not term or extender.is_done
    if not extender.is_done then c:lost() end
  end)
  return extender
end

-- It lets an extension that is under way end first.
local function stop_extending(extender)
  extender.is_done = true
  if extender.is_busy then extender.task:join() else extender.task:cancel() end
end

return {
  name = "npm-redlock-5",
  summary = "npm redlock 5.0.0-beta.2: returns at a majority, with no check of the time; only using() extends",
  leaves_out = "using() unless params.using is true, and then the wall clock by which it extends; " .. ioredis.LEAVES_OUT,
  servers = { nodes = 5 },
  timeout = ioredis.TIMEOUT,
  alike = true,
  params = {
    ttl = "30s", retries = 10, retry_delay = "200ms", retry_jitter = "100ms", using = false, extend_before = "500ms",
  },

  acquire = function(c)
    c.state.token = c:token()
    local term = c.params.using and new_term(c)
    if not retrying(c, take) then
      give_back(c)
      return false
    end
    if term then c.state.extender = start_extending(c, term) end
    return true
  end,

  release = function(c)
    if c.state.extender then stop_extending(c.state.extender) end
    c.state.extender = nil
    retrying(c, give_back)
  end,
}
