#pragma once

#include <map>

#include "sim/world/world.hpp"

namespace locklab {

/// What each real server's clock must show, so that its deadlines pass when the model's do. It follows the model's
/// wall clock, but waits for as long as the schedule lets a lease last: the model lets that vary with drift, and
/// within the whole seconds of a time in a row.
class ServerClocks {
 public:
  /// Each lock's leases vary by themselves, so a server that is told the time with each command has a clock for
  /// each.
  using ClockId = std::pair<NodeId, LockId>;

  explicit ServerClocks(const World& world) : world_(world) {}

  Duration reading(ClockId clock) {
    Duration reading =
        kEpoch + world_.kernel.now().time_since_epoch() + world_.kernel.clocks.nodes[clock.first].wall_offset();
    for (const auto& [event, deadline] : pending_) {
      if (deadline.clock == clock) reading = std::min(reading, deadline.readings.low);
    }
    // The command that has cancelled one in the model has yet to run here, and must still find its key.
    for (const Deadline& deadline : cancelled_) {
      if (deadline.clock == clock && cancelled_at_ == world_.kernel.now())
        reading = std::min(reading, deadline.readings.low);
    }
    const auto floor = floors_.find(clock);
    return floor == floors_.end() ? reading : floor->second = std::max(floor->second, reading);
  }
  /// From here on it never goes back.
  void make_monotonic(ClockId clock, Duration reading) { floors_.try_emplace(clock, reading); }

  /// `readings` are the last at which it has surely not passed, and the first at which it surely has. False if it
  /// was known already.
  bool add(EventId deadline, ClockId clock, Range readings) {
    return pending_.try_emplace(deadline, clock, readings).second;
  }
  void on_cancelled(EventId deadline) {
    if (std::exchange(cancelled_at_, world_.kernel.now()) != world_.kernel.now()) cancelled_.clear();
    if (const auto found = pending_.extract(deadline)) cancelled_.push_back(found.mapped());
  }
  void on_command() { cancelled_.clear(); }
  /// Gives the last reading before it, if it was known.
  std::optional<Duration> on_passed(EventId deadline) {
    const auto found = pending_.extract(deadline);
    if (!found) return std::nullopt;
    const auto& [clock, readings] = found.mapped();
    if (floors_.contains(clock)) floors_[clock] = std::max(floors_[clock], readings.high);
    return readings.low;
  }

 private:
  struct Deadline {
    Deadline(ClockId on, Range between) : clock(on), readings(between) {}
    ClockId clock;
    Range readings;
  };

  const World& world_;
  std::map<EventId, Deadline> pending_;
  std::vector<Deadline> cancelled_;
  Instant cancelled_at_;
  std::map<ClockId, Duration> floors_;
};

}  // namespace locklab
