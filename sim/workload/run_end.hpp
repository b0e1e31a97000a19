#pragma once

#include "sim/workload/workload.hpp"

namespace locklab {

/// Decides when a run is over: when all have finished, or when nothing has happened for the recovery time. Before
/// that, one monitor may have the recovery client try the lock.
class RunEnd final : private Environment, private Observer {
 public:
  struct Options {
    /// Some property is judged when the recovery time runs out, so the run lasts until then.
    bool awaits_recovery = false;
    /// Some property can still be broken after that.
    bool outlasts_recovery = false;
  };

  RunEnd(const Environment& environment, Workload& workload, Options options);
  void begin() { lingerings_ = 0; }

  /// While a monitor has a timer running, the recovery time does not end the run, unless a client is stuck in
  /// acquire. `Kernel::begin_busy` is for what stops the recovery time itself.
  void keep_open() { ++state_.open_timers; }
  void let_close() { --state_.open_timers; }

  /// The faults stop, and the run lasts until the recovery client has been sent for this property.
  void reserve_recovery_client(Property property);
  /// It has `limit` to get the lock, and then the run is over.
  void send_recovery_client(Property property, Duration limit);
  /// The property that has the recovery client, or none. No other can be broken from then on.
  Property recovering_for() const { return state_.recovering_for; }
  bool is_recovering() const { return state_.recovering_for != kNo<Property>; }

 private:
  struct State {
    EventId lingering = kNo<EventId>;
    uint32_t open_timers = 0;
    /// How often the recovery time has begun again for a release that was still going on.
    uint16_t extensions = 0;
    Property recovering_for = kNo<Property>;
    uint8_t unused = 0;

    void for_each_reference(auto& visit) { visit(lingering); }
  };

  /// Where the contenders stand.
  struct Census {
    ClientId waiter = kNo<ClientId>;
    bool has_round_to_come = false;
    bool is_releasing = false;
  };

  void observe(const TraceEvent& event) override;
  Census take_census() const;
  void on_idle();
  void on_linger_end();
  void wind_up(const Census& census);
  void fail_recovery(bool was_refused);

  Workload& workload_;
  const Options options_;
  const Event::Kind linger_;
  State& state_;
  uint32_t lingerings_ = 0;
};

}  // namespace locklab
