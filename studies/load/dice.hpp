#pragma once

#include <random>
#include "checker/replay/clockwork.hpp"
#include "checker/search/agenda.hpp"

namespace locklab {

/// When clients start, if the scenario does not say.
constexpr Range kUsualWindow(0s, 60s);

/// The scheduler of an ordinary day. Where a search seeks out the ends of each range, this draws evenly.
class Dice final : public Clockwork {
 public:
  Dice(const Setup& setup, uint64_t seed) : setup_(setup), random_(seed) {}

  void add(EventId event, Range delay, const Label& /*label*/) override {
    move(event, delay.high == kForever ? kUsualWindow : delay);
  }
  /// Such a fault strikes at some time while clients begin.
  void allow(EventId event, const Label& /*label*/) override {
    move(event, {0ms, setup_.workload.start.value_or(kUsualWindow).high});
  }
  void cancel(EventId event) override { agenda_.remove(event); }
  Range shift(std::span<const EventId> events, Range by, const Label& /*label*/) override {
    const Duration amount = draw(by);
    for (const EventId event : events) agenda_.set(event, std::max(due(event) + amount, now_), 0);
    return Range(amount);
  }
  /// So rarely that the faults of a kind are spread over the rounds of a run.
  bool strikes(const Label& label) override {
    return random_() % (2 * setup_.contenders() * setup_.workload.rounds) < setup_.faults[label.fault].count;
  }
  uint32_t choose(uint32_t options, const Label& /*label*/) override {
    return static_cast<uint32_t>(random_() % options);
  }

  Instant now() const override { return now_; }
  Instant due(EventId event) const override { return agenda_.due(event); }
  EventId next() override {
    if (agenda_.empty()) return kNo<EventId>;
    const EventId event = agenda_.first();
    now_ = agenda_.first_due();
    agenda_.remove(event);
    return event;
  }

  /// Ties are broken at random, or the client with the lowest number would win every race.
  void move(EventId event, Range delay) {
    agenda_.set(event, now_ + draw(delay), static_cast<Agenda::Rank>(random_() % (Agenda::kLastRank + 1)));
  }
  Instant next_due() const { return agenda_.empty() ? Agenda::never() : agenda_.first_due(); }
  /// For something that comes from outside, before the next event.
  void advance_to(Instant time) { now_ = std::clamp(time, now_, next_due()); }

 private:
  Duration draw(Range range) {
    return range.is_fixed()
               ? range.low
               : range.low + Duration(random_() % static_cast<uint64_t>((range.high - range.low).count() + 1));
  }

  const Setup& setup_;
  std::mt19937_64 random_;
  Agenda agenda_;
  Instant now_;
};

}  // namespace locklab
