#pragma once

#include <memory>

#include "checker/replay/replay.hpp"

namespace locklab {

/// How hard a counterexample is to read. The first difference decides.
struct Complexity {
  size_t clients = 0;
  size_t faults = 0;
  /// An overlap of no length convinces nobody, and nor does a lock taken from a client that does not hold it yet.
  bool is_unconvincing = false;
  /// Up to the violation.
  uint64_t events = 0;
  size_t ties = 0;
  bool overlap_is_brief = false;
  uint32_t rounds = 0;
  size_t slow_messages = 0;
  /// Things that befall different parties in the same millisecond.
  size_t coincidences = 0;
  bool starts_out_of_order = false;
  size_t digits = 0;
  int64_t magnitude = 0;
  auto operator<=>(const Complexity&) const = default;
};

/// A schedule that has been run, and breaks the property.
struct ShrinkCandidate {
  std::shared_ptr<ReplayHarness> harness;
  Property property{};
  /// Only the choices that the run used.
  Schedule schedule;
  std::map<ChoiceId, Range> ranges;
  Complexity complexity;
};

/// Nothing if the schedule does not break the property. Adds the work that it took to `effort`.
std::optional<ShrinkCandidate> examine(const std::shared_ptr<ReplayHarness>& harness, const Schedule& schedule,
                                       Property property, uint64_t& effort);

}  // namespace locklab
