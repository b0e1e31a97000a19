#pragma once

#include "checker/verify/verify.hpp"
#include "scenarios/sweep_parameter.hpp"

namespace locklab {

/// Finds, to the millisecond, where along `range` the parameter turns the scenario from safe to unsafe or back. The
/// result has the trace of the unsafe side. With no range, it tries up to two leases or twice the parameter's
/// value.
Result find_margin(const SweepParameter& parameter, std::optional<Range> range, const VerifyOptions& options = {});

}  // namespace locklab
