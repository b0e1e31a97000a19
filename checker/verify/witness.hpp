#pragma once

#include <optional>

#include "checker/verify/path.hpp"
#include "checker/verify/reductions.hpp"

namespace locklab {

/// Concrete times under which the moves happen in their order, or nothing if there are none. No request
/// arrives within `slack` of an expiry.
std::optional<Schedule> find_times(const Setup& setup, const Reductions& reductions, const Shortcuts& shortcuts,
                                   const std::vector<Move>& moves, Duration slack = {});

}  // namespace locklab
