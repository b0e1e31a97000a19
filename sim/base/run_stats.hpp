#pragma once

#include "results/property.hpp"
#include "results/schedule.hpp"
#include "sim/kernel/ids.hpp"

namespace locklab {

/// Something that may or may not happen in a run.
enum class Occurrence : uint8_t {
  /// Two clients want one lock at once.
  Contention,
  // A setting makes a difference only if one of these does.
  Retry,
  InnerHold,
  ReportOfLoss,
  CountOfReplicas,
  // A reduction is sound only if one of these does not. Neither may CountOfReplicas, for another.
  OrderOfNames,
  UseOfScriptCache,
  CallToOneNode,
  /// A request that a proof repeats has a further effect each time.
  Accumulation,
  /// The lock's code or a command has been given a time as a number.
  KnownTime,
  /// A command has asked for a time, be that known or not.
  ReadingOfTime,
  /// The recovery time ended the run with a client still in acquire.
  CutShort,
};
using Occurrences = EnumSet<Occurrence>;

/// What happened in any of some runs. A pass is worth less, or nothing, where something never did.
struct Coverage {
  Occurrences occurred;
  EnumSet<FaultKind> faults;
  /// Those whose monitors saw what they need in order to fail.
  Properties exercised;
  /// Sets of the nodes that were called; of the contenders that got the lock, the last bit standing for all from
  /// the 64th on; and of the parameters that the code read.
  NodeSet nodes_called = 0;
  uint64_t holders = 0;
  uint64_t params_read = 0;
  /// Of the warnings about commands, the first in the alphabet, so that it is the same on any threads.
  std::string complaint{};

  void add(const Coverage& more) {
    occurred.add(more.occurred);
    faults.add(more.faults);
    exercised.add(more.exercised);
    nodes_called |= more.nodes_called;
    holders |= more.holders;
    params_read |= more.params_read;
    add(more.complaint);
  }
  void add(const std::string& other) {
    if (!other.empty() && (complaint.empty() || other < complaint)) complaint = other;
  }
};

/// What has happened since this was last cleared. Nothing in the simulation depends on it.
struct RunStats : Coverage {
  Properties broken;
  uint32_t holds_begun = 0;
  uint32_t holds_ended = 0;
  /// Keys that expired while their writer still held the lock or was releasing it.
  uint32_t lapses = 0;
  /// The last event was a fault that found nothing to hit.
  bool was_futile = false;
};

}  // namespace locklab
