#pragma once

#include <string>
#include <vector>

#include "sim/code/setup.hpp"

namespace locklab {

/// What a scenario allows, a phrase each for its lock, its clients, its servers and its faults.
std::vector<std::string> bounds_in_words(const Setup& setup);

/// "up to 1 pause of up to 5 s"
std::string fault_in_words(const Setup& setup, FaultKind kind);

std::string servers_in_words(const Setup& setup);

}  // namespace locklab
