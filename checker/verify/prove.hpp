#pragma once

#include "checker/coverage.hpp"
#include "checker/shrink/simplest.hpp"
#include "checker/verify/limits.hpp"
#include "checker/verify/reductions.hpp"

namespace locklab {

/// How a proof goes about its work. None of this changes a verdict, which is what the tests vary it for.
struct Method {
  Reductions reductions{};
  /// Let short searches look for the violation.
  bool searches = true;
};

struct Proof {
  Verdict verdict = Verdict::Safe;
  /// It has been replayed, and breaks the property.
  std::optional<Counterexample> counterexample{};
  std::string reason{};
  /// It is inconclusive, and more work may settle it; or because the property had no chance to fail.
  bool is_open = false;
  bool is_vacuous = false;
  /// In all the states of a proof, or in the runs before a violation.
  Coverage seen{};
};
using Proofs = std::map<Property, Proof>;

/// Settles each checked property for every schedule of the scenario, and adds its work to `stats`.
Proofs prove_all(const Scenario& scenario, const Method& method, Limits& limits, Stats& stats,
                 bool stops_at_violation = false);
Proof prove(const Scenario& scenario, Property property, const Method& method, Limits& limits, Stats& stats);

}  // namespace locklab
