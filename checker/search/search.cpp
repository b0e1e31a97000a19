#include "checker/search/search.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "checker/replay/replay.hpp"
#include "checker/search/campaign.hpp"
#include "checker/sensitivity.hpp"
#include "checker/shrink/simplest.hpp"
#include "checker/variants.hpp"
#include "results/document.hpp"
#include "scenarios/write.hpp"

namespace locklab {
namespace {

// The default budget is counted in work, so that it gives the same result on any machine.
constexpr uint64_t kDefaultRuns = 1'000'000;
constexpr uint64_t kDefaultEvents = 60'000'000;
constexpr Duration kDefaultTimeLimit = 10s;
/// What follows the runs has a moment more, however long they took.
constexpr Duration kTimeAfterwards = 500ms;
constexpr Budget kForCalmWorlds{.runs = 2'000, .events = 200'000};

std::string miss_in_words(const NearMiss& miss) {
  if (miss.gap != Duration::max()) {
    return miss.gap == 0ms
               ? "a key expired under its holder, and the next hold began at once"
               : fmt::format("a key expired under its holder, and the next hold began {} after that one ended",
                             in_words(miss.gap));
  }
  if (miss.lapses != 0) return "a key expired under its holder, but nobody came in";
  if (miss.slack == Duration::max()) return "";
  return fmt::format("a key had {} left when it was renewed or removed",
                     miss.slack == 0ms ? "under 1 ms" : in_words(miss.slack));
}

SearchCoverage coverage_of(const SearchStats& stats, const Setup& setup) {
  SearchCoverage coverage{
      stats.acquired, stats.contended, {}, stats.failing_runs.empty() ? miss_in_words(stats.nearest) : ""};
  for (const FaultKind kind : each<FaultKind>()) {
    if (setup.faults[kind].is_on()) coverage.faults[kind] = stats.faults[kind];
  }
  return coverage;
}

/// For a property that is judged only in runs with no fault. Where it had no chance to fail, this
/// searches the scenario without its faults, and then with one client.
std::optional<Counterexample> search_calm_worlds(const Scenario& scenario, Property property, Coverage& seen,
                                                 const Control& control) {
  Scenario calm = without_faults(scenario);
  for (const Scenario& world : {calm, with_one_client(calm)}) {
    if (seen.exercised.has(property)) break;
    Setup setup = world.setup;
    setup.check = {property};
    const Campaign campaign = run_campaign(setup, kForCalmWorlds, control);
    if (campaign.first) return Counterexample{world, campaign.first->schedule, property};
    if (setup.clients.size() == scenario.setup.clients.size() && campaign.stats.seen.exercised.has(property)) {
      seen.exercised.add(property);
    }
  }
  return std::nullopt;
}

void qualify_passes(Result& result, Scenario scenario, const Coverage& seen, const Control& control) {
  for (const Property property : result.passes().list()) {
    const std::string reason = why_unexercised(property, scenario.setup, seen);
    if (!reason.empty()) withhold_passes(result, reason, {property});
  }
  check_other_token_order(result, scenario, control);
  warn_of_blind_spots(result, scenario, seen);
  scenario.setup.check = result.passes();
  if (const std::optional<Property> broken = search_later_clients(scenario, control)) {
    result.warnings.insert(result.warnings.begin(), later_client_warning(scenario.setup, *broken));
  }
}

Result conclude(const Scenario& scenario, const Campaign& campaign, const Control& control) {
  const SearchStats& stats = campaign.stats;
  Result result = blank_result(scenario, Verdict::NotFound);
  result.stats = {.runs = stats.runs, .events = stats.events};
  result.coverage = coverage_of(stats, scenario.setup);
  result.summary = "No violation in " + counted(stats.runs, "run");
  for (const auto& [property, failing] : stats.failing_runs) result.properties[property] = Verdict::Violated;
  if (campaign.was_cut_short && control.is_interrupted()) {
    result.notes.emplace_back("interrupted; this is the result so far");
  }
  const Control afterwards = with_at_least(kTimeAfterwards, control);
  Coverage seen = stats.seen;
  std::optional<Counterexample> shown;
  for (const Property property : with_need(&Needs::no_faults, result.passes()).list()) {
    const auto found = stats.runs != 0 ? search_calm_worlds(scenario, property, seen, afterwards) : std::nullopt;
    if (!found) continue;
    result.properties[property] = Verdict::Violated;
    shown = found;
  }
  if (campaign.first) shown = {scenario, campaign.first->schedule, campaign.first->property};
  if (shown) show_simplest(result, *shown, control);
  if (stats.runs == 0) {
    withhold_passes(result,
                    campaign.was_cut_short ? "not one run had ended; give it more --time" : kNoRunsForTheShard);
  }
  qualify_passes(result, scenario, seen, afterwards);
  return result;
}

}  // namespace

Result search(const Scenario& scenario, const SearchOptions& options) {
  const Stopwatch stopwatch;
  Budget budget{.seed = options.seed, .runs = options.runs.value_or(UINT64_MAX)};
  Control control = options.control;
  if (!options.runs && !control.time) {
    budget = {options.seed, kDefaultRuns, kDefaultEvents};
    control.time = kDefaultTimeLimit;
  }
  budget.shard = options.shard.value_or(Shard{});
  uint64_t first_break = 0;
  Result result = blank_result(scenario, Verdict::NotFound);
  const Deadline deadline(options.control);
  try {
    const Campaign campaign = run_campaign(scenario.setup, budget, control, options.on_run);
    result = conclude(scenario, campaign, deadline.rest());
    first_break = campaign.first ? campaign.first->run : 0;
  } catch (const Inconclusive& cause) {
    withhold_passes(result, cause.what());
  }
  if (options.shard) {
    const Json job{{"seed", std::to_string(budget.seed)},
                   {"runs", std::to_string(budget.runs)},
                   {"scenario", Json::parse(write_scenario(scenario))}};
    result.shard = {*options.shard, job.dump(), first_break};
  }
  result.stats.seconds = stopwatch.seconds();
  return result;
}

}  // namespace locklab
