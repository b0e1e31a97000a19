#pragma once

#include <span>

#include <optional>
#include "results/schedule.hpp"
#include "sim/kernel/ids.hpp"

namespace locklab {

/// All that the world asks of time and chance. A scheduler decides which pending event is next.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// The event is due some time in `delay` from now. That may end at kForever.
  virtual void add(EventId event, Range delay, const ChoiceId& label) = 0;
  /// The event may happen at any time from now on, or never.
  virtual void allow(EventId event, const ChoiceId& label) = 0;
  virtual void cancel(EventId event) = 0;
  /// The event is not due until it is resumed, and is not cancelled either. If it `goes_on` waiting, it has been
  /// held before, and its wait counts from then.
  virtual void hold(EventId event, bool goes_on) = 0;
  /// A held event is due `delay` from now, or later by up to as long as it has waited, which is at most `backoff`.
  virtual void resume(EventId event, Range delay, Duration backoff, const ChoiceId& label) = 0;
  /// Moves the events, all by one amount in `by`; what lands in the past is due at once.
  /// Gives what it knows of the amount: all of `by`, where time is symbolic.
  virtual Range shift(std::span<const EventId> events, Range by, const ChoiceId& label) = 0;

  /// Whether a fault strikes here.
  virtual bool injects(const ChoiceId& label) = 0;
  /// A number below `options`.
  virtual uint32_t choose(uint32_t options, const ChoiceId& label) = 0;

  /// For a protocol that reads a raw clock. Throws Inconclusive where time is symbolic.
  virtual Instant now() const = 0;
  /// How long until the event is due. Where time is symbolic that is either zero, or some time of 1 ms or more.
  virtual std::optional<Duration> time_left(EventId event) = 0;
  /// Whether the event is due no later than `limit` from now.
  virtual bool is_due_within(EventId event, Duration limit) = 0;
  /// The event is due `delay` after `other`, whatever becomes of that. Only for a time that is not known.
  virtual void add_after(EventId event, EventId other, Range delay, const ChoiceId& label) = 0;
};

}  // namespace locklab
