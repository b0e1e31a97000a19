#include "sim/kernel/event_loop.hpp"

namespace locklab {

EventLoop::EventLoop(const Topology& topology, Scheduler& scheduler) : topology_(topology), scheduler_(scheduler) {
  for (size_t client = 0; client <= topology.processes * topology.threads; ++client)
    threads_.emplace_back(id_at<ProcessId>(client / topology.threads), id_at<Slot>(client % topology.threads));
  counters_.resize(threads_.size());
  state_.add(events_);
  state_.add(free_events_);
  on(Event::Kind::None, [](const Fired&) { invariant_broken("only a pending event fires"); });
}

Event::Kind EventLoop::new_kind(Handler handler) {
  handlers_.push_back(std::move(handler));
  return id_at<Event::Kind>(handlers_.size() - 1);
}

void EventLoop::add_place() {
  free_events_.push_back(id_at<EventId>(events_.size()));
  events_.emplace_back();
  if (origins_.size() < events_.size()) origins_.resize(events_.size());
}

void EventLoop::reset() {
  if (first_state_.empty()) state_.save(first_state_);
  state_.restore(first_state_);
  std::ranges::fill(counters_, ChoiceCounters{});
  idle_timers_ = 0;
}

void EventLoop::restore(std::string_view saved) {
  state_.restore(saved);
  if (origins_.size() < events_.size()) origins_.resize(events_.size());
}

const std::vector<EventId>& EventLoop::sort_events() {
  sorted_.resize(events_.size());
  size_t count = 0;
  for (const EventId id : ids(events_)) {
    const auto words = std::bit_cast<std::array<uint64_t, 2>>(events_[id]);
    sorted_[count] = {__uint128_t{words[0]} << 64U | words[1], id};
    count += events_[id].kind != Event::Kind::None ? 1U : 0U;
  }
  std::sort(sorted_.begin(), sorted_.begin() + static_cast<ptrdiff_t>(count));
  new_ids_.resize(events_.size());
  old_ids_.resize(count);
  events_.resize(count);
  free_events_.clear();
  for (const EventId position : ids(events_)) {
    const auto [bits, id] = sorted_[index(position)];
    new_ids_[id] = position;
    old_ids_[index(position)] = id;
    events_[position] =
        std::bit_cast<Event>(std::array{static_cast<uint64_t>(bits >> 64U), static_cast<uint64_t>(bits)});
  }
  state_.renumber(EventRenumbering{new_ids_});
  return old_ids_;
}

void EventLoop::start_idle_timer(Duration length) {
  cancel(flags_.idle_timer);
  flags_.idle_timer =
      post({.kind = Event::Kind::Idle}, Range(length), {.kind = ChoiceKind::Recovery, .number = ++idle_timers_});
}

void EventLoop::fix_idle_timer(std::optional<Duration> length) {
  flags_.is_idle_timer_fixed = true;
  if (length) return start_idle_timer(*length);
  cancel(flags_.idle_timer);
}

void EventLoop::on_idle(std::function<void()> handler) {
  on(Event::Kind::Idle, [this, handler = std::move(handler)](const Fired&) {
    flags_.idle_timer = kNo<EventId>;
    handler();
  });
}

void EventLoop::watch(Observer& observer, std::initializer_list<TraceEvent::Kind> kinds) {
  for (const TraceEvent::Kind kind : Ids<TraceEvent::Kind>(observers_.size())) {
    std::vector<Observer*>& observers = observers_[index(kind)];
    if (std::empty(kinds) || std::ranges::count(kinds, kind) != 0) observers.insert(observers.begin(), &observer);
  }
}

void EventLoop::unwatch(Observer& observer) {
  for (std::vector<Observer*>& observers : observers_) std::erase(observers, &observer);
}

}  // namespace locklab
