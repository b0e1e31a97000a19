#pragma once

#include <map>
#include "sim/code/executor.hpp"
#include "sim/code/reactions.hpp"
#include "sim/servers/effects.hpp"
#include "sim/world/observer.hpp"
#include "sim/world/state.hpp"

namespace locklab {

/// Ways to do less work for the same verdicts. A run that a person sees takes none.
struct Shortcuts {
  /// A fan-out's replies arrive as one event, when none of them can time out or be interrupted.
  bool merge_replies = false;
  /// The recovery time is not kept, so a run need never end. That cannot judge no-deadlock.
  bool skip_recovery = false;
  /// With unlimited attempts, a token of which no trace is left is made again.
  bool reuse_tokens = false;
  /// These two are right only until a command asks for what they leave out: the servers' caches of scripts, and
  /// what WAIT needs to know.
  bool forget_scripts = false;
  bool forget_wait = false;
  /// Code and commands run each time, and nothing is remembered. That suits one long run, whose state is never
  /// copied.
  bool runs_directly = false;
};

/// What has happened since the tally was last cleared. Nothing in the world depends on it.
struct RunStats {
  Properties broken;
  /// Bit n stands for FaultKind n.
  uint32_t faults = 0;
  uint32_t holds_begun = 0;
  uint32_t holds_ended = 0;
  /// Keys that expired while their writer still held the lock or was releasing it.
  uint32_t lapses = 0;
  Occurrences occurred;
  /// Sets of the contenders that got the lock, the last bit status for all from the 64th on; of the nodes that
  /// were called; and of the parameters that the code read.
  uint64_t holders = 0;
  NodeSet nodes_called = 0;
  uint64_t params_read = 0;
  /// The recovery time ended the run with a client still in acquire.
  bool was_cut_short = false;
  /// The last event was a fault that found nothing to hit.
  bool was_futile = false;
  bool singled_out_a_node = false;
  /// Commands and calls that have read a clock, or the time that a key has left.
  uint32_t time_readings = 0;
  /// An Effect's, if any had one.
  const std::string* complaint = nullptr;
};

/// What never changes about a contender.
struct Role {
  ProcessId process{};
  Slot slot{};
  LockId lock{};
  Range start;
  Range work;
};

/// Counts a contender's calls and waits, to name its choices.
struct Counters {
  uint16_t round = 1;
  PerEach<Phase, uint32_t> calls{};
  PerEach<Phase, uint32_t> waits{};
  PerEach<Phase, uint32_t> cues{};
  uint32_t pushes = 0;
  uint32_t patiences = 0;
};

/// For owner-release, where a lock keeps its deadlines as numbers. Only a run on a concrete clock has any.
struct ClockNotes {
  struct Reading {
    Duration shown;
    Instant at;
  };
  /// Each contender's latest reading of a wall clock, be that its own or a server's.
  std::map<ClientId, Reading> readings;
  /// When the time comes that a contender has written into a part of a key.
  std::map<std::tuple<ClientId, NodeId, KeyId, std::string>, Instant> deadlines;
};

/// A machine's clocks, against true time. Only code that reads a raw clock can tell.
struct MachineClock {
  Duration wall_offset{};
  std::optional<int32_t> rate_ppm;
};

/// Clients, links, servers, faults and properties. It never reads a clock or a random number: it tells its
/// scheduler what may happen, and is told what happens next. The rules are in the files beside this one.
class World {
 public:
  World(const Setup& for_setup, Symbols& with_symbols, Scheduler& under, Shortcuts taking = {});

  /// Begins a run. The scheduler must have no events.
  void begin();
  void fire(EventId id);
  bool is_over() const { return state.progress.is_over; }
  /// Entries in the tables that remember what code and commands did.
  size_t remembered() const { return reactions.size() + effects.size() + sorted_replies.size(); }

  const Setup& setup;
  Symbols& symbols;
  const Shortcuts shortcuts;
  State state;
  RunStats tally;
  Observer* observer = nullptr;
  Remote* remote = nullptr;
  /// For a run beside a real server, which has one rule or the other.
  void fix_wait_rule(WaitRule rule) { first_state_.progress.wait_rule = rule; }

  // From here on: for the world's own parts, and for those that follow a run closely.

  EventId post(const Event& event, Range delay, const ChoiceId& label) {
    const EventId id = place(event);
    scheduler.add(id, delay, label);
    return id;
  }
  EventId place(const Event& event);
  /// Does nothing to an empty handle, and leaves the handle empty.
  void cancel(EventId& handle) {
    if (handle != kNo<EventId>) drop(std::exchange(handle, kNo<EventId>));
  }
  void drop(EventId id);

