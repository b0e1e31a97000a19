#pragma once

#include "checker/replay/replay.hpp"
#include "real/connection_pool.hpp"
#include "real/services/service.hpp"

namespace locklab {

/// Follows one run, and does to prepared services whatever befalls the model's servers.
class Shadow : public Observer {
 public:
  Shadow(ReplayHarness& harness, Table<NodeId, std::unique_ptr<Service>>& services, Live& live);

  void observe(const TraceEvent& fact) override;
  ValueId reply_to(const TraceEvent& executed) override;

 private:
  using ClockId = std::pair<NodeId, LockId>;

  /// A time in a row, as readings of its database's clock: the last at which it has surely not passed, and the
  /// first at which it surely has.
  struct Deadline {
    ClockId clock;
    Range readings;
  };

  void follow(const TraceEvent& fact);
  Duration set_clock(const TraceEvent& fact);
  void check_times(const TraceEvent& executed, Duration reading);
  void confirm_block(const TraceEvent& blocked);
  void end_lease(const TraceEvent& expired);

  World& world_;
  Table<NodeId, std::unique_ptr<Service>>& services_;
  Comparison comparison_;
  ConnectionPool pool_;
  /// The model lets each row's lease end anywhere in its second, so each lock's statements have a clock of their
  /// own.
  std::map<ClockId, Duration> clocks_;
  std::map<EventId, Deadline> deadlines_;
  /// Those that the model's command has cancelled, and that the real one has yet to find.
  std::vector<Deadline> cancelled_;
};

/// Throws BadInput if the scenario needs more than a service can do.
void refuse_replicas(const Setup& setup);

}  // namespace locklab
