#pragma once

#include <vector>

#include "sim/kernel/scheduler.hpp"

namespace locklab {

/// The options taken during one event, in order.
using Picks = std::vector<uint32_t>;

/// An odometer over the choices that something makes: run it, `advance`, and run it again until that fails.
class Branching {
 public:
  void start_with(const Picks& picks) {
    picks_ = picks;
    options_.clear();
  }

  uint32_t take(uint32_t options) {
    if (options_.size() == picks_.size()) picks_.push_back(0);
    options_.push_back(options);
    return picks_[options_.size() - 1];
  }

  bool advance() {
    invariant(options_.size() == picks_.size(), "the same picks lead to the same choices");
    while (!picks_.empty() && ++picks_.back() == options_[picks_.size() - 1]) picks_.pop_back();
    options_.clear();
    return !picks_.empty();
  }

  const Picks& picks() const { return picks_; }

 private:
  Picks picks_;
  Picks options_;
};

/// A scheduler that knows no times, and takes its choices from an odometer.
class SymbolicScheduler : public Scheduler {
 public:
  Instant now() const override {
    throw Inconclusive(
        "this reads a raw clock, which a proof cannot follow; measure time with a timer, or use "
        "search");
  }

  Branching branching;

 protected:
  /// A deadline that moves into the past is due at once. That is no longer a shift, so it is a branch of its own.
  bool takes_overdue(Range by) { return by.low < 0ms && branching.take(2) == 1; }
};

}  // namespace locklab
