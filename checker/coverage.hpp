#pragma once

#include "results/result.hpp"
#include "scenarios/scenario.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// What happened in any of some runs. A pass is worth less, or nothing, where something never did.
struct Coverage {
  /// These are as in a RunStats.
  Occurrences occurred;
  uint64_t holders = 0;
  NodeSet nodes_called = 0;
  uint64_t params_read = 0;
  uint32_t faults = 0;
  bool was_cut_short = false;
  /// Of the warnings about commands, the first in the alphabet, so that it is the same on any threads.
  std::string complaint{};

  void add(const RunStats& tally) {
    add_sets(tally);
    if (tally.complaint != nullptr) add(*tally.complaint);
  }
  void add(const Coverage& more) {
    add_sets(more);
    add(more.complaint);
  }

 private:
  void add_sets(const auto& more) {
    occurred.add(more.occurred);
    holders |= more.holders;
    nodes_called |= more.nodes_called;
    params_read |= more.params_read;
    faults |= more.faults;
    was_cut_short |= more.was_cut_short;
  }
  void add(const std::string& other) {
    if (!other.empty() && (complaint.empty() || other < complaint)) complaint = other;
  }
};

constexpr const char* kNobodyGotTheLock =
    "nobody ever got the lock, so the check had no chance to fail; look at the timeout, the lease and the faults";

/// Why the property had no chance to fail in those runs, and what to change. Empty if it had one.
std::string why_unexercised(Property property, const Setup& setup, const Coverage& seen);

/// Why the setting, such as "params.ttl", made no difference to those runs. Empty if it may have made one.
std::string why_unread(const std::string& key, const Setup& setup, const Coverage& seen);

/// Warns, if any property has passed, of what makes that mean less than it seems to.
void warn_of_blind_spots(Result& result, const Scenario& scenario, const Coverage& seen);

}  // namespace locklab
