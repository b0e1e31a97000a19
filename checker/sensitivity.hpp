#pragma once

#include "checker/control.hpp"
#include "results/result.hpp"
#include "scenarios/scenario.hpp"

namespace locklab {

// Brief searches just outside a scenario's bounds, to say what a pass depends on.

/// Tries one more client, one more round and one more of each fault, and names those that break the scenario.
std::vector<std::string> what_would_break(const Scenario& scenario, const Control& control);

/// Real tokens are random, and ours sort by their clients' names. Where clients differ, that could hide a break, so
/// this withholds each pass that only the other order breaks.
void check_other_token_order(Result& result, const Scenario& scenario, const Control& control);

/// The first of the checked properties that a client could break by starting outside the stated windows.
std::optional<Property> search_later_clients(const Scenario& scenario, const Control& control);
/// What to say of that. With `is_certain` false, it could not be settled.
std::string later_client_warning(const Setup& setup, Property property, bool is_certain = true);

}  // namespace locklab
