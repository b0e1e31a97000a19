#include "real/live.hpp"
#include <fmt/format.h>
#include "scenarios/catalogue.hpp"
#include "scenarios/write.hpp"
#include "support/random_lua.hpp"
#include "support/support.hpp"

namespace locklab::test {

namespace {

constexpr ChoiceId kFirstExpiry{.kind = ChoiceKind::Expiry,
                                .phase = Phase::Acquire,
                                .node = NodeId{},
                                .client = ClientId{},
                                .round = 1,
                                .number = 1};

std::string difference_in(const Result& result) {
  if (!result.live->mismatch) return result.reason;
  const Mismatch& mismatch = *result.live->mismatch;
  return fmt::format("{} at {} on {}: model {}, real {}", mismatch.subject, in_seconds(mismatch.at),
                     mismatch.server, mismatch.model, mismatch.real);
}

/// Up to four kinds of fault at once, in worlds too large for a proof.
std::pair<std::string, std::string> stormy_world(uint32_t seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](const std::vector<std::string>& options) { return options[random() % options.size()]; };
  const RandomWorld base(seed);
  std::string settings =
      base.settings + " " +
      one_of({"", "clients=3", "clients=4 workload.keys=2", "workload.rounds=2 workload.work=1s..70s"});
  for (int more = 0; more < 2; ++more) {
    settings +=
        " " + one_of({"", "faults.pause.max=40s", "faults.clock_jump.max=40s faults.clock_jump.count=2",
                      "faults.clock_drift.max=10%", "faults.evict.count=2", "faults.restart.persistence=everysec",
                      "faults.restart.persistence=always faults.restart.count=2",
                      "servers.replicas=1 faults.partition.max=40s", "faults.restart.persistence=snapshot",
                      "faults.evict.keys=all",
                      "servers.replicas=1 faults.failover.lag=1ms..20s faults.clock_skew.max=5s"});
  }
  if (base.protocol != "redlock" && random() % 8 == 0) settings += " servers.replicas=2 faults.failover.count=2";
  return {base.protocol, settings};
}

}  // namespace

TEST_CASE("each bundled scenario gives its expect on real servers", "[slow]") {
  for (const Bundled& bundled : bundled_scenarios()) {
    CAPTURE(bundled.name);
    const Scenario scenario = parse_scenario(bundled.json);
    const Result result = replay_live(scenario, {}, {.runs = scenario.expect == Verdict::Safe ? 200 : 30'000});
    CHECK(difference_in(result).empty());
    CHECK(scenario.expects(result.properties));
    CHECK((result.live->commands > 0) == (scenario.setup.protocol.name != "local-mutex"));
  }
}

TEST_CASE("generated schedules of Lua locks that wait agree with real servers") {
  for (uint32_t seed = 0; seed < seeds(25); ++seed) {
    const Scenario scenario =
        seed % 6 == 0 ? world(seed % 12 == 0 ? "redisson-fair" : "redisson-multi",
                              "clients=3 faults.pause.max=40s faults.clock_skew.max=2s faults.restart.count=1")
                      : random_lua_world(seed, 3);
    CAPTURE(seed, write_scenario(scenario));
    const Result result = search_live(scenario, {}, {.seed = seed, .runs = 8});
    // A lock that reads the time from a drifting server cannot be played.
    if (!mentions(result.reason, "drift")) CHECK(difference_in(result).empty());
  }
}

TEST_CASE("WAIT and INFO agree with real servers, in a split brain and through two failovers") {
  const std::string faults = GENERATE("", "faults.failover.stale=0s..90s faults.failover.down=0s..1s",
                                      "faults.failover.count=2 faults.failover.down=0s..1s",
                                      "faults.partition.max=5s faults.interrupt.count=1");
  for (const std::string& lock :
       {test_lock("wait-after-read"), test_lock("wait-count-ignored"), std::string("redisson")}) {
    CAPTURE(lock, faults);
    // In fewer runs, the faults may keep everyone from the lock.
    const uint32_t runs = std::max(6U, seeds(faults.empty() ? 40 : 6));
    const Result result = search_live(
        world(lock, "servers.replicas=1 workload.start=0s..200ms workload.work=10ms..3s " + faults, "no-deadlock"),
        {}, {.runs = runs});
    CHECK(difference_in(result).empty());
  }
}

TEST_CASE("generated schedules with mixed faults agree with real servers") {
  uint64_t runs = 0;
  uint64_t commands = 0;
  for (uint32_t seed = 0; seed < seeds(20); ++seed) {
    const auto [protocol, settings] = stormy_world(seed);
    INFO(seed << ": " << protocol << " " << settings);
    const Result result = search_live(world(protocol, settings), {}, {.seed = seed, .runs = 10});
    INFO(difference_in(result));
    CHECK((!result.live->mismatch && (result.reason.empty() || mentions(result.reason, "nobody ever got"))));
    runs += result.stats.runs;
    commands += result.live->commands;
  }
  CHECK(commands > 4 * runs);
  fmt::print("{} schedules, {} commands\n", runs, commands);
}

TEST_CASE("a command that ties with an expiry goes either way, as in the model") {
  const Scenario scenario =
      world("lua-release", R"(clients=[{"start":"0s","work":"40s"},{"start":"30s"}] network.latency=1ms)",
            "mutual-exclusion");
  CHECK(replay_live(SavedRun{scenario, {}, {}}).verdict() == Verdict::Violated);
  CHECK(replay_live(SavedRun{scenario, {{kFirstExpiry, {.tie = 1}}}, {}}).verdict() == Verdict::NotFound);
}

TEST_CASE("a key on a slow clock is still there for a late release") {
  const Scenario scenario = world("lua-release", "clients=1 workload.work=32s faults.clock_drift.max=10%");
  CHECK(difference_in(replay_live(SavedRun{scenario, {{kFirstExpiry, {.value = 33'000}}}, {}})).empty());
}

TEST_CASE("a promoted replica with no persistence restarts empty") {
  const Scenario scenario = world(
      "lua-release",
      R"(clients=[{"start":"0s","work":"20s"},{"start":"9s"}] servers.replicas=2 faults.failover={"at":"1s","down":"1s"} faults.restart.at=5s)");
  const Result result = replay_live(SavedRun{scenario, {}, {}});
  CHECK(difference_in(result).empty());
  CHECK(result.verdict() == Verdict::Violated);
}

TEST_CASE("a backward jump does not revive an expired key, on a primary or on its successor") {
  const std::string settings =
      R"(clients=[{"start":"0s","work":"60s"},{"start":"40s"}] faults.clock_jump={"at":"31s","min":"20s","max":"20s","direction":"back"} )";
  for (const char* outage : {"", R"(servers.replicas=1 faults.failover={"at":"1s","down":"35s"})",
                             R"(faults.restart={"at":"1s","down":"35s","persistence":"always"})"}) {
    const Result result = replay_live(SavedRun{world("lua-release", settings + outage), {}, {}});
    CHECK(difference_in(result).empty());
    CHECK(result.verdict() == Verdict::Violated);
  }
}

}  // namespace locklab::test
