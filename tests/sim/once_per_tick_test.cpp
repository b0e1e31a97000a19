#include "checker/verify/verify.hpp"
#include "scenarios/write.hpp"
#include "support/support.hpp"

namespace locklab::test {
namespace {

/// It keeps its key for `at_least` after a quick job.
constexpr const char* kCronLock = R"lua(return {
  params = { ttl = "30s", at_least = "0s" },
  acquire = function(c)
    c.state.least = c:timer(c.params.at_least)
    return c:call("SET", c.key, c.id, "NX", "PX", c.params.ttl) == "OK"
  end,
  release = function(c)
    if c.state.least:expired() then c:call("DEL", c.key) else c:call("SET", c.key, c.id, "XX", "PX", c.params.at_least) end
  end,
})lua";

Scenario cron(const std::string& settings) {
  return lua_world(kCronLock, "workload.start=0s..2s workload.work=10ms..500ms " + settings, "once-per-tick");
}

}  // namespace

TEST_CASE("a job runs twice unless its lock outlasts the spread of the starts") {
  const std::string ticks = GENERATE("", "workload.rounds=3 workload.rest=10s");
  CHECK_MENTIONS(verify(cron(ticks)).summary, "both ran the job of tick 1");
  CHECK(searched(cron(ticks)) == Verdict::Violated);
  // The first key is set again at 13 ms at the soonest, and the last request comes at 2.05 s at the latest.
  CHECK(verify(cron(ticks + " params.at_least=2037ms")).verdict() == Verdict::Violated);
  const Result fixed = verify(cron(ticks + " params.at_least=2038ms"));
  CHECK(fixed.verdict() == Verdict::Safe);
  for (const std::string& warning : fixed.warnings) CHECK_FALSE(mentions(warning, "workload.start"));
}

TEST_CASE("a client that is paused across its tick runs the job again") {
  const std::string ticks = GENERATE("", "workload.rounds=2 workload.rest=1h");
  const std::string lock = acquiring(R"(return c:call("SET", c.key, c.id, "NX", "PX", 30000) == "OK")");
  const auto with_pause = [&](const std::string& length) {
    const std::string settings = ticks + " workload.start=0s..2s faults.pause.max=" + length;
    return verify(lua_world(lock, settings, "once-per-tick"), {.probes = false}).verdict();
  };
  // The first key expires at 30.001 s at the soonest, and an unpaused request comes at 2.05 s at the latest.
  CHECK(with_pause("27950ms") == Verdict::Safe);
  CHECK(with_pause("27951ms") == Verdict::Violated);
}

TEST_CASE("rounds start at their ticks, or as soon after as the client is free") {
  const std::string one = "clients=1 workload.start=1s workload.rounds=3 workload.rest=10s workload.work=";
  CHECK_MENTIONS(story(world("lua-release", one + "4s", "once-per-tick")), "21000 A sends SET");
  CHECK_MENTIONS(story(world("lua-release", one + "12s", "once-per-tick")), "13004 A sends SET");
}

TEST_CASE("another property is proved with the rounds at their ticks too") {
  // At their ticks A's second round meets B's first. With a rest after each round they would never contend.
  Overrides overrides = overrides_of(
      "none",
      R"(clients=[{"start":"0s","work":"4s"},{"start":"11s","work":"1s"}] workload.rounds=2 workload.rest=10s)",
      "mutual-exclusion");
  CHECK(verify(parse_scenario("{}", overrides)).verdict() == Verdict::Inconclusive);
  overrides.checks.emplace_back("once-per-tick");
  CHECK(verify(parse_scenario("{}", overrides)).properties.at(Property::MutualExclusion) == Verdict::Violated);

  const std::string saved = write_scenario(parse_scenario("{}", overrides));
  const Scenario narrowed = parse_scenario(saved, {.checks = {"mutual-exclusion"}});
  CHECK(verify(narrowed).properties.at(Property::MutualExclusion) == Verdict::Violated);
}

TEST_CASE("once-per-tick needs a window of starts, and two clients") {
  CHECK_MENTIONS(refusal([] { world("lua-release", "", "once-per-tick"); }), "once-per-tick needs workload.start");
  CHECK(verify(cron("clients=1")).verdict() == Verdict::Inconclusive);
}

}  // namespace locklab::test
