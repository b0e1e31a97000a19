#include "checker/replay/replay.hpp"
#include "checker/verify/verify.hpp"
#include "support/support.hpp"

namespace locklab::recipes {

// The code of docs/architecture.md.
#include "recipes.inc"

}  // namespace locklab::recipes

namespace locklab::test {

// These two are in no list, so each stands in the place of one that is.
TEST_CASE("the manual's property is broken just when a client gives up") {
  const auto [start, gives_up] = GENERATE(std::pair("0s", true), std::pair("5s", false));
  ReplayHarness harness(
      world("lua-release", R"(clients=[{"start":"0s"},{"start":")" + std::string(start) + "\"}]", "fairness"));
  World& run = harness.world;
  const auto monitor =
      recipes::never_refused().make({run.environment(), Property::Fairness, run.workload, run.run_end});
  as_played(harness, {});
  CHECK(run.stats.broken.has(Property::Fairness) == gives_up);
  CHECK(monitor->explain({.client = ClientId{1}}, {}).sentence == "B gave up without the lock");
}

TEST_CASE("the manual's fault empties a node") {
  ReplayHarness harness(world("fenced", "clients=1 workload.start=0s"));
  World& run = harness.world;
  const Fault fault = default_fault(FaultKind::Evict, {});
  const auto injector = recipes::flush().make(
      {run.environment(), FaultKind::Evict, fault, run.workload, run.faults, run.tasks, run.cluster.server_faults});
  const auto keys_in_use = [&] {
    return std::ranges::count_if(run.stores.keys_in_order(), [&](KeyId key) { return run.stores.is_in_use(key); });
  };
  const Schedule plain;
  harness.scheduler.follow(plain);
  for (run.begin(); run.stats.holds_begun == 0;) run.fire(harness.scheduler.next());
  CHECK(keys_in_use() == 2);
  CHECK(injector->inject({}));
  CHECK(keys_in_use() == 0);
  CHECK_FALSE(injector->inject({}));
}

TEST_CASE("the manual's client process and server model can be proved and broken") {
  CHECK(verify(world(recipes::add_only(), "faults.pause.max=5s")).verdict() == Verdict::Safe);
  const Result broken = verify(world(recipes::add_only(), "faults.pause.max=15s"));
  CHECK(broken.verdict() == Verdict::Violated);
  CHECK_MENTIONS(broken.summary, "A's key expired");
}

}  // namespace locklab::test
