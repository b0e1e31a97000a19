#include "studies/load/recovery.hpp"
#include "studies/load/metrics.hpp"

namespace locklab {
namespace {

constexpr ClientId kHolder{0};
constexpr ClientId kHeir{1};

/// The heir's start and the crash are planned for long after the trial, and brought forward once the holder holds.
class CrashWatch final : public Observer {
 public:
  explicit CrashWatch(LoadRun& load_run) : load_run_(load_run) {
    load_run.world.kernel.watch(*this, {TraceEvent::Kind::Crashed, TraceEvent::Kind::Acquired});
  }

  void observe(const TraceEvent& event) override {
    if (event.kind == TraceEvent::Kind::Crashed) {
      crash_ = load_run_.scheduler.now();
      return;
    }
    if (event.client == kHeir) {
      recovery = load_run_.scheduler.now() - crash_.value_or(load_run_.scheduler.now());
      return load_run_.world.kernel.stop();
    }
    const EventId crash =
        load_run_.world.kernel.find_if([](const Event& pending) { return pending.kind == Event::Kind::Inject; });
    load_run_.scheduler.move(crash, {0ms, load_run_.world.setup.workload.work.high});
    load_run_.scheduler.move(load_run_.world.workload.contender(kHeir).next, Range(0ms));
  }

  bool is_lost() const { return crash_ && !recovery && load_run_.world.is_over(); }

  std::optional<Duration> recovery;

 private:
  LoadRun& load_run_;
  std::optional<Instant> crash_;
};

}  // namespace

Setup crash_trial_of(Setup setup) {
  const Range later(kLongestDuration);
  setup.clients = {{"holder", Range(0ms), later}, {"heir", later, Range(0ms)}};
  setup.workload = {.work = setup.workload.work,
                    .attempts = std::nullopt,
                    .retry = {std::max(setup.workload.retry.low, 1ms), std::max(setup.workload.retry.high, 1ms)}};
  setup.recover_within = std::max<Duration>(setup.recovery_time(), 1min);
  setup.faults = {};
  setup.faults[FaultKind::Crash] = {.count = 1, .at = later, .on = {.process = id_at<ProcessId>(index(kHolder))}};
  return setup;
}

void measure_recovery(const Setup& trial, uint64_t seed, RealServers& servers, const std::function<bool()>& goes_on,
                      Cost& cost) {
  constexpr uint64_t kMostTrials = 100;
  constexpr uint64_t kEnoughEvents = 100'000;
  Histogram recoveries;
  for (uint64_t trials = 0, events = 0;
       trials < (servers.empty() ? kMostTrials : 1) && events < kEnoughEvents && goes_on(); ++trials) {
    LoadRun load_run(trial, seed + trials, servers);
    CrashWatch watch(load_run);
    events += load_run.play(goes_on);
    if (watch.recovery) recoveries.add(*watch.recovery);
    cost.never_recovered += watch.is_lost() ? 1U : 0U;
  }
  cost.recovery = recoveries.spread();
}

}  // namespace locklab
