#pragma once

#include "results/result.hpp"
#include "scenarios/scenario.hpp"
#include "sim/properties/property.hpp"

namespace locklab {

constexpr const char* kNobodyGotTheLock =
    "nobody ever got the lock, so the check had no chance to fail; look at the timeout, the lease and the faults";

/// Why the property had no chance to fail in those runs, and what to change. Empty if it had one.
std::string why_unexercised(Property property, const Setup& setup, const Coverage& seen);

/// Why the setting, such as "params.ttl", made no difference to those runs. Empty if it may have made one.
std::string why_unread(const std::string& key, const Setup& setup, const Coverage& seen);

/// Warns, if any property has passed, of what makes that mean less than it seems to.
void warn_of_blind_spots(Result& result, const Scenario& scenario, const Coverage& seen);

}  // namespace locklab
