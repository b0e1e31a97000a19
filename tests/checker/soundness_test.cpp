#include <fmt/format.h>
#include "checker/search/campaign.hpp"
#include "checker/verify/prove.hpp"
#include "enumerator.hpp"
#include "protocols/common.hpp"
#include "scenarios/write.hpp"
#include "support/random_lua.hpp"
#include "support/support.hpp"

namespace locklab::test {

namespace {

/// By the zones alone, with no help from search.
Verdict proved(const Scenario& scenario, Property property, const Reductions& reductions = {}) {
  Limits limits({}, std::nullopt);
  Stats stats;
  return prove(scenario, property, {reductions, false}, limits, stats).verdict;
}

constexpr std::array kEachReduction{&Reductions::convex_hull,          &Reductions::node_symmetry,
                                    &Reductions::order_starts,         &Reductions::merge_replies,
                                    &Reductions::skip_last_replies,    &Reductions::drop_harmless_requests,
                                    &Reductions::fold_resent_requests, &Reductions::reuse_tokens,
                                    &Reductions::forget_scripts,       &Reductions::forget_wait};

void check_each_reduction(const Scenario& scenario, Property property, Verdict verdict) {
  for (size_t off = 0; off < kEachReduction.size(); ++off) {
    CAPTURE(property, off);
    Reductions reductions;
    reductions.*kEachReduction.at(off) = false;
    CHECK(proved(scenario, property, reductions) == verdict);
  }
}

/// A world of a few milliseconds, in which every schedule can be run.
std::pair<std::string, std::string> tiny_world(uint32_t seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](const std::vector<std::string>& options) { return options[random() % options.size()]; };
  const std::string protocol = one_of(
      {"setnx-expire", "plain-del", "get-then-del", "lua-release", "watchdog", "blind-renew", "fenced", "redlock"});
  const auto ttl = 5 + random() % 3;
  const auto second = 3 + random() % 5;
  const auto work = 2 + random() % 5;
  std::string settings = fmt::format(
      R"(params.ttl={}ms clients=[{{"start":"0ms"}},{{"start":"{}ms..{}ms","work":"1ms"}}] workload.work={}ms..{}ms network.timeout=5ms )",
      ttl, second, second + random() % 2, work, work + random() % 2);
  settings += protocol == "redlock"
                  ? "servers.nodes=2 network.latency=1ms "
                  : one_of({"network.latency=1ms ", "network.latency=1ms ", "network.latency=1ms..2ms "});
  settings += one_of({"", "faults.pause.max=2ms", "faults.pause.max=4ms", "faults.crash.count=1",
                      "faults.lost_request.count=1", "faults.lost_reply.count=1", "faults.error.count=1",
                      "faults.interrupt.count=1", "faults.partition.max=1ms", "faults.evict.count=1",
                      "faults.restart.down=4ms", "faults.clock_drift.max=20% faults.clock_drift.clocks=servers",
                      "faults.clock_jump.max=2ms faults.clock_jump.clocks=servers",
                      R"(servers.replicas=1 faults.failover={"lag":"1ms","down":"3ms"})"});
  return {protocol, settings};
}

/// Takes two nodes one by one, and needs only the second.
Async<Grant> set_on_each(Client& c) {
  co_await c.call_on(0, "SET", c.key(), c.token(), "NX", "PX", c.duration("ttl"));
  const Value reply = co_await c.call_on(1, "SET", c.key(), c.token(), "NX", "PX", c.duration("ttl"));
  co_return reply.is("OK");
}

Async<> delete_on_second(Client& c) {
  co_await c.call_on(1, "EVAL", protocols::kCompareAndDelete, 1, c.key(), c.token());
}

/// A goes in whatever the server says, so it must come second for two to hold.
Async<Grant> favour_a(Client& c) {
  const Grant grant = co_await protocols::set_if_absent(c);
  co_return grant.held || c.id() == "A";
}

/// Gives up with one more call, whose reply it does not look at.
Async<Grant> set_or_linger(Client& c) {
  const Grant grant = co_await protocols::set_if_absent(c);
  if (!grant.held) co_await c.send("GET", c.key());
  co_return grant;
}

}  // namespace

