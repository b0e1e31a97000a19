#pragma once

#include "checker/verify/path.hpp"
#include "sim/code/setup.hpp"

namespace locklab {

struct Retimed {
  struct Fired {
    Instant at;
    Move move;
  };
  Schedule schedule;
  std::vector<Fired> events;
  /// No command reaches a server nearer than this to a key's expiry.
  Duration slack{};
};

/// The same events in the same order, within the scenario's ranges, but with the commands as far from the expiries
/// as they can be.
Retimed retime_for_slack(const Setup& setup, const Schedule& schedule);

}  // namespace locklab
