#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace locklab {

/// Remembers a pure function of two integers. Nearly every event looks something up here, hence open
/// addressing. Answers never move, so a reference to one outlives later insertions.
template <class T>
class Memo {
 public:
  const T* find(uint32_t first, uint64_t second) const { return slots_[position(first, second)].answer; }

  const T& insert(uint32_t first, uint64_t second, T answer) {
    if (4 * answers_.size() >= slots_.size()) grow();
    Slot& slot = slots_[position(first, second)];
    if (slot.answer == nullptr) slot = {second, first, &answers_.emplace_back(std::move(answer))};
    return *slot.answer;
  }

  size_t size() const { return answers_.size(); }

 private:
  struct Slot {
    uint64_t second = 0;
    uint32_t first = 0;
    const T* answer = nullptr;
  };

  size_t position(uint32_t first, uint64_t second) const {
    size_t at = (second * 0x9e3779b97f4a7c15U + first * 0xc2b2ae3d27d4eb4fU) >> shift_;
    while (slots_[at].answer != nullptr && (slots_[at].first != first || slots_[at].second != second)) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  void grow() {
    --shift_;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.answer != nullptr) slots_[position(slot.first, slot.second)] = slot;
    }
  }

  static constexpr unsigned kFirstBits = 9;
  unsigned shift_ = 64 - kFirstBits;
  std::vector<Slot> slots_ = std::vector<Slot>(1U << kFirstBits);
  std::deque<T> answers_;
};

}  // namespace locklab
