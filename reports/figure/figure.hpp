#pragma once

#include <memory>

#include "reports/xml.hpp"
#include "results/trace.hpp"

namespace locklab::figure {

/// Longer traces are shown from their end.
constexpr size_t kMostSteps = 5'000;
inline size_t first_shown(const Trace& trace) {
  return trace.steps.size() - std::min(trace.steps.size(), kMostSteps);
}

struct Picture {
  /// What goes inside an <svg>.
  std::shared_ptr<pugi::xml_document> content;
  double height = 0;
  StepId first{};
  StepId last{};
};

/// The timeline, `width` pixels wide, as one picture for each stave. Time runs to the right.
std::vector<Picture> draw(const Trace& trace, double width);

/// The patterns that the pictures fill spans with. A document needs them once.
void add_patterns(pugi::xml_node svg);

}  // namespace locklab::figure
