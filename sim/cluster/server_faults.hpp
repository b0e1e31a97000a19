#pragma once

#include "sim/cluster/commands.hpp"
#include "sim/faults/targets.hpp"

namespace locklab {

/// What faults do to the modelled servers.
class ServerFaults final : public ServerTarget, private Environment {
 public:
  /// `failovers` is how many a run can have.
  ServerFaults(const Environment& environment, Stores& stores, Replication& replication, Channels& channels,
               Commands& commands, uint32_t failovers);

  const FailureModel& failure_model() const override { return commands_.model().failure; }
  bool is_up(NodeId node) const override { return stores_[node].is_up; }
  void take_down(NodeId node) override;
  void crash(NodeId node, Persistence keeps, FaultKind cause) override;
  void restart(NodeId node, const ChoiceId& origin) override;
  bool prepare_failover(NodeId node, Promotion promotes) override;
  void split(NodeId node, const ChoiceId& label) override;
  void keep_with_old_primary(NodeId node, ProcessId process) override;
  void depose(NodeId node) override;
  void promote(NodeId node, const ChoiceId& origin) override;
  void adopt_clock(NodeId node, Duration apart, const ChoiceId& label) override;
  void end_split(NodeId node, const ChoiceId& origin) override;
  uint32_t cut_replica(NodeId node, uint32_t replica) override;
  void heal_replica(NodeId node, uint32_t machine, Duration waited, const ChoiceId& origin) override;
  bool evict(NodeId node, Evictable keys, const ChoiceId& label) override;
  void step_clock(NodeId node, Range by, const ChoiceId& label) override;

 private:
  std::vector<uint8_t> replicas_of(NodeId node) const;
  /// A lost primary comes back as a replica. Only WAIT and a further failover could tell.
  bool rejoins() const { return replication_.tracks_wait() || failovers_ > 1; }
  void lose_memory(StoreId store);
  void bring_up(NodeId node, const ChoiceId& origin);
  Range move_deadlines(NodeId node, Range by, const ChoiceId& label);

  Stores& stores_;
  Replication& replication_;
  Channels& channels_;
  Commands& commands_;
  const uint32_t failovers_;
};

}  // namespace locklab
