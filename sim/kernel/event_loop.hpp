#pragma once

#include "sim/kernel/event.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/kernel/state_store.hpp"
#include "sim/kernel/trace_event.hpp"

namespace locklab {

/// The machines of a simulation.
struct Topology {
  /// After these processes comes one more, of one thread: the recovery client's.
  size_t processes = 0;
  size_t threads = 1;
  size_t nodes = 1;
  Range latency;
  /// A cut link loses its messages, as in traces of format 1, where TCP would hold them.
  bool drops_when_cut = false;
};

/// Counts a contender's calls and waits in its round, to name its choices.
struct ChoiceCounters {
  uint16_t round = 1;
  PerEach<Phase, uint32_t> calls{};
  PerEach<Phase, uint32_t> waits{};
  PerEach<Phase, uint32_t> inputs{};
  uint32_t pushes = 0;
  uint32_t patiences = 0;
};

/// Keeps the pending events and hands each to its handler. It never reads a clock or a random number: it tells its
/// scheduler what may happen, and is told what happens next.
class EventLoop {
 public:
  struct Fired {
    Event event;
    /// The first new event will take it over.
    EventId id;
    /// The choice of its time. The choices that follow from it are named after that.
    ChoiceId origin;
  };
  using Handler = std::function<void(const Fired&)>;

  EventLoop(const Topology& topology, Scheduler& scheduler);
  EventLoop(const EventLoop&) = delete;

  const Topology& topology() const { return topology_; }
  ProcessId process_of(ClientId client) const { return threads_[client].first; }
  /// The slot of the contender's own task, which acquires and releases.
  Slot slot_of(ClientId client) const { return threads_[client].second; }
  ClientId first_client(ProcessId process) const { return id_at<ClientId>(index(process) * topology_.threads); }

  /// Whether an event, an input or anything else with a client and a slot is that task's.
  bool is_of(const auto& thing, ProcessId process, Slot slot) const {
    return thing.slot == slot && process_of(thing.client) == process;
  }

  Scheduler& scheduler() const { return scheduler_; }
  Instant now() const { return scheduler_.now(); }
  StateStore& state() { return state_; }

  // Setting up.
  void on(Event::Kind kind, Handler handler) { handlers_[index(kind)] = std::move(handler); }
  /// For the timers of a property or a fault.
  Event::Kind new_kind(Handler handler);

  // Running.
  /// Goes back to the state as it was at the first call. The scheduler must have no events.
  void reset();
  void restore(std::string_view saved);
  void fire(EventId id) {
    const Fired fired{events_[id], id, origins_[id]};
    free(id);
    handlers_[index(fired.event.kind)](fired);
  }
  void stop() { flags_.is_over = true; }
  bool is_over() const { return flags_.is_over; }

  // Events. The table has gaps, of the kind None.
  const Table<EventId, Event>& events() const { return events_; }
  const ChoiceId& origin(EventId id) const { return origins_[id]; }
  /// None if there is no such event.
  EventId find_if(const auto& is_wanted) const {
    for (const EventId id : ids(events_)) {
      if (is_wanted(events_[id])) return id;
    }
    return kNo<EventId>;
  }
  [[gnu::always_inline]] EventId post(const Event& event, Range delay, const ChoiceId& label) {
    const EventId id = take_place(event);
    scheduler_.add(id, delay, label);
    origins_[id] = label;
    return id;
  }
  /// The caller then tells the scheduler of it.
  EventId place(const Event& event, const ChoiceId& origin) {
    const EventId id = take_place(event);
    origins_[id] = origin;
    return id;
  }
  /// The event keeps its time.
  void amend(EventId id, const Event& event) { events_[id] = event; }
  void amend(EventId id, const ChoiceId& origin) { origins_[id] = origin; }
  void drop(EventId id);
  void drop_if(const auto& is_unwanted) {
    for (const EventId id : ids(events_)) {
      if (is_unwanted(events_[id])) drop(id);
    }
  }
  /// Does nothing to an empty handle, and leaves the handle empty.
  void cancel(EventId& handle) {
    if (handle != kNo<EventId>) drop(std::exchange(handle, kNo<EventId>));
  }
  /// Numbers the events in the order of their contents, and gives their old numbers. See `StateStore::renumber`.
  const std::vector<EventId>& sort_events();

