#pragma once

#include "results/trace.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// What a reader needs to know of the moment of a event.
struct Circumstances {
  /// The lane of the event, before and after it.
  const LaneState& before;
  const LaneState& after;
  /// The event's client has lost a key that it had.
  bool has_lost_key;
};

/// Why the event matters, in a sentence or two. Empty if there is nothing to add.
std::string why_it_matters(const World& world, const TraceEvent& event, const Circumstances& around);

}  // namespace locklab
