#pragma once

#include <map>

#include "checker/concrete_scheduler.hpp"
#include "checker/verify/branching.hpp"

namespace locklab::test {

/// The plainest scheduler there is: run after run, it takes every whole-millisecond time and every order of a tie.
class Enumerator final : public ConcreteScheduler {
 public:
  /// The properties that any run breaks, or nothing if there are more runs than `most_runs`.
  std::optional<Properties> broken_in(const Setup& setup, uint64_t most_runs) {
    WorldSymbols symbols;
    World world(setup, symbols, *this);
    Properties broken;
    do {
      if (most_runs-- == 0) return std::nullopt;
      now_ = {};
      due_.clear();
      optional_.clear();
      play(world, *this, [](EventId) {});
      for (const Property property : world.stats.broken.list()) broken.add(property);
    } while (branching_.advance());
    return broken;
  }

  void add(EventId event, Range delay, const ChoiceId& /*label*/) override { due_[event] = now_ + any(delay); }
  void allow(EventId event, const ChoiceId& /*label*/) override { optional_.push_back(event); }
  void cancel(EventId event) override {
    due_.erase(event);
    std::erase(optional_, event);
  }
  Range shift(std::span<const EventId> events, Range by, const ChoiceId& /*label*/) override {
    const Duration amount = any(by);
    for (const EventId event : events) due_[event] += amount;
    return Range(amount);
  }
  bool injects(const ChoiceId& /*label*/) override { return branching_.take(2) == 1; }
  uint32_t choose(uint32_t options, const ChoiceId& /*label*/) override { return branching_.take(options); }
  Instant now() const override { return now_; }
  Instant due(EventId event) const override { return due_.at(event); }

  EventId next() override {
    if (due_.empty()) return kNo<EventId>;
    const Instant first =
        std::ranges::min_element(due_, {}, [](const auto& entry) { return entry.second; })->second;
    std::vector<EventId> candidates = first < now_ ? std::vector<EventId>{} : optional_;
    const size_t faults = candidates.size();
    for (const auto& [event, due] : due_) {
      if (due == first) candidates.push_back(event);
    }
    const size_t taken = branching_.take(static_cast<uint32_t>(candidates.size()));
    now_ = taken < faults ? now_ + any({0ms, first - now_}) : std::max(now_, first);
    cancel(candidates[taken]);
    return candidates[taken];
  }

 private:
  Duration any(Range range) {
    return range.low + Duration(branching_.take(static_cast<uint32_t>((range.high - range.low).count()) + 1));
  }

  Branching branching_;
  Instant now_;
  std::map<EventId, Instant> due_;
  std::vector<EventId> optional_;
};

}  // namespace locklab::test
