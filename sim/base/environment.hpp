#pragma once

#include "sim/base/config.hpp"
#include "sim/base/run_stats.hpp"
#include "sim/base/symbols.hpp"
#include "sim/kernel/kernel.hpp"

namespace locklab {

/// What every part above the kernel works with. A part derives from it, to have these four by name.
struct Environment {
  const Config& config;
  Symbols& symbols;
  Kernel& kernel;
  RunStats& stats;
};

}  // namespace locklab
