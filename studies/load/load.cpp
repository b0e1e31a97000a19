#include "studies/load/load.hpp"
#include <fmt/format.h>
#include <sys/resource.h>
#include <boost/algorithm/string.hpp>
#include <future>
#include <nlohmann/json.hpp>
#include "checker/search/campaign.hpp"
#include "scenarios/bounds.hpp"
#include "scenarios/load.hpp"
#include "scenarios/read.hpp"
#include "scenarios/sweep_parameter.hpp"
#include "scenarios/write.hpp"
#include "studies/load/metrics.hpp"
#include "studies/load/recovery.hpp"

namespace locklab {
namespace {

constexpr uint64_t kEnoughRounds = 10'000;
constexpr Duration kUsualTime = 60s;
constexpr size_t kMostLiveConnections = 1'000;
constexpr size_t kMostValues = 50;

void check_live(const Setup& setup) {
  if (setup.contenders() * setup.servers.nodes > kMostLiveConnections)
    throw BadInput(fmt::format("--live: clients times threads times nodes is past the limit of {}",
                               with_commas(kMostLiveConnections)));
  for (const FaultKind kind : each<FaultKind>()) {
    if (setup.faults[kind].is_on() && kind != FaultKind::Crash)
      throw BadInput(
          fmt::format(R"(--live: under load the only fault is crash; "replay --live" plays a {})", name_of(kind)));
  }
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 16 * kMostLiveConnections));
  setrlimit(RLIMIT_NOFILE, &files);
}

RealServers servers_for(const Setup& setup, const LoadOptions& options) {
  return options.is_live ? start_servers(setup, options.server_program, ClockMode::Real) : RealServers{};
}

std::vector<std::string> values_around(const Document& scenario, const std::string& key) {
  const Json filled_in = Json::parse(write_scenario(read_scenario(scenario)));
  const Json::json_pointer pointer("/" +
                                   boost::replace_all_copy(boost::replace_all_copy(key, "~", "~0"), ".", "/"));
  std::vector<std::string> values;
  if (filled_in.contains(pointer) && filled_in[pointer].is_number_unsigned()) {
    const uint64_t own = std::max<uint64_t>(filled_in[pointer].get<uint64_t>(), 1);
    for (uint64_t value = own < 4 ? own : own / 4; values.size() < 5; value *= 2)
      values.push_back(std::to_string(value));
    return values;
  }
  const Duration own = key == "protocol" ? 0ms : SweepParameter(scenario, key).own();
  if (own < 4ms) throw BadInput(fmt::format("--vary {0}: list its values, as in {0}=A,B,C", key));
  for (const Duration value : {own / 4, own / 2, own, own * 2, own * 4}) values.push_back(spell(value));
  return values;
}

std::vector<std::string> values_in(const std::string& list) {
  std::vector<std::string> values;
  boost::split(values, list, [](char letter) { return letter == ','; });
  if (values.size() > kMostValues) throw BadInput(fmt::format("--vary: list up to {} values", kMostValues));
  std::ranges::transform(values, values.begin(), trimmed);
  if (std::ranges::count(values, "") != 0) throw BadInput("--vary: a value is empty; write KEY=VALUE,VALUE");
  return values;
}