  /// `fact` makes the TraceEvent. It is called only if somebody is watching.
  template <class MakeFact>
  void tell(MakeFact fact) {
    if (observer != nullptr) [[unlikely]]
      observer->observe(fact());
  }
  /// Notes a Broken fact, if its property is being checked.
  void report(TraceEvent broken);

  const Fault& fault(FaultKind kind) const { return setup.faults[kind]; }
  /// Whether the event is a fault that need not strike.
  bool is_optional(EventId id) const {
    return state.events[id].kind == Event::Kind::Inject && !fault(id_at<FaultKind>(state.events[id].detail)).at;
  }
  ProcessId process_of(ClientId client) const { return roles[client].process; }
  ClientId first_client(ProcessId process) const {
    return id_at<ClientId>(size_t{index(process)} * setup.workload.threads);
  }
  Ids<Slot> slots() const { return Ids<Slot>(state.tasks.size() / state.processes.size()); }
  const ServerModel& server_kind() const { return *setup.protocol.server; }
  Task& task(ProcessId process, Slot slot) {
    return state.tasks[id_at<TaskId>(index(slot) * state.processes.size() + index(process))];
  }
  Phase phase_of(ClientId client, Slot slot) const {
    if (slot != roles[client].slot) return Phase::Task;
    return state.contenders[client].stage == Stage::Releasing ? Phase::Release : Phase::Acquire;
  }
  ChoiceId label(ChoiceKind topic, ClientId client, Phase phase = kNo<Phase>, uint32_t number = 0) const {
    return {.kind = topic, .phase = phase, .client = client, .round = counters[client].round, .number = number};
  }

  StoreId store(NodeId node, uint32_t which) const { return id_at<StoreId>(index(node) * stores_per_node + which); }
  NodeId node_of(StoreId store) const { return id_at<NodeId>(index(store) / stores_per_node); }
  uint32_t which(StoreId store) const { return index(store) % stores_per_node; }
  bool is_disk(StoreId store) const { return which(store) > setup.servers.replicas; }
  Ids<KeyId> keys() const { return Ids<KeyId>(state.entries.size() / state.stores.size()); }
  Entry peek(StoreId store, KeyId key) const {
    const size_t position = index(key) * state.stores.size() + index(store);
    return position < state.entries.size() ? state.entries[position] : Entry{};
  }

  Scheduler& scheduler;
  const uint32_t stores_per_node;
  const Duration recovery_time;
  Table<ClientId, Role> roles;
  Reactions reactions;
  /// In its place, in a world that runs directly: each process that has begun, and has yet to end.
  Table<ProcessId, std::shared_ptr<Executor>> executors;
  Effects effects;
  struct SortedReplies {
    ValueId list;
    bool orders_names;
  };
  Memo<SortedReplies> sorted_replies;
  struct {
    ValueId timeout, interrupted, down, busy, yes, no;
  } replies{};
  bool has_call_faults = false;
  /// A partition or an outage can hold messages up.
  const bool has_delays;
  const bool tracks_wait;
  /// After how long without an answer a heartbeat gives up.
  const std::optional<Range> patience;
  /// While commands are blocked: the keys that this event has changed.
  std::vector<KeyId> changed_keys;

  // These only name choices, so they are no part of the state.
  Table<ClientId, Counters> counters;
  uint32_t recoveries = 0;
  uint32_t lingerings = 0;
  /// For a request, a fault or its aftermath: the label that its further choices are named after.
  Table<EventId, ChoiceId> origins;
  ClockNotes clock_notes;
  Table<ProcessId, MachineClock> clocks;
  Table<NodeId, MachineClock> node_clocks;
  std::map<std::tuple<ClientId, Slot, NodeId>, ChoiceId> blocked_origins;

 private:
  void dispatch(EventId id);
  void drop_delayed(EventId id);
  void cast_roles();
  void build_first_state();
  void prepare_servers();
  State first_state_;
};

inline EventId World::place(const Event& event) {
  if (state.free_events.empty()) {
    state.events.push_back(event);
    if (origins.size() < state.events.size()) origins.resize(state.events.size());
    return id_at<EventId>(state.events.size() - 1);
  }
  const EventId id = state.free_events.back();
  state.free_events.pop_back();
  state.events[id] = event;
  return id;
}

inline void World::drop(EventId id) {
  if (state.events[id].is_delayed()) [[unlikely]]
    return drop_delayed(id);
  scheduler.cancel(id);
  state.events[id].kind = Event::Kind::None;
  state.free_events.push_back(id);
}

}  // namespace locklab
