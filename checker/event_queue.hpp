#pragma once

#include <algorithm>
#include <bit>

#include "sim/kernel/scheduler.hpp"

namespace locklab {

/// Pending events in the order of their due times, as a tournament tree: each change costs a few steps with no
/// branch to mispredict, for ten events or for a million. An event's due time, rank and id are packed into one Key.
template <class Key>
class EventQueue {
 public:
  /// Breaks ties: lower goes first. It has the bits that the Key leaves, which is 4 of 64.
  using Rank = Key;

  /// An event with this due time stays in the queue, and never fires.
  static constexpr Instant never() { return Instant(Duration(kLatestMs)); }

  void clear() { std::ranges::fill(tree_, kEmpty); }

  void set(EventId event, Instant due, Rank rank) {
    const auto ms = static_cast<uint64_t>(due.time_since_epoch().count());
    if (index(event) >= leaves_ || ms > kLatestMs) [[unlikely]]
      make_room(event, ms);
    update(event, Key{ms} << kDueShift | rank << kEventBits | index(event));
  }
  void remove(EventId event) { update(event, kEmpty); }

  bool has(EventId event) const { return key_of(event) != kEmpty; }
  Instant due(EventId event) const { return due_in(key_of(event)); }
  Rank rank(EventId event) const { return key_of(event) << kDueBits >> (kDueBits + kEventBits); }

  EventId first() const { return id_at<EventId>(static_cast<size_t>(tree_[1] & ((1U << kEventBits) - 1))); }
  /// Later than `never` if the queue is empty.
  Instant first_due() const { return due_in(tree_[1]); }

 private:
  static constexpr unsigned kEventBits = 22;
  static constexpr unsigned kDueBits = 38;
  static constexpr unsigned kDueShift = 8 * sizeof(Key) - kDueBits;
  static constexpr Key kEmpty = ~Key{0};
  static constexpr uint64_t kLatestMs = (uint64_t{1} << kDueBits) - 2;

  static Instant due_in(Key key) { return Instant(Duration(static_cast<int64_t>(key >> kDueShift))); }
  Key key_of(EventId event) const { return tree_[leaves_ + index(event)]; }

  void update(EventId event, Key key) {
    Key* const tree = tree_.data();
    size_t at = leaves_ + index(event);
    for (tree[at] = key; at > 1; tree[at] = key) {
      key = std::min(key, tree[at ^ 1U]);
      at /= 2;
    }
  }

  [[gnu::noinline]] void make_room(EventId event, uint64_t ms) {
    if (ms > kLatestMs) throw Inconclusive("one run lasted more than 8 years; try fewer rounds or shorter times");
    if (index(event) >> kEventBits != 0) {
      throw Inconclusive("more than 4 million events were pending at once; try fewer clients");
    }
    const std::vector<Key> keys(tree_.begin() + static_cast<ptrdiff_t>(leaves_), tree_.end());
    leaves_ = std::bit_ceil(size_t{index(event)} + 1);
    tree_.assign(2 * leaves_, kEmpty);
    for (const EventId old : Ids<EventId>(keys.size())) update(old, keys[index(old)]);
  }

  size_t leaves_ = 4;
  std::vector<Key> tree_ = std::vector<Key>(2 * leaves_, kEmpty);
};

}  // namespace locklab
