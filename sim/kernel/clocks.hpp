#pragma once

#include "sim/kernel/event_loop.hpp"

namespace locklab {

/// What every wall clock shows as a run begins, but for skew.
constexpr Duration kEpoch = 1'700'000'000s;

/// A machine's clocks, against true time. Only a run whose time is a number can read them, so they are no part of
/// the state.
class Clock {
 public:
  bool drifts() const { return drift_.has_value(); }
  /// How long a timer or a TTL really lasts on this machine.
  Range real(Range nominal) const { return drift_ ? stretch(nominal, drift_->ppm) : nominal; }

  Duration monotonic(Scheduler& scheduler);
  Duration wall(Scheduler& scheduler) { return monotonic(scheduler) + kEpoch + wall_offset_; }
  Duration wall_offset() const { return wall_offset_; }
  void step(Duration by) { wall_offset_ += by; }
  void reset() {
    wall_offset_ = {};
    rate_ppm_.reset();
  }

 private:
  struct Drift {
    uint32_t ppm;
    ChoiceId label;
  };

  friend struct Clocks;

  static Range stretch(Range nominal, uint32_t ppm);

  std::optional<Drift> drift_;
  std::optional<int64_t> rate_ppm_;
  Duration wall_offset_{};
};

struct Clocks {
  /// One of these runs fast or slow by up to so many parts in a million. `label` names the choice of which.
  void set_drift(Clock& clock, uint32_t ppm, const ChoiceId& label) {
    clock.drift_ = {ppm, label};
    has_drift = true;
  }

  Table<ProcessId, Clock> processes;
  Table<NodeId, Clock> nodes;
  bool has_drift = false;
};

}  // namespace locklab
