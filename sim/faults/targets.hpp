#pragma once

#include "sim/base/failure_model.hpp"

namespace locklab {

// What faults can do to the system under test, be that modelled or real. A fault decides when, where and for how
// long; its target does the deed, and emits the trace event. What a target does not override is refused.

[[noreturn]] inline void refuse_fault(const char* what) {
  throw BadInput(std::string("this system cannot be made to ") + what);
}

class ClientTarget {
 public:
  virtual ~ClientTarget() = default;
  /// The kernel holds its inputs back, until it wakes.
  virtual void on_pause(ProcessId /*process*/) {}
  /// It ends with `Inbox::end`.
  virtual void kill(ProcessId /*process*/) { refuse_fault("lose a client"); }
  /// The process's open connections to a node, each named by the slot that uses it.
  virtual std::vector<Slot> connections(ProcessId /*process*/, NodeId /*node*/) {
    refuse_fault("reset a connection");
  }
  virtual void reset_connection(ProcessId /*process*/, Slot /*slot*/, NodeId /*node*/, const ChoiceId& /*label*/) {}
};

class ServerTarget {
 public:
  virtual ~ServerTarget() = default;
  virtual const FailureModel& failure_model() const = 0;
  virtual bool is_up(NodeId /*node*/) const { return true; }

  /// It stops answering. Either `crash` or `depose` follows at once.
  virtual void take_down(NodeId /*node*/) { refuse_fault("lose a server"); }
  virtual void crash(NodeId /*node*/, Persistence /*keeps*/, FaultKind /*cause*/) {}
  virtual void restart(NodeId /*node*/, const ChoiceId& /*origin*/) {}

  /// Before `take_down`. False if no replica can take over now.
  virtual bool prepare_failover(NodeId /*node*/, Promotion /*promotes*/) { refuse_fault("fail over"); }
  /// Before `depose`: the old primary lives on, and those processes that are kept with it still reach it.
  virtual void split(NodeId /*node*/, const ChoiceId& /*label*/) {}
  virtual void keep_with_old_primary(NodeId /*node*/, ProcessId /*process*/) {}
  virtual void depose(NodeId /*node*/) {}
  virtual void promote(NodeId /*node*/, const ChoiceId& /*origin*/) {}
  /// The new primary reads the deadlines by its own wall clock, which is up to `apart` from the old one's.
  virtual void adopt_clock(NodeId /*node*/, Duration /*apart*/, const ChoiceId& /*label*/) {}
  virtual void end_split(NodeId /*node*/, const ChoiceId& /*origin*/) {}

  /// Cuts a replica, counted from 1, off from its primary. Gives the machine that this is now.
  virtual uint32_t cut_replica(NodeId /*node*/, uint32_t /*replica*/) { refuse_fault("cut a replica off"); }
  virtual void heal_replica(NodeId /*node*/, uint32_t /*machine*/, Duration /*waited*/,
                            const ChoiceId& /*origin*/) {}

  /// False if it has no such key.
  virtual bool evict(NodeId /*node*/, Evictable /*keys*/, const ChoiceId& /*label*/) {
    refuse_fault("evict a key");
  }
  virtual void step_clock(NodeId /*node*/, Range /*by*/, const ChoiceId& /*label*/) {
    refuse_fault("step a server's clock");
  }
};

}  // namespace locklab