TEST_CASE("whatever search breaks, verify never calls safe") {
  uint32_t broken = 0;
  for (uint32_t seed = 0; seed < seeds(120); ++seed) {
    const RandomWorld random(seed);
    const Scenario scenario = world(random.protocol, random.settings);
    const SearchStats stats = run_campaign(scenario.setup, {.runs = 2'000}).stats;
    for (const Property property : scenario.setup.check.list()) {
      CAPTURE(random.protocol, random.settings, property);
      if (!stats.failing_runs.contains(property)) continue;
      CHECK(proved(scenario, property) == Verdict::Violated);
      ++broken;
    }
  }
  CHECK(broken > seeds(40));
}

TEST_CASE("each reduction, on or off, gives the same verdict", "[slow]") {
  std::map<Verdict, uint32_t> seen;
  for (uint32_t seed = 0; seed < seeds(40); ++seed) {
    const auto [protocol, settings] = tiny_world(seed);
    const RandomWorld random(seed, 1);
    // Exact zones on three nodes take too long for a quick test.
    const std::string fewer_nodes = random.protocol == "redlock" ? " servers.nodes=2" : "";
    for (const Scenario& scenario :
         {world(protocol, settings), world(random.protocol, random.settings + fewer_nodes)}) {
      CAPTURE(seed, scenario.setup.protocol.name);
      for (const Property property : scenario.setup.check.list()) {
        const Verdict verdict = proved(scenario, property);
        check_each_reduction(scenario, property, verdict);
        ++seen[verdict];
      }
    }
  }
  CHECK(seen[Verdict::Safe] > seeds(40));
  CHECK(seen[Verdict::Violated] > seeds(20));
}

TEST_CASE("on tiny ranges, verify equals running every schedule") {
  std::map<Verdict, uint32_t> seen;
  for (uint32_t seed = 0; seed < seeds(80); ++seed) {
    const auto [protocol, settings] = tiny_world(seed);
    const Scenario scenario = world(protocol, settings);
    const std::optional<Properties> broken = Enumerator().broken_in(scenario.setup, 4'000);
    if (!broken) continue;
    for (const Property property : scenario.setup.check.list()) {
      INFO(protocol << " " << settings << " " << name_of(property));
      const Verdict verdict = proved(scenario, property);
      CHECK((verdict == Verdict::Violated) == broken->has(property));
      ++seen[verdict];
    }
  }
  CHECK(seen[Verdict::Safe] > seeds(60));
  CHECK(seen[Verdict::Violated] > seeds(10));
}

TEST_CASE("a reduction is left out where its condition fails") {
  const Protocol one_by_one{.name = "one-by-one",
                            .params = {protocols::ttl()},
                            .nodes = 2,
                            .acquire = set_on_each,
                            .release = delete_on_second};
  const Protocol partial{
      .name = "partial", .params = {protocols::ttl()}, .acquire = favour_a, .release = protocols::delete_if_mine};
  const Protocol slow_to_leave{.name = "slow", .params = {protocols::ttl()}, .acquire = set_or_linger};
  const auto check = [](const Scenario& scenario, Property property, Verdict verdict) {
    CAPTURE(scenario.setup.protocol.name);
    CHECK(proved(scenario, property) == verdict);
    check_each_reduction(scenario, property, verdict);
  };
  // A's DEL leaves when the key has expired, and nobody has it yet.
  check(world("plain-del", R"(clients=[{"start":"0s","work":"31s"},{"start":"31.05s"}] network.latency=1ms..20ms)"),
        Property::OwnerRelease, Verdict::Violated);
  // B's DEL is lost, and A's arrives while B still waits. B's release has begun, so the key is nobody's.
  check(
      world(
          "plain-del",
          R"(clients=[{"start":"0s","work":"32s"},{"start":"31s","work":"999ms"}] network.latency=1ms faults.lost_request={"on":"B","at":"32s"})"),
      Property::OwnerRelease, Verdict::Safe);
  check(world(one_by_one), Property::MutualExclusion, Verdict::Safe);
  check(world(partial, "network.latency=1ms workload.start=0s..5s"), Property::MutualExclusion, Verdict::Violated);
  check(world("lua-release", R"(clients=[{"work":"1s"},{"work":"35s"}])"), Property::MutualExclusion,
        Verdict::Violated);
  check(world("lua-release", "network.latency=1ms faults.pause.max=15s faults.pause.on=B"),
        Property::MutualExclusion, Verdict::Violated);
  check(world("redlock", "servers.nodes=3 faults.evict.on=3"), Property::MutualExclusion, Verdict::Violated);
  // The recovery time runs out at 51 ms, while B lingers in acquire. A probe would get the lock.
  check(
      world(
          slow_to_leave,
          R"(clients=[{"start":"0s","work":"0s"},{"start":"21ms"}] network.latency=10ms params.ttl=25ms recover_within=30ms)"),
      Property::NoDeadlock, Verdict::Violated);
}

TEST_CASE("whatever search breaks in a Lua lock that waits, the zones never call safe") {
  std::map<Verdict, uint32_t> verdicts;
  for (uint32_t seed = 0; seed < seeds(60); ++seed) {
    const Scenario scenario = random_lua_world(seed, 1);
    CAPTURE(seed, write_scenario(scenario));
    const Campaign campaign = run_campaign(scenario.setup, {.seed = seed, .runs = 1'000});
    for (const Property property : scenario.setup.check.list()) {
      Limits limits({.time = 2s}, std::nullopt);
      Stats stats;
      const Verdict verdict = prove(scenario, property, {.searches = false}, limits, stats).verdict;
      CHECK((verdict != Verdict::Safe || !campaign.stats.failing_runs.contains(property)));
      ++verdicts[verdict];
    }
  }
  CHECK(verdicts[Verdict::Safe] > seeds(20));
  CHECK(verdicts[Verdict::Violated] > seeds(20));
}

}  // namespace locklab::test
