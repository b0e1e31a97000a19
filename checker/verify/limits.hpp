#pragma once

#include "checker/control.hpp"
#include "results/errors.hpp"

namespace locklab {

class OutOfTime : public Inconclusive {
 public:
  using Inconclusive::Inconclusive;
};

/// The time and the memory that one question may take, however many proofs it needs.
class Limits {
 public:
  /// With no figure for memory, it takes three quarters of what is free.
  Limits(Control control, std::optional<uint64_t> memory_bytes);

  /// Throws Inconclusive, with the cause and what to try, once a limit is reached.
  void enforce() const;
  /// The same but for memory, which is slow to measure.
  void enforce_time() const;
  /// Until the next turn begins, the work has no more than this of the time that is left.
  void begin_turn(std::optional<Duration> length);
  /// For a search that is part of the question.
  Control remaining() const;
  uint32_t jobs() const { return control_.jobs; }
  double seconds() const { return stopwatch_.seconds(); }

  /// Shows the line, after `topic`, unless one was shown a moment ago.
  void show_progress(const std::function<std::string()>& line);
  std::string topic;
  /// A limit on work that is the same on any machine, for the tests.
  uint64_t most_states = UINT64_MAX;

 private:
  Control control_;
  uint64_t memory_bytes_;
  Stopwatch stopwatch_;
  std::optional<Duration> end_;
  Duration last_shown_{};
};

}  // namespace locklab
