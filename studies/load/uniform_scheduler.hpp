#pragma once

#include <random>
#include "checker/concrete_scheduler.hpp"

namespace locklab {

/// When clients start, if the scenario does not say.
constexpr Range kUsualWindow(0s, 60s);

/// The scheduler of a load test. Where a search seeks out the ends of each range, this draws evenly.
class UniformScheduler final : public QueueScheduler<uint64_t> {
 public:
  UniformScheduler(const Setup& setup, uint64_t seed) : setup_(setup), random_(seed) {}

  void add(EventId event, Range delay, const ChoiceId& /*label*/) override {
    move(event, delay.high == kForever ? kUsualWindow : delay);
  }
  /// Such a fault strikes at some time while clients begin.
  void allow(EventId event, const ChoiceId& /*label*/) override {
    move(event, {0ms, setup_.workload.start.value_or(kUsualWindow).high});
  }
  Range shift(std::span<const EventId> events, Range by, const ChoiceId& /*label*/) override {
    return move_by(events, draw(by), 0);
  }
  /// So rarely that the faults of a kind are spread over the rounds of a run.
  bool injects(const ChoiceId& label) override {
    return random_() % (2 * setup_.contenders() * setup_.workload.rounds) < setup_.faults[label.fault].count;
  }
  uint32_t choose(uint32_t options, const ChoiceId& /*label*/) override {
    return static_cast<uint32_t>(random_() % options);
  }

  /// Ties are broken at random, or the client with the lowest number would win every race.
  void move(EventId event, Range delay) {
    constexpr uint64_t kRanks = 16;
    const uint64_t rank = random_() % kRanks;
    queue.set(event, now() + draw(delay), rank);
  }
  Instant next_due() const { return std::min(queue.first_due(), Queue::never()); }
  /// For something that comes from outside, before the next event.
  void advance_to(Instant time) { set_now(std::clamp(time, now(), next_due())); }

 private:
  Duration draw(Range range) {
    return range.is_fixed()
               ? range.low
               : range.low + Duration(random_() % static_cast<uint64_t>((range.high - range.low).count() + 1));
  }

  const Setup& setup_;
  std::mt19937_64 random_;
};

}  // namespace locklab
