#pragma once

#include "checker/coverage.hpp"
#include "checker/verify/limits.hpp"
#include "checker/verify/path.hpp"
#include "checker/verify/reductions.hpp"
#include "results/result.hpp"

namespace locklab {

struct Exploration {
  /// Whether every state was explored.
  bool is_complete = false;
  uint64_t suspects = 0;
  Coverage seen;
};

/// Is given each path that ends in a violation, and the reductions that it was found under, from one thread at a
/// time. Gives whether to go on.
using OnSuspect = std::function<bool(const std::vector<Move>&, const Reductions&)>;

/// Explores the states of a setup that checks one property, breadth first, and adds its work to `stats`. It
/// starts again without any reduction that turns out unsound.
Exploration explore(const Setup& setup, const Reductions& reductions, Limits& limits, Stats& stats,
                    const OnSuspect& on_suspect);

}  // namespace locklab
