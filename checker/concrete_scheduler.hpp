#pragma once

#include "checker/event_queue.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// A scheduler whose time is a number.
class ConcreteScheduler : public Scheduler {
 public:
  /// Moves time on to the next event, and gives it; none if there is none.
  virtual EventId next() = 0;
  virtual Instant due(EventId event) const = 0;

  std::optional<Duration> time_left(EventId event) final { return due(event) - now(); }
  bool is_due_within(EventId event, Duration limit) final { return due(event) - now() <= limit; }
  void hold(EventId event, bool goes_on) final {
    if (held_since_.size() <= index(event)) held_since_.resize(index(event) + 1);
    if (!goes_on) held_since_[event] = now();
  }
  void resume(EventId event, Range delay, Duration backoff, const ChoiceId& label) final {
    add(event, {delay.low, delay.high + std::min(now() - held_since_[event], backoff)}, label);
  }
  void add_after(EventId /*event*/, EventId /*other*/, Range /*delay*/, const ChoiceId& /*label*/) final {
    invariant_broken("a time that is a number is known");
  }

 private:
  Table<EventId, Instant> held_since_;
};

/// A concrete scheduler that keeps its events in a queue. What is left to decide is how long each delay is.
template <class Key>
class QueueScheduler : public ConcreteScheduler {
 public:
  void cancel(EventId event) override { queue.remove(event); }
  Instant now() const final { return now_; }
  /// One that has just fired is due now.
  Instant due(EventId event) const final { return queue.has(event) ? queue.due(event) : now_; }

  EventId next() override {
    if (queue.first_due() >= Queue::never()) return kNo<EventId>;
    const EventId event = queue.first();
    now_ = queue.first_due();
    queue.remove(event);
    return event;
  }

 protected:
  using Queue = EventQueue<Key>;

  void restart() {
    queue.clear();
    now_ = {};
  }
  void set_now(Instant time) { now_ = time; }

  /// What becomes overdue goes before anything else can happen. With no `rank`, the others keep theirs.
  Range move_by(std::span<const EventId> events, Duration amount, std::optional<Key> rank) {
    for (const EventId event : events) {
      const Instant moved = queue.due(event) + amount;
      queue.set(event, std::max(moved, now_), moved < now_ ? 0 : rank.value_or(queue.rank(event)));
    }
    return Range(amount);
  }

  Queue queue;

 private:
  Instant now_;
};

/// Looks now and then whether a run is ever going to end.
class RunGuard {
 public:
  static constexpr uint64_t kEventsBetweenLooks = 1U << 17U;

  [[gnu::noinline]] void look(const World& world, uint64_t events) {
    constexpr uint64_t kMostEvents = 50'000'000;
    if (events > kMostEvents) {
      throw Inconclusive("one run took more than " + counted(kMostEvents, "event") +
                         "; try fewer clients or rounds, or longer periods");
    }
    const std::tuple progress(world.kernel.now(), world.stats.holds_begun, world.workload.present());
    idle_looks_ = std::exchange(last_progress_, progress) == progress ? idle_looks_ + 1 : 0;
    // Many clients may each have a lot to do at one instant.
    constexpr uint64_t kEventsPerClient = 1'000;
    if (idle_looks_ * kEventsBetweenLooks > kEventsPerClient * world.setup.contenders()) {
      throw BadInput(world.setup.protocol.name +
                     ": a loop does not end, since no time passes in it; sleep for 1 ms or more, or let "
                     "network.latency begin at 1ms");
    }
  }

 private:
  std::tuple<Instant, uint32_t, uint32_t> last_progress_{};
  uint64_t idle_looks_ = 0;
};

/// Runs the world from its beginning to its end, and gives the number of events.
template <class Clock, class AfterEvent>
uint64_t play(World& world, Clock& clock, AfterEvent after_event) {
  uint64_t events = 0;
  RunGuard guard;
  for (world.begin(); !world.is_over(); ++events) {
    const EventId event = clock.next();
    if (event == kNo<EventId>) break;
    if ((events + 1) % RunGuard::kEventsBetweenLooks == 0) guard.look(world, events);
    world.fire(event);
    after_event(event);
  }
  return events;
}

}  // namespace locklab
