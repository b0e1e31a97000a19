#pragma once

#include <fmt/format.h>

#include "sim/workload/run_end.hpp"

namespace locklab {

/// What a property needs of a run. The reductions and the reports ask this, and name no property.
struct Needs {
  /// It is judged when the recovery time runs out and never later, so a proof keeps that timer and may end there.
  /// Reading `config.recovery_time()` is no reason to set this.
  bool recovery_time = false;
  /// It is judged by how a run ends. So one client can break it, and a later round can hide a break.
  bool end_of_run = false;
  /// It asks when an acquire waits.
  bool waiting = false;
  /// It asks when an acquire returns, even one that has failed.
  bool end_of_acquire = false;
  /// It is judged only in runs with no fault.
  bool no_faults = false;
  /// Its monitor decides when rounds start, and so runs even while another property is being proved.
  bool steering = false;
};

struct Explanation {
  std::string sentence;
  /// A word or two for a picture, and why it matters.
  std::string label;
  std::string why;
};

/// What only the system under test can say of a violation.
struct ViolationWords {
  /// "A's DEL" and "removed", if a command did it.
  std::string command{};
  std::string verb{};
  /// ": A's key has no TTL", or nothing.
  std::string leftover{};
};

/// What a monitor is made from.
struct MonitorContext : Environment {
  Property property;
  Workload& workload;
  RunEnd& run_end;
};

/// Judges one property by the trace events that it watches. What it must remember, it keeps in `kernel.state()`.
class Monitor : public Observer, protected MonitorContext {
 public:
  Monitor(const MonitorContext& context, std::initializer_list<TraceEvent::Kind> kinds) : MonitorContext(context) {
    kernel.watch(*this, kinds);
  }

  /// As a run begins, once the state has been reset and the first rounds are planned.
  virtual void begin() {}
  /// For one of its own Violation events, at the time of that.
  virtual Explanation explain(const TraceEvent& broken, const ViolationWords& words) const = 0;

 protected:
  void violate(TraceEvent broken) {
    if (!config.check.has(property) || (run_end.is_recovering() && run_end.recovering_for() != property)) return;
    stats.broken.add(property);
    broken.kind = TraceEvent::Kind::Violation;
    broken.property = property;
    kernel.emit(broken);
  }
  /// What the property needs in order to fail has happened.
  void note_exercised() { stats.exercised.add(property); }
};

struct PropertySpec {
  std::unique_ptr<Monitor> (*make)(const MonitorContext& context);
  /// The cause and the remedy, if the property had no chance to fail in runs in which somebody got the lock.
  std::string (*why_unexercised)(const Config& config, const Coverage& seen);
  Needs needs{};
  /// Whether it is checked when the scenario lists none. Null means never.
  bool (*is_default)(const Config& config, bool has_release) = nullptr;
  /// What the scenario lacks for it, or nothing.
  std::string (*refusal)(const Config& config) = [](const Config& /*config*/) { return std::string(); };
  /// A phrase for the bounds of a result, if it adds to them.
  std::string (*bound)(const Config& config) = nullptr;
};

template <class M>
std::unique_ptr<Monitor> make_monitor(const MonitorContext& context) {
  return std::make_unique<M>(context);
}
inline bool always(const Config& /*config*/, bool /*has_release*/) { return true; }
/// A `why_unexercised` for what only two contenders can break.
std::string why_uncontended(const Config& config, const Coverage& seen);

namespace properties {
#define LOCKLAB_DECLARE(Name, function, text) PropertySpec function();
LOCKLAB_PROPERTIES(LOCKLAB_DECLARE)
#undef LOCKLAB_DECLARE
}  // namespace properties

const PropertySpec& spec_of(Property property);
/// Those of `properties` that have this need.
Properties with_need(bool Needs::*need, Properties properties);
inline bool has_need(bool Needs::*need, Properties properties) { return !with_need(need, properties).empty(); }

}  // namespace locklab
