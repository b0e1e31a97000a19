#include "checker/margin/margin.hpp"
#include "checker/replay/replay.hpp"
#include "checker/search/search.hpp"
#include "checker/verify/verify.hpp"
#include "protocols/bundled.hpp"
#include "results/json.hpp"
#include "support/program.hpp"
#include "support/support.hpp"
#include "support/waiting_locks.hpp"

namespace locklab::test {
namespace {

Result quick_proof(const Scenario& scenario) { return verify(scenario, {.probes = false, .shrinks = false}); }

/// The code's own asserts do the checking: one that fails is refused with its line.
void run_alone(const std::string& body, const std::string& settings = "") {
  CHECK_MENTIONS(story(lua_world(acquiring(body + "\nreturn true"), "clients=1 " + settings, "mutual-exclusion")),
                 "holds the lock");
}

}  // namespace

TEST_CASE("each Lua twin has the verdicts of its built-in lock") {
  for (uint32_t seed = 0; seed < seeds(40); ++seed) {
    const RandomWorld random(seed, 1);
    const auto twin = std::ranges::find(protocols::bundled_locks(), random.protocol, &protocols::BundledLock::name);
    // An inner hold would replace the token that the twin keeps.
    if (twin == protocols::bundled_locks().end() || mentions(random.settings, "depth")) continue;
    CAPTURE(random.protocol, random.settings);
    CHECK(quick_proof(world(twin->protocol(), random.settings)).properties ==
          quick_proof(world(random.protocol, random.settings)).properties);
  }
}

TEST_CASE("a call gives a reply, false for nil, and nil with the cause for a failure") {
  run_alone(R"(
    assert(c:call("GET", c.key) == false and c:call("SET", c.key, 1700000000123456) == "OK")
    assert(c:call("GET", c.key) == "1700000000123456" and c:call("EXISTS", c.key) == 1)
    local both = c:call("MGET", "none", c.key)
    assert(both[1] == false and #both == 2)
    local reply, cause = c:call("LPOP", c.key)
    assert(reply == nil and cause:find("^WRONGTYPE"))
    assert(c.id == "A" and c.nodes == 1 and c.replicas == 0 and c:token() ~= c:token())
    assert(c:call("TIME")[1] == "1700000000" and c:wall() - c:now() == 1700000000000))");
  run_alone(R"(assert(select(2, c:call("PING")) == "timeout"))", "faults.lost_reply.at=0s workload.start=1s");
  run_alone(R"(
    c:call_on(2, "SET", c.key, "x")
    local replies, errors = c:call_all("GET", c.key)
    assert(#replies == 3 and replies[1] == false and replies[3] == "x" and #errors == 0)
    assert(#c:call_quorum("PONG", "PING") == 2))",
            "servers.nodes=3");
}

TEST_CASE("pcall works around calls, and gives true lines") {
  run_alone(R"(local ok, message = pcall(function() c:call("PING") error("mine") end)
    assert(not ok and message == "my.lua:2: mine", message)
    assert(select(3, pcall(pcall, c.call, c, "PING")) == "PONG")
    assert(select(2, xpcall(function() c:sleep(1) error({}) end, type)) == "table"))");
}

TEST_CASE("tasks, timers, mutexes and subscriptions do as the manual says") {
  run_alone(R"(
    local log, mutex = {}, c:mutex("m")
    mutex:lock()
    local waiter = c:spawn(function() mutex:lock() log[#log + 1] = "in" mutex:unlock() end)
    local ticker = c:every(10, function() log[#log + 1] = "tick" return #log < 2 end)
    c:sleep(100)
    mutex:unlock()
    waiter:join()
    local later = c:spawn(function() c:sleep(5) log[#log + 1] = "later" end)
    ticker:cancel()
    waiter:cancel()
    later:join()
    assert(table.concat(log, " ") == "tick tick in later"))");
  run_alone(R"(
    local news, timer = c:subscribe("news"), c:timer(500)
    assert(c:call("PUBLISH", "news", "one") == 1 and c:call("PUBLISH", "news", "two") == 1)
    assert(news:wait(0) == "one" and news:wait() == "two" and news:wait(100, timer) == false and not timer:expired())
    assert(news:wait(9000, timer) == false and c:now() == 502 and news:wait(timer) == false)
    news:close()
    assert(c:call("PUBLISH", "news", "three") == 0))");
}

TEST_CASE("a blocked command waits past the timeout, and a restart loses scripts and transactions") {
  run_alone(R"(
    c:spawn(function() c:sleep(8000) c:call("RPUSH", "list", "x") end)
    assert(c:call("BLPOP", "list", 5) == false and c:now() == 5002)
    assert(c:call("BLPOP", "list", 0)[2] == "x" and c:now() == 8002))");
  run_alone(R"(
    local sha = c:call("SCRIPT", "LOAD", "return 7")
    assert(sha == c:sha1("return 7") and c:call("EVALSHA", sha, 0) == 7 and c:call("MULTI") == "OK")
    c:sleep(5000)
    assert(select(2, c:call("DEL", c.key)):find("connection"))
    assert(select(2, c:call("EVALSHA", sha, 0)):find("^NOSCRIPT")))",
            R"(faults.restart={"at":"1s","persistence":"always"})");
}

TEST_CASE("each process has globals of its own, and threads share them") {
  const std::string once = acquiring("count = (count or 0) + 1 return count == 1");
  CHECK(quick_proof(lua_world(once, "", "mutual-exclusion")).verdict() == Verdict::Violated);
  CHECK(quick_proof(lua_world(once, "clients=1 workload.threads=2", "mutual-exclusion")).verdict() ==
        Verdict::Safe);
}

TEST_CASE("a proof tells apart states that differ only in hidden ways") {
  // Each lets everybody in, but only by a second step that looks like the first.
  const std::string body =
      GENERATE("c:sleep(1) c:sleep(1) c:sleep(1) return true",
               "local function count(...) c:sleep(1) if select('#', ...) == 3 then return true end return count(1, "
               "...) end return count()",
               "local function pair(shared) local a, b = 0, 0 if shared then return function() a = 1 end, "
               "function() return a end end "
               "return function() a = 1 end, function() return b end end local set, get = pair(false) "
               "while true do c:sleep(1) set() if get() == 1 then return true end set, get = pair(true) end",
               "local step = setmetatable({}, {__index = {n = 0}}) while step.n < 3 do c:sleep(1) "
               "setmetatable(step, {__index = {n = step.n + 1}}) end return true");
  CAPTURE(body);
  CHECK(verify(lua_world(acquiring(body), "", "mutual-exclusion"), {.method = {.searches = false}}).verdict() ==
        Verdict::Violated);
}

TEST_CASE("a proof follows a loop that waits, and a sleep for the time left") {
  for (const auto& [name, source] : kWaitingLocks) {
    CAPTURE(name);
    CHECK(quick_proof(lua_world(source, "clients=3 faults.crash.count=1")).verdict() == Verdict::Safe);
    CHECK(quick_proof(lua_world(source, "workload.work=1s..35s", "owner-release")).verdict() ==
          (name == "pttl" ? Verdict::Violated : Verdict::Safe));
  }
}

TEST_CASE("a proof that cannot follow the code names the line, and never says safe") {
  const std::string step =
      GENERATE("c:now()", "c:call('TIME')", "local x = left + 1", "local x = left == 7", "local x = left < 7",
               "pcall(math.min, left, 5)", "local x = ({})[left]", "tostring(left)", "rawget({}, left)",
               "rawset({}, left, 1)", "c:call('SET', 'k', left)", "for _ = 1, left do break end",
               "local x = c:call('TTL', 'k') > 0",
               "c:call('EVAL', 'pcall(function() return redis.call(\"pttl\", \"k\") * 2 end)', 0)");
  CAPTURE(step);
  const Scenario scenario = lua_world(
      acquiring("c:call('SET', 'k', 1, 'PX', 5000) local left = c:call('PTTL', 'k')\n" + step + "\nreturn true"),
      "clients=1", "no-deadlock");
  const Result result = quick_proof(scenario);
  CHECK(result.verdict() == Verdict::Inconclusive);
  CHECK_MENTIONS(result.reason, "my.lua:3");
  CHECK(searched(scenario, 100) == Verdict::NotFound);
}

TEST_CASE("a pass warns of a command that the server takes for a mistake") {
  const Scenario scenario = lua_world(
      acquiring("c:call('DEL') return c:call('SET', c.key, 1, 'NX', 'PX', 30000) == 'OK'"), "", "mutual-exclusion");
  for (const Result& result : {quick_proof(scenario), search(scenario, {.runs = 100})})
    CHECK_MENTIONS(listed(result.warnings), "my.lua:2: ERR wrong number of arguments");
}

TEST_CASE("a proof finds the instant in which a key has no time left") {
  const std::string source = acquiring(R"(
    if c:call("SET", c.key, 1, "NX", "PX", 30000) then return true end
    return c:call("PTTL", c.key) == 0)");
  const Scenario scenario = lua_world(
      source, R"(clients=[{"start":"0s","work":"40s"},{"start":"29s..29898ms"}] network.latency=34ms..50ms)",
      "mutual-exclusion");
  CHECK(verify(scenario, {.method = {.searches = false}}).verdict() == Verdict::Violated);
}

TEST_CASE("confirm drops a write that has lost its lock, and only moves the gap") {
  const std::string late = R"(resource.stock=9 clients=[{"start":"0s","work":"40s"},{"start":"31s","work":"1s"}])";
  CHECK_MENTIONS(story(world("check-before-write", late, "no-lost-update")), "A cannot confirm its lock");
  CHECK(quick_proof(world("check-before-write", late, "no-lost-update")).verdict() == Verdict::Safe);
  CHECK(quick_proof(world("lua-release", late, "no-lost-update")).verdict() == Verdict::Violated);
}

TEST_CASE("fairness holds for a queue, and not for a poll") {
  CHECK(quick_proof(world("local-mutex", "clients=1 workload.threads=3", "fairness")).verdict() == Verdict::Safe);
  CHECK(quick_proof(world("lua-release", "clients=3 workload.attempts=unlimited", "fairness")).verdict() ==
        Verdict::Violated);
}

TEST_CASE("a new lock works, and its trace stands alone") {
  const Scratch folder;
  CHECK(shell(folder, "mkdir sub && locklab new sub/mine && locklab verify sub/mine.json --expect").exit == 0);
  CHECK(shell(folder, "locklab new sub/mine").exit == 2);
  CHECK(shell(folder,
              "locklab new flawed --from plain-del && locklab search flawed.json --check owner-release --out "
              "trace.json")
            .exit == 1);
  CHECK(shell(folder, "locklab replay trace.json --protocol sub/mine.lua").exit == 0);
  const Outcome replayed =
      shell(folder, "rm flawed.* && locklab replay trace.json --live && false; locklab replay trace.json");
  CHECK(replayed.exit == 1);
  CHECK_MENTIONS(replayed.out, "sends DEL lock (flawed.lua:15)");
  CHECK_MENTIONS(shell(folder, "locklab matrix --protocol sub/mine.lua --check mutual-exclusion --time 1min").out,
                 "9.951 s");
  for (const protocols::BundledLock& lock : protocols::bundled_locks()) {
    CAPTURE(lock.name);
    CHECK(shell("locklab new copy --from " + lock.name + " && locklab search copy.json --runs 50").exit < 2);
  }
}

}  // namespace locklab::test
