#include "real/live.hpp"

#include <fmt/format.h>

#include "checker/search/eventful.hpp"
#include "real/external/external_redis.hpp"
#include "real/lockstep/lockstep.hpp"

namespace locklab {
namespace {

constexpr uint64_t kRunsToFindASchedule = 50'000;
constexpr uint64_t kDefaultLiveRuns = 1'000;
constexpr Duration kDefaultLiveTime = 10s;

/// The real servers of one scenario, for one run after another.
class LiveCluster {
 public:
  LiveCluster(const Scenario& scenario, const std::string& program)
      : harness_(scenario), servers_(start_servers(harness_.scenario.setup, program, ClockMode::Scheduled)) {}

  Result play(const Schedule& schedule, std::optional<Property> shown, Live& live) {
    return replay_in_lockstep(harness_, servers_, schedule, shown, live);
  }

 private:
  ReplayHarness harness_;
  RealServers servers_;
};

Result play_once(const SavedRun& run, const LiveOptions& options, const Control& control, Live& live) {
  if (!options.url.empty()) {
    return replay_on_external(RedisUrl(options.url), run.scenario, run.schedule, run.shown, control, live);
  }
  return LiveCluster(run.scenario, options.server_program).play(run.schedule, run.shown, live);
}

/// The model's trace, to look into, and no verdict.
Result without_verdict(const SavedRun& run, const std::string& reason) {
  Result result = blank_result(run.scenario, Verdict::NotFound);
  ReplayHarness harness(run.scenario);
  result.trace = replay(harness, as_played(harness, run.schedule), run.shown).trace;
  withhold_passes(result, reason);
  return result;
}

Result after_disagreement(const SavedRun& run, const Disagreement& disagreement, Live& live) {
  live.mismatch = disagreement.mismatch;
  const bool may_be_old = live.mismatch->real.find("unknown command") != std::string::npos ||
                          live.mismatch->real.find("syntax error") != std::string::npos;
  return without_verdict(
      run,
      fmt::format("the real server and the model differ on {}{}", live.mismatch->subject,
                  may_be_old ? "; if the command is newer than the server, name another with --server-bin" : ""));
}

SavedRun run_in(const Result& found, const Protocol& protocol) {
  return {parse_scenario(found.trace->scenario, {}, &protocol), found.trace->schedule, found.shown()->property};
}

/// One schedule seldom breaks everything that can be broken.
void confirm_others(Result& result, const Result& found, Scenario scenario, const LiveOptions& live,
                    const SearchOptions& options) {
  for (const auto& [property, verdict] : found.properties) {
    if (verdict != Verdict::Violated || result.verdict() != Verdict::Violated ||
        result.properties[property] == Verdict::Violated) {
      continue;
    }
    scenario.setup.check = {property};
    const Result alone = search(scenario, options);
    result.properties[property] = Verdict::Inconclusive;
    if (!alone.trace) continue;
    Result other = replay_live(run_in(alone, scenario.setup.protocol), live, options.control);
    other.live->commands += result.live->commands;
    if (other.verdict() == Verdict::Inconclusive) {
      result = std::move(other);
      return;
    }
    result.properties[property] = other.verdict();
    result.live->commands = other.live->commands;
  }
}

}  // namespace

Result replay_live(const SavedRun& run, const LiveOptions& live, const Control& control) {
  const Stopwatch stopwatch;
  Live evidence;
  Result result;
  try {
    result = play_once(run, live, control, evidence);
  } catch (const Disagreement& disagreement) {
    result = after_disagreement(run, disagreement, evidence);
  } catch (const Inconclusive& cause) {
    result = without_verdict(run, cause.what());
  }
  result.live = std::move(evidence);
  result.stats.seconds = stopwatch.seconds();
  return result;
}

Result replay_live(const Scenario& scenario, const LiveOptions& live, SearchOptions search_options) {
  const Stopwatch stopwatch;
  if (!live.url.empty()) refuse_server_faults(scenario, nullptr);
  if (!search_options.control.time) search_options.runs = search_options.runs.value_or(kRunsToFindASchedule);
  Result found = search(scenario, search_options);
  if (found.verdict() == Verdict::Inconclusive) return found;
  const SavedRun run = found.trace ? run_in(found, scenario.setup.protocol)
                                   : SavedRun{scenario, eventful_schedule(scenario, search_options.seed), {}};
  Result result = replay_live(run, live, search_options.control);
  confirm_others(result, found, scenario, live, search_options);
  if (!found.trace) {
    result.notes.push_back(fmt::format("a search of {} broke nothing, so this is an eventful run that holds",
                                       counted(found.stats.runs, "run")));
  }
  result.stats.seconds = stopwatch.seconds();
  return result;
}

Result search_live(const Scenario& scenario, const LiveOptions& live, SearchOptions search_options) {
  const Stopwatch stopwatch;
  Live evidence;
  SavedRun latest{scenario, {}, {}};
  Result result;
  {
    LiveCluster cluster(scenario, live.server_program);
    if (!search_options.runs && !search_options.control.time) {
      std::tie(search_options.runs, search_options.control.time) = std::pair(kDefaultLiveRuns, kDefaultLiveTime);
    }
    search_options.control.jobs = 1;
    search_options.on_run = [&](const Schedule& schedule) {
      latest.schedule = schedule;
      evidence.transcript.clear();
      cluster.play(schedule, {}, evidence);
    };
    try {
      result = search(scenario, search_options);
      evidence.transcript.clear();
    } catch (const Disagreement& disagreement) {
      result = after_disagreement(latest, disagreement, evidence);
    }
  }
  if (result.verdict() == Verdict::Violated) {
    // What is shown is the shrunk schedule, so that must have been played too.
    Result shrunk = replay_live(run_in(result, scenario.setup.protocol), live, search_options.control);
    shrunk.live->commands += evidence.commands;
    evidence = *shrunk.live;
    if (shrunk.verdict() != Verdict::Violated) result = std::move(shrunk);
  }
  result.live = std::move(evidence);
  result.stats.seconds = stopwatch.seconds();
  return result;
}

}  // namespace locklab
