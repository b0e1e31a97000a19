#include "studies/load/recovery.hpp"
#include "studies/load/metrics.hpp"

namespace locklab {
namespace {

constexpr ClientId kHolder{0};
constexpr ClientId kHeir{1};

/// The heir's start and the crash are planned for long after the trial, and brought forward once the holder holds.
class CrashWatch final : public Observer {
 public:
  explicit CrashWatch(LoadRun& day) : day_(day) {}

  void observe(const TraceEvent& fact) override {
    if (fact.kind == TraceEvent::Kind::Crashed) crash_ = day_.scheduler.now();
    if (fact.kind != TraceEvent::Kind::Acquired) return;
    State& state = day_.world.state;
    if (fact.client == kHeir) {
      recovery = day_.scheduler.now() - crash_.value_or(day_.scheduler.now());
      state.progress.is_over = true;
      return;
    }
    const auto strike = std::ranges::find(state.events, Event::Kind::Inject, &Event::kind);
    day_.scheduler.move(id_at<EventId>(static_cast<size_t>(strike - state.events.begin())),
                        {0ms, day_.world.setup.workload.work.high});
    day_.scheduler.move(state.contenders[kHeir].next, Range(0ms));
  }

  bool is_lost() const { return crash_ && !recovery && day_.world.is_over(); }

  std::optional<Duration> recovery;

 private:
  LoadRun& day_;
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

void measure_recovery(const Setup& trial, uint64_t seed, Services& services, const std::function<bool()>& goes_on,
                      Cost& cost) {
  constexpr uint64_t kMostTrials = 100;
  constexpr uint64_t kEnoughEvents = 100'000;
  Histogram recoveries;
  for (uint64_t trials = 0, events = 0;
       trials < (services.empty() ? kMostTrials : 1) && events < kEnoughEvents && goes_on(); ++trials) {
    LoadRun day(trial, seed + trials, services);
    CrashWatch watch(day);
    events += day.play(watch, goes_on);
    if (watch.recovery) recoveries.add(*watch.recovery);
    cost.never_recovered += watch.is_lost() ? 1U : 0U;
  }
  cost.recovery = recoveries.spread();
}

}  // namespace locklab
