#include "checker/verify/zone.hpp"

namespace locklab {
namespace {

/// Only the row of an event that may never happen holds this, and it holds nothing else.
constexpr Bound kUnbounded = 1 << 30;
/// The matrix grows with the square of this, and the states far faster.
constexpr size_t kMostPending = 500;

Bound as_bound(int64_t ms) {
  if (ms <= -kUnbounded || ms >= kUnbounded) {
    throw Inconclusive("a proof cannot hold a wait of 12 days or more; shorten it, or use search");
  }
  return static_cast<Bound>(ms);
}

}  // namespace

void Zone::clear() {
  size_ = 1;
  at(0, 0) = 0;
  is_empty_ = false;
}

void Zone::reserve(size_t size) {
  if (size <= stride_) return;
  if (size > kMostPending) {
    throw Inconclusive("too many events are pending at once for a proof; try fewer clients, or use search");
  }
  const size_t stride = size + 8;
  std::vector<Bound> cells(stride * stride);
  for (size_t row = 0; row < size_; ++row) std::copy_n(&at(row, 0), size_, &cells[row * stride]);
  cells_ = std::move(cells);
  stride_ = stride;
}

void Zone::set_row(EventId event, size_t row) {
  if (rows_.size() <= index(event)) rows_.resize(index(event) + 1);
  rows_[event] = static_cast<uint32_t>(row);
}

bool Zone::can_be_first(const Bounds& from, size_t events, size_t position) {
  const size_t size = events + 1;
  for (size_t row = 1; row < size; ++row) {
    if (from[row * size + position + 1] < 0) return false;
  }
  return true;
}

// The fired event is no later than any other, and its time is the new now. Every path that those constraints
// shorten passes through it, so one pass closes the matrix.
void Zone::fire(const Bounds& from, std::span<const EventId> events, size_t position) {
  const size_t size = events.size() + 1;
  reserve(size);
  size_ = size;
  is_empty_ = false;
  Bound* const __restrict top = cells_.data();
  std::copy_n(&from[size], size, top);
  for (size_t row = 2; row < size; ++row) {
    for (size_t column = 0; column < size; ++column) top[column] = std::min(top[column], from[row * size + column]);
  }
  top[0] = 0;
  for (size_t row = 1; row < size; ++row) {
    const Bound* const __restrict old = &from[row * size];
    Bound* const __restrict now = top + row * stride_;
    const Bound after_fired = old[position + 1];
    const Bound is_bounded = after_fired == kUnbounded ? 0 : -1;
    for (size_t column = 0; column < size; ++column) {
      now[column] = std::min(old[column], after_fired + (top[column] & is_bounded));
    }
    now[0] = after_fired;
    set_row(events[row - 1], row);
  }
}

void Zone::project(std::span<const EventId> events, Bounds& to) {
  projected_.assign(1, 0);
  for (const EventId event : events) projected_.push_back(rows_[event]);
  to.resize(projected_.size() * projected_.size());
  Bound* __restrict next = to.data();
  for (const uint32_t row : projected_) {
    const Bound* const cells = &at(row, 0);
    for (const uint32_t column : projected_) *next++ = cells[column];
  }
}

void Zone::append(EventId event, Bound low, Bound high, size_t from) {
  reserve(size_ + 1);
  const size_t added = size_++;
  for (size_t other = 0; other < added; ++other) {
    at(added, other) = high == kUnbounded ? kUnbounded : high + at(from, other);
    at(other, added) = at(other, from) == kUnbounded ? kUnbounded : at(other, from) - low;
  }
  at(added, added) = 0;
  set_row(event, added);
}

void Zone::add(EventId event, Range delay, const ChoiceId& /*label*/) {
  append(event, as_bound(delay.low.count()), delay.high == kForever ? kUnbounded : as_bound(delay.high.count()));
}

void Zone::allow(EventId event, const ChoiceId& /*label*/) { append(event, 0, kUnbounded); }

std::optional<Duration> Zone::time_left(EventId event) {
  return is_due_within(event, 0ms) ? std::optional(0ms) : std::nullopt;
}

bool Zone::is_due_within(EventId event, Duration limit) {
  const bool is_within = branching.take(2) == 1;
  if (is_within) {
    tighten(rows_[event], 0, as_bound(limit.count()));
  } else {
    tighten(0, rows_[event], -as_bound(limit.count()) - 1);
  }
  return is_within;
}

void Zone::add_after(EventId event, EventId other, Range delay, const ChoiceId& /*label*/) {
  append(event, as_bound(delay.low.count()), as_bound(delay.high.count()), rows_[other]);
}

void Zone::tighten(size_t from, size_t to, Bound bound) {
  is_empty_ |= int64_t{bound} + at(to, from) < 0;
  if (is_empty_) return;
  for (size_t row = 0; row < size_; ++row) {
    if (at(row, from) == kUnbounded) continue;
    for (size_t column = 0; column < size_; ++column) {
      at(row, column) =
          static_cast<Bound>(std::min<int64_t>(at(row, column), int64_t{at(row, from)} + bound + at(to, column)));
    }
  }
}

// That several deadlines move by the very same amount is no difference constraint. They keep their distances
// from each other, and the rest is enclosed.
Range Zone::shift(std::span<const EventId> events, Range by, const ChoiceId& /*label*/) {
  const Bound low = as_bound(by.low.count());
  std::vector<EventId> overdue;
  std::vector<bool> moves(size_);
  for (const EventId event : events) {
    moves[rows_[event]] = !takes_overdue(by);
    if (moves[rows_[event]]) continue;
    overdue.push_back(event);
    tighten(rows_[event], 0, -low);
  }
  for (size_t row = 0; row < size_; ++row) {
    for (size_t column = 0; column < size_; ++column) {
      if (moves[row] == moves[column] || at(row, column) == kUnbounded) continue;
      at(row, column) = as_bound(at(row, column) + (moves[row] ? by.high : -by.low).count());
    }
  }
  for (size_t row = 0; row < moves.size(); ++row) {
    if (moves[row]) tighten(0, row, 0);
  }
  for (const EventId event : overdue) append(event, 0, 0);
  return by;
}

}  // namespace locklab
