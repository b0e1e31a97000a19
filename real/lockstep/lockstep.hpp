#pragma once

#include "checker/replay/replay.hpp"
#include "real/lockstep/comparison.hpp"
#include "real/real_server.hpp"

namespace locklab {

/// Runs the schedule on the model and on the servers together. It does to them whatever befalls the model's, hands
/// the clients their replies, and throws Disagreement at the first difference.
Result replay_in_lockstep(ReplayHarness& harness, RealServers& servers, const Schedule& schedule,
                          std::optional<Property> shown, Live& live);

}  // namespace locklab
