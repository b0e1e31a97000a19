#include "checker/search/eventful.hpp"

#include "checker/replay/replay.hpp"
#include "checker/search/campaign.hpp"

namespace locklab {

Schedule eventful_schedule(const Scenario& scenario, uint64_t seed) {
  ReplayHarness harness(scenario);
  Schedule best;
  std::optional<std::tuple<bool, int, bool, uint32_t>> most;
  const auto consider = [&](const Schedule& schedule) {
    Schedule played = as_played(harness, schedule);
    const RunStats& run_stats = harness.world.stats;
    const std::tuple interest(run_stats.holds_begun != 0, run_stats.faults.size(),
                              run_stats.occurred.has(Occurrence::Contention), run_stats.holds_begun);
    if (interest <= most) return;
    most = interest;
    best = std::move(played);
  };
  run_campaign(scenario.setup, {.seed = seed, .runs = 64, .events = 100'000}, {}, consider);
  return best;
}

}  // namespace locklab
