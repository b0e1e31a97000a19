#pragma once

#include <functional>

#include "results/trace.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// When a pending event is due. Only a scheduler knows.
using DueTimes = std::function<Instant(EventId)>;

/// The world as a trace sees it: a lane for each client and each machine.
class Lanes {
 public:
  Lanes(const World& world, DueTimes due) : world_(world), due_(std::move(due)) {}

  Table<LaneId, Lane> all() const;
  static LaneId of(ClientId client) { return id_at<LaneId>(index(client)); }
  /// A disk is in its primary's lane.
  LaneId of(StoreId store) const;
  LaneId of_primary(NodeId node) const { return of(world_.stores.primary_of(node)); }
  /// The machines that a call to this node, or to all if it is none, is bound for.
  std::vector<LaneId> reached_by(ClientId client, NodeId node) const;

  LaneState state_of(ClientId client) const;
  LaneState state_of(StoreId store) const;

 private:
  const World& world_;
  DueTimes due_;
};

}  // namespace locklab
