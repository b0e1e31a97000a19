#pragma once

#include "scenarios/scenario.hpp"

namespace locklab {

// Scenarios near the one that was asked about.

Scenario without_faults(Scenario scenario);
Scenario with_one_client(Scenario scenario);
/// Whether it says when any client starts, and no property takes that over.
bool can_widen_starts(const Setup& setup);
Scenario without_windows(Scenario scenario);

}  // namespace locklab