  // Choices.
  ChoiceCounters& counters(ClientId client) { return counters_[client]; }
  const ChoiceCounters& counters(ClientId client) const { return counters_[client]; }
  ChoiceId label(ChoiceKind kind, ClientId client, Phase phase = kNo<Phase>, uint32_t number = 0) const {
    return {.kind = kind, .phase = phase, .client = client, .round = counters_[client].round, .number = number};
  }
  uint32_t choose(size_t options, const ChoiceId& label) {
    return scheduler_.choose(static_cast<uint32_t>(options), label);
  }

  // The idle timer fires an Idle event once the run has not been busy for so long. With no length it never runs.
  void set_idle_time(std::optional<Duration> length) { idle_time_ = length; }
  void begin_busy() {
    ++flags_.busy;
    if (!flags_.is_idle_timer_fixed) cancel(flags_.idle_timer);
  }
  void end_busy();
  bool is_busy() const { return flags_.busy != 0; }
  void restart_idle_timer() {
    if (flags_.busy == 0 && !flags_.is_idle_timer_fixed && idle_time_) start_idle_timer(*idle_time_);
  }
  /// From here on it fires after `length`, or never, whatever else happens.
  void fix_idle_timer(std::optional<Duration> length);
  EventId idle_timer() const { return flags_.idle_timer; }
  void on_idle(std::function<void()> handler);

  // Trace events. The latest observer is told first, so a story has a step before the violation that it causes.
  /// With no kinds, it is told of all.
  void watch(Observer& observer, std::initializer_list<TraceEvent::Kind> kinds = {});
  void unwatch(Observer& observer);
  bool is_watched(TraceEvent::Kind kind) const { return !observers_[index(kind)].empty(); }
  /// The copy lets the compiler build the event only if somebody is watching.
  [[gnu::always_inline]] void emit(const TraceEvent& event) {
    if (is_watched(event.kind)) tell(TraceEvent(event));
  }

 private:
  struct Flags {
    uint32_t busy = 0;
    EventId idle_timer = kNo<EventId>;
    bool is_idle_timer_fixed = false;
    bool is_over = false;
    uint16_t unused = 0;

    void for_each_reference(auto& visit) { visit(idle_timer); }
  };

  void free(EventId id) {
    events_[id].kind = Event::Kind::None;
    free_events_.push_back(id);
  }
  EventId take_place(const Event& event);
  void add_place();
  void start_idle_timer(Duration length);
  void tell(const TraceEvent& event) {
    for (Observer* observer : observers_[index(event.kind)]) observer->observe(event);
  }

  const Topology topology_;
  Scheduler& scheduler_;
  Table<ClientId, std::pair<ProcessId, Slot>> threads_;
  std::vector<Handler> handlers_{index(Event::Kind::FirstCustom)};
  std::array<std::vector<Observer*>, TraceEvent::kKinds> observers_;
  std::optional<Duration> idle_time_;

  StateStore state_;
  std::string first_state_;
  Flags& flags_ = state_.allocate<Flags>();
  Table<EventId, Event> events_;
  std::vector<EventId> free_events_;

  // These only name choices, so they are no part of the state.
  Table<EventId, ChoiceId> origins_;
  Table<ClientId, ChoiceCounters> counters_;
  uint32_t idle_timers_ = 0;

  // Room to sort in.
  std::vector<std::pair<__uint128_t, EventId>> sorted_;
  std::vector<EventId> old_ids_;
  Table<EventId, EventId> new_ids_;
};

[[gnu::always_inline]] inline EventId EventLoop::take_place(const Event& event) {
  if (free_events_.empty()) add_place();
  const EventId id = free_events_.back();
  free_events_.pop_back();
  // Field by field: one wide copy of what was just written in pieces would stall the processor.
  events_[id] = {event.kind, event.node,  event.status, event.marks,
                 event.slot, event.place, event.client, event.detail};
  return id;
}

// A held message is unknown to the scheduler, and one that is resent keeps the run busy.
inline void EventLoop::drop(EventId id) {
  const Event event = events_[id];
  free(id);
  if (!event.has(Event::kHeld)) scheduler_.cancel(id);
  if (event.has(Event::kResent)) end_busy();
}

inline void EventLoop::end_busy() {
  invariant(flags_.busy > 0, "what ends has begun");
  --flags_.busy;
  restart_idle_timer();
}

}  // namespace locklab
