#pragma once

#include <string>

#include "checker/verify/zone.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// A 128-bit hash of a state. Among a billion states, two share one with a chance under 1 in 10^20.
struct Fingerprint {
  uint64_t low = 0;
  uint64_t high = 0;
  bool operator==(const Fingerprint&) const = default;
};

/// Makes states equal that differ only in how their events, and perhaps their nodes, are numbered.
class Normaliser {
 public:
  explicit Normaliser(bool renumbers_nodes) : renumbers_nodes_(renumbers_nodes) {}

  /// Leaves the world's state fit for nothing but `restore`.
  Fingerprint fingerprint(World& world, const Zone& zone);
  /// The pending events of the last state, in the order that its fingerprint has them.
  const std::vector<EventId>& events() const { return *events_; }

 private:
  void rank_nodes(const World& world, const Zone& zone);

  /// What a node has and what is on its way to it; then how soon; then its old number.
  using NodeMark = std::tuple<uint64_t, int64_t, NodeId>;

  bool renumbers_nodes_;
  const std::vector<EventId>* events_ = nullptr;
  // Room to work in, kept from one state to the next.
  Table<NodeId, NodeMark> marks_;
  Table<NodeId, NodeId> ranks_;
  std::string bytes_;
};

}  // namespace locklab
