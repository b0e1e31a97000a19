#pragma once

#include "checker/coverage.hpp"
#include "checker/replay/replay_scheduler.hpp"
#include "results/result.hpp"
#include "scenarios/scenario.hpp"

namespace locklab {

/// A world that follows schedules, with no shortcuts.
struct ReplayHarness {
  explicit ReplayHarness(Scenario to_run)
      : scenario(std::move(to_run)), world(scenario.setup, symbols, scheduler) {}
  const Scenario scenario;
  WorldSymbols symbols;
  ReplayScheduler scheduler;
  World world;
};

/// Runs the schedule to its end, and tells the story. If `shown` is broken, the story is about that.
/// `beside` follows the run too.
Result replay(ReplayHarness& harness, const Schedule& schedule, std::optional<Property> shown = {},
              Observer* beside = nullptr);
Result replay(const Scenario& scenario, const Schedule& schedule, std::optional<Property> shown = {});

/// For the replay of a trace of format 1, unchanged: says so if what it records is no violation any more.
void note_if_no_longer_broken(Result& result, const Scenario& scenario, const Schedule& schedule,
                              Property recorded);

/// The schedule as the run takes it, less the faults that find nothing to hit.
Schedule as_played(ReplayHarness& harness, const Schedule& schedule);

/// A result with nothing in it yet but what the scenario says.
Result blank_result(const Scenario& scenario, Verdict verdict);

/// Turns each pass into Inconclusive, or `only` those.
void withhold_passes(Result& result, const std::string& reason, Properties only = {});

}  // namespace locklab
