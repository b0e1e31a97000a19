#pragma once

#include "results/cost.hpp"
#include "studies/load/load_run.hpp"

namespace locklab {

/// A world of two: the holder crashes at some time in its work, while the other keeps trying.
Setup crash_trial_of(Setup setup);

/// Fills in the cost's recovery from such trials: many, or on real servers one.
void measure_recovery(const Setup& trial, uint64_t seed, RealServers& servers, const std::function<bool()>& goes_on,
                      Cost& cost);

}  // namespace locklab
