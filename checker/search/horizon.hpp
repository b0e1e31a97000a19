#pragma once

#include "sim/code/setup.hpp"

namespace locklab {

/// By when a client that starts as planned has been through its rounds and its faults. A search's horizon is this,
/// and then the longest lease or sleep that the lock has been seen to use.
Duration busy_time_of(const Setup& setup);

}  // namespace locklab
