#pragma once

#include <vector>

#include "checker/verify/branching.hpp"

namespace locklab {

/// In ms.
using Bound = int32_t;
/// A square matrix, row by row. Entry (i, j) is the most by which time i can exceed time j. Time 0 is now, and
/// the others are the due times of the pending events. It is always closed: no bound follows from others.
using Bounds = std::vector<Bound>;

/// The scheduler of a proof. It stands for every way to time the pending events at once (a state class, after
/// Berthomieu and Diaz), so no time step is ever chosen.
class Zone final : public SymbolicScheduler {
 public:
  void clear();

  /// `events` names the rows of `from` after the first. Whether its event at `position` can fire first:
  static bool can_be_first(const Bounds& from, size_t events, size_t position);
  /// Becomes `from` as it is just after that event has fired.
  void fire(const Bounds& from, std::span<const EventId> events, size_t position);

  bool is_empty() const { return is_empty_; }
  Duration earliest(EventId event) const { return Duration(-at(0, rows_[event])); }
  Duration latest(EventId event) const { return Duration(at(rows_[event], 0)); }
  /// The bounds among these events, in this order.
  void project(std::span<const EventId> events, Bounds& to);

  void add(EventId event, Range delay, const ChoiceId& label) override;
  void allow(EventId event, const ChoiceId& label) override;
  /// A held event has a row like one that may never happen, and it is up to the caller not to fire it.
  void hold(EventId event, bool /*goes_on*/) override { allow(event, {}); }
  void resume(EventId event, Range delay, Duration backoff, const ChoiceId& label) override {
    add(event, {delay.low, delay.high + backoff}, label);
  }
  std::optional<Duration> time_left(EventId event) override;
  bool is_due_within(EventId event, Duration limit) override;
  void add_after(EventId event, EventId other, Range delay, const ChoiceId& label) override;
  /// A row that is not projected is gone, and the matrix is still closed without it.
  void cancel(EventId /*event*/) override {}
  Range shift(std::span<const EventId> events, Range by, const ChoiceId& label) override;
  bool injects(const ChoiceId& /*label*/) override { return branching.take(2) == 1; }
  uint32_t choose(uint32_t options, const ChoiceId& /*label*/) override { return branching.take(options); }

 private:
  Bound& at(size_t row, size_t column) { return cells_[row * stride_ + column]; }
  Bound at(size_t row, size_t column) const { return cells_[row * stride_ + column]; }
  void reserve(size_t size);
  void set_row(EventId event, size_t row);
  /// It is due so long after the time of the row `from`.
  void append(EventId event, Bound low, Bound high, size_t from = 0);
  void tighten(size_t from, size_t to, Bound bound);

  size_t size_ = 1;
  size_t stride_ = 16;
  std::vector<Bound> cells_ = std::vector<Bound>(stride_ * stride_);
  Table<EventId, uint32_t> rows_;
  std::vector<uint32_t> projected_;
  bool is_empty_ = false;
};

}  // namespace locklab
