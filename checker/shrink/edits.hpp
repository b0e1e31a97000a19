#pragma once

#include <rapidcheck/Seq.h>

#include "checker/shrink/candidate.hpp"

namespace locklab {

/// A schedule that has not been run yet.
struct Draft {
  std::shared_ptr<ReplayHarness> harness;
  Schedule schedule;
};

/// Ways in which the candidate might be simpler, the boldest first. Each is made when it is asked for.
rc::Seq<Draft> edits_of(const ShrinkCandidate& candidate);

}  // namespace locklab
