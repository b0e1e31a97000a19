#pragma once

#include "results/trace.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// What a reader needs to know of the moment of a fact.
struct Circumstances {
  /// The lane of the fact, before and after it.
  const LaneState& before;
  const LaneState& after;
  /// The fact's client has lost a key that it had.
  bool has_lost_key;
};

/// Why the fact matters, in a sentence or two. Empty if there is nothing to add.
std::string why_it_matters(const World& world, const TraceEvent& fact, const Circumstances& around);

}  // namespace locklab
