#include "checker/replay/recorder.hpp"

namespace locklab {

void Recorder::open(EventId event, const ChoiceId& label, bool is_optional) {
  invariant(!schedule_.contains(label), "each choice of a run has a name of its own");
  pending_[event] = {label, now(), is_optional};
}

Choice& Recorder::settle(EventId event, Instant due) {
  const Pending& pending = pending_.at(event);
  Choice& choice = schedule_[pending.label];
  if (!choice.value) choice.value = (due - pending.added).count();
  return choice;
}

void Recorder::close_unfired(EventId event) {
  if (!pending_.at(event).is_optional) settle(event, due(event)).tie = due(event) == now() ? fired_ + 1 : 0;
  pending_.erase(event);
}

void Recorder::add(EventId event, Range delay, const ChoiceId& label) {
  open(event, label, false);
  inner_.add(event, delay, label);
}

void Recorder::allow(EventId event, const ChoiceId& label) {
  open(event, label, true);
  inner_.allow(event, label);
}

void Recorder::cancel(EventId event) {
  close_unfired(event);
  inner_.cancel(event);
}

Range Recorder::shift(std::span<const EventId> events, Range by, const ChoiceId& label) {
  for (const EventId event : events) settle(event, due(event));
  const Range amount = inner_.shift(events, by, label);
  schedule_[label].value = amount.low.count();
  return amount;
}

bool Recorder::injects(const ChoiceId& label) {
  const bool does_strike = inner_.injects(label);
  if (does_strike) schedule_.try_emplace(label);
  return does_strike;
}

uint32_t Recorder::choose(uint32_t options, const ChoiceId& label) {
  const uint32_t chosen = inner_.choose(options, label);
  schedule_[label].value = chosen;
  return chosen;
}

EventId Recorder::next() {
  const Instant before = now();
  const EventId event = inner_.next();
  if (event == kNo<EventId>) return event;
  fired_ = now() == before ? fired_ + 1 : 1;
  settle(event, now()).tie = fired_;
  pending_.erase(event);
  return event;
}

Schedule Recorder::finish() {
  while (!pending_.empty()) close_unfired(pending_.begin()->first);
  return std::move(schedule_);
}

}  // namespace locklab