void refuse_if_unread(const std::string& key, const std::vector<std::pair<std::string, Scenario>>& cases) {
  // These bear on the figures, whatever is checked.
  if (key == "recover_within" || key == "resource.guard" || key.starts_with("faults.")) return;
  std::string cause;
  for (auto [name, scenario] : cases) {
    if (why_unread(key, scenario.setup, {}).empty()) return;
    scenario.setup.check = {};
    const Campaign campaign = run_campaign(scenario.setup, {.runs = 200, .events = 50'000}, {.time = 1s});
    cause = why_unread(key, scenario.setup, campaign.stats.seen);
    if (cause.empty() || campaign.was_cut_short) return;
  }
  throw BadInput(fmt::format("--vary {}: this makes no difference, since {}", key, cause));
}

}  // namespace

void add_cost(Load& load, const std::string& name, const Scenario& scenario, const LoadOptions& options) {
  Setup setup = scenario.setup;
  setup.check = {};
  if (options.is_live) check_live(setup);
  const Setup trial = crash_trial_of(setup);
  RealServers servers = servers_for(setup, options);
  RealServers trial_servers = servers_for(trial, options);
  if (const std::string product = options.is_live ? servers.front()->product() : "";
      load.server.find(product) == std::string::npos) {
    load.server += (load.server.empty() ? "" : ", ") + product;
  }

  const Control& control = options.control;
  const Stopwatch stopwatch;
  const auto has_time = [&] {
    return !control.is_interrupted() && stopwatch.elapsed() < control.time.value_or(kUsualTime);
  };
  Duration shown_at{};
  const auto show_progress = [&](const std::string& what) {
    if (!control.on_progress || stopwatch.elapsed() - shown_at < 100ms) return;
    shown_at = stopwatch.elapsed();
    control.on_progress(fmt::format("{}: {}, {:.1f} s", printable(name), what, stopwatch.seconds()));
  };
  // A real lease takes its time to run out, so that goes on meanwhile.
  Cost recovered;
  std::future<void> recovery = std::async(options.is_live ? std::launch::async : std::launch::deferred, [&] {
    measure_recovery(trial, options.seed, trial_servers, has_time, recovered);
  });

  LoadMetrics metrics;
  Stats stats;
  bool is_stuck = false;
  const auto goes_on = [&] {
    show_progress(counted(metrics.rounds(), "round"));
    return has_time();
  };
  do {
    LoadRun load_run(setup, options.seed + (stats.runs++ << 32U), servers);
    metrics.follow(load_run.world);
    stats.events += load_run.play(goes_on);
    is_stuck |= load_run.world.stats.occurred.has(Occurrence::CutShort);
  } while (!options.is_live &&
           (options.runs ? stats.runs < *options.runs
                         : metrics.rounds() < kEnoughRounds && stats.runs < kEnoughRounds) &&
           goes_on());
  stats.seconds = stopwatch.seconds();
  while (recovery.wait_for(100ms) == std::future_status::timeout)
    show_progress("waiting for the lock to recover from a crash");
  recovery.get();

  Cost& cost = load.costs.emplace_back(metrics.cost());
  std::tie(cost.name, cost.stats, cost.recovery, cost.never_recovered) =
      std::tie(name, stats, recovered.recovery, recovered.never_recovered);
  if (!has_time())
    load.notes.push_back(
        fmt::format("{}: it was stopped after {:.0f} s, and these are the figures so far; --time gives it longer",
                    name, stopwatch.seconds()));
  if (is_stuck)
    load.notes.push_back(fmt::format("{}: a run ended with clients still waiting, after {} in which nobody worked",
                                     name, in_words(setup.recovery_time())));
}

Load measure_load(const Document& scenario, const std::string& vary, const LoadOptions& options) {
  Scenario own = read_scenario(scenario);
  own.setup.workload.start = own.setup.workload.start.value_or(kUsualWindow);
  Load load{.title = own.title, .protocol = own.setup.protocol.name, .bounds = bounds_in_words(own.setup)};
  std::vector<std::pair<std::string, Scenario>> cases;
  if (vary.empty()) {
    cases.emplace_back(load.protocol, own);
  } else {
    const size_t equals = vary.find('=');
    load.vary = lower_case(trimmed(vary.substr(0, equals)));
    for (const std::string& value :
         equals == std::string::npos ? values_around(scenario, load.vary) : values_in(vary.substr(equals + 1))) {
      const Overrides change =
          load.vary == "protocol" ? Overrides{value} : Overrides{.settings = {load.vary + "=" + value}};
      cases.emplace_back(value, read_scenario(with_overrides(scenario, change)));
    }
  }
  if (!vary.empty()) refuse_if_unread(load.vary, cases);
  for (const auto& [name, changed] : cases) {
    if (load.costs.empty() || !options.control.is_interrupted()) add_cost(load, name, changed, options);
    if (load.costs.back().name == name && load.costs.back().overlaps != 0) {
      load.notes.push_back(
          fmt::format(R"({}: {} began while another client held the lock; "locklab search" shows why)", name,
                      counted(load.costs.back().overlaps, "hold")));
    }
  }
  return load;
}

}  // namespace locklab
