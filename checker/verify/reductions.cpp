#include "checker/verify/reductions.hpp"

#include "sim/world/parts.hpp"

namespace locklab {
namespace {

bool has_faults_left(const State& state) {
  return state.progress.strikes_left != decltype(state.progress.strikes_left){} ||
         std::ranges::count(state.events, Event::Kind::Inject, &Event::kind) != 0;
}

/// A fault that hits a call or a client restarts the recovery time, even where it changes nothing else.
bool may_restart_recovery(const World& world) {
  return !world.shortcuts.skip_recovery &&
         (has_faults_left(world.state) || world.state.progress.partitions_to_heal != 0);
}

bool has_other_tasks(World& world, ProcessId process) {
  for (const Slot slot : world.slots()) {
    const Task::Kind kind = world.task(process, slot).kind;
    if (kind != Task::Kind::Free && kind != Task::Kind::Thread && kind != Task::Kind::Timer) return true;
  }
  return false;
}

struct ReadsMore {};

/// The one key that the command reads, if it reads one and changes nothing; else none. If what `look` gives
/// `is_made_up`, it fits no other key, so a command that goes on to ask more is stopped with ReadsMore.
template <class Look>
KeyId only_looks_at(World& world, CommandId command, bool is_made_up, Look look) {
  KeyId read = kNo<KeyId>;
  bool reads_more = false;
  const Effect& effect = world.effects.of(command, [&](Question question) {
    reads_more |= question.kind > Question::Kind::Exists || (read != kNo<KeyId> && read != question.key);
    if (reads_more && is_made_up) throw ReadsMore{};
    read = question.key;
    if (question.kind == Question::Kind::Exists) return uint64_t{look(question.key).value != kNo<ValueId>};
    return question.kind == Question::Kind::Key ? look(question.key).bits() : 0;
  });
  return reads_more || !effect.changes.empty() || effect.does_more ? kNo<KeyId> : read;
}

}  // namespace

Reductions Reductions::sound_for(const Setup& setup) const {
  const auto pins = [&](auto is_pinned) {
    return std::ranges::any_of(setup.faults,
                               [&](const Fault& fault) { return fault.is_on() && is_pinned(fault.on); });
  };
  const Workload& workload = setup.workload;
  Reductions sound = *this;
  sound.interchange_nodes &= setup.servers.nodes > 1 && !pins([](Pin pin) { return pin.node != kNo<NodeId>; });
  sound.order_starts &= setup.protocol.treats_clients_alike && workload.threads == 1 && workload.keys == 1 &&
                        !pins([](Pin pin) { return pin.process != kNo<ProcessId>; });
  sound.skip_last_replies &= workload.threads == 1 && !setup.tracks_waiting();
  // Nothing tells then when its call would have timed out, so a delayed request may both be lost and come any time.
  sound.skip_last_replies &= enclose_zones || !setup.can_delay_messages();
  sound.fold_resent_requests &= enclose_zones && setup.faults[FaultKind::Partition].is_on();
  sound.reuse_tokens &= setup.protocol.new_runtime && !workload.attempts;
  return sound;
}

Shortcuts Reductions::shortcuts(const Setup& setup) const {
  return {.merge_replies = merge_replies,
          .skip_recovery = !setup.check.has(Property::NoDeadlock),
          .reuse_tokens = reuse_tokens,
          .forget_scripts = forget_scripts,
          .forget_wait = forget_wait};
}

bool Pruner::prune(World& world) {
  bool has_skipped = false;
  if (reductions_.skip_last_replies) {
    for (const ClientId client : Ids<ClientId>(world.setup.contenders())) {
      has_skipped |= skip_last_reply(world, client);
    }
  }
  for (const EventId id : Ids<EventId>(reductions_.fold_resent_requests ? world.state.events.size() : 0)) {
    fold_into_previous(world, id);
  }
  // A copy could bring back a key that the sender once wrote.
  if (reductions_.drop_harmless_requests && world.stores_per_node == 1) {
    for (const EventId id : ids(world.state.events)) {
      const Event& event = world.state.events[id];
      if (event.kind == Event::Kind::Request && event.status == RequestStatus::TaskGone &&
          !event.has(Event::kResent))
        drop_if_harmless(world, id);
    }
  }
  return has_skipped;
}

bool Pruner::skip_last_reply(World& world, ClientId client) const {
  const ProcessId process = world.process_of(client);
  const Task& task = world.task(process, Slot{});
  const Process& me = world.state.processes[process];
  if (!task.ignores_reply || world.state.contenders[client].is_confirming || me.is_paused ||
      has_other_tasks(world, process) || may_restart_recovery(world)) {
    return false;
  }
  if (!world.shortcuts.skip_recovery && task.will_time_out) return false;
  // Until its acquire has returned, what it wrote is its own.
  if (world.setup.check.has(Property::OwnerRelease) && world.state.contenders[client].stage != Stage::Releasing)
    return false;
  const Input reply{.kind = Input::Kind::Resume, .detail = index(kNo<ValueId>)};
  const std::vector<Action>& actions = world.reactions.to(process, me.history, reply).actions;
  const auto only_ends = [&](const Action& action) {
    return action.kind == Action::Kind::Close ||
           (action.kind == Action::Kind::Return && workload::would_finish(world, client, action));
  };
  if (actions.empty() || actions.back().kind != Action::Kind::Return || !std::ranges::all_of(actions, only_ends)) {
    return false;
  }
  network::hang_up(world, process, Slot{}, false);
  processes::run(world, client, reply);
  return true;
}

void Pruner::fold_into_previous(World& world, EventId id) {
  const Event request = world.state.events[id];
  if (request.kind != Event::Kind::Request || request.place == 0 || !request.has(Event::kHeld) ||
      !request.has(Event::kClosed))
    return;
  const auto previous = std::ranges::find_if(world.state.events, [&](const Event& other) {
    Event twin = other;
    twin.marks = request.marks;
    ++twin.place;
    return twin == request && other.has(Event::kClosed) && other.is_delayed() && !other.has(Event::kAwaitsNode);
  });
  if (previous == world.state.events.end()) return;
  previous->set(Event::kRepeats);
  world.drop(id);
  links::leave(world, request);
  if (request.status == RequestStatus::TimedOut)
    --world.task(world.process_of(request.client), request.slot).strays;
}

void Pruner::drop_if_harmless(World& world, EventId id) {
  const Event request = world.state.events[id];
  const ProcessId process = world.process_of(request.client);
  const StoreId store = world.store(request.node, 0);
  if (world.state.processes[process].history != kNo<HistoryId> ||
      world.peek(store, KeyId{}).writer == request.client) {
    return;
  }
  const KeyId key = only_looks_at(world, CommandId{request.detail}, false,
                                  [&](KeyId read) { return world.peek(store, read).view(); });
  if (key == kNo<KeyId> || world.peek(store, key).writer == request.client || may_restart_recovery(world)) return;
  const auto shares_its_way = [&](const Event& other) {
    return other.kind == Event::Kind::Request && other.node == request.node &&
           world.process_of(other.client) == process;
  };
  if (std::ranges::count_if(world.state.events, shares_its_way) > 1) return;
  dropped_.insert({CommandId{request.detail}, key, request.client});
  world.drop(id);
}

bool Pruner::is_redundant(const World& world, EventId id) const {
  const Event& event = world.state.events[id];
  if (event.has(Event::kHeld)) return true;
  if (world.is_optional(id)) {
    return std::ranges::find(world.state.events, event) != world.state.events.begin() + index(id);
  }
  if (event.kind != Event::Kind::Start || !reductions_.order_starts) return false;
  const auto is_fresh = [&](ClientId client) {
    return world.state.contenders[client].stage == Stage::Waiting && world.state.contenders[client].round == 0 &&
           world.state.contenders[client].next != kNo<EventId>;
  };
  if (!is_fresh(event.client)) return false;
  const Role& role = world.roles[event.client];
  const auto is_untouched = [&](ClientId client) {
    const Process& process = world.state.processes[world.process_of(client)];
    return process.cut_from == 0 && process.stale_at == 0 && !process.is_paused && !process.is_in_gap;
  };
  for (const ClientId earlier : Ids<ClientId>(index(event.client))) {
    if (is_fresh(earlier) && is_untouched(earlier) && is_untouched(event.client) &&
        world.roles[earlier].start == role.start && world.roles[earlier].work == role.work) {
      return true;
    }
  }
  return false;
}

void Pruner::note_entries(const World& world) {
  if (!reductions_.drop_harmless_requests) return;
  for (const KeyId key : world.keys()) {
    for (const StoreId store : ids(world.state.stores)) {
      const Entry entry = world.peek(store, key);
      if (entry.exists()) entries_.insert({key, entry.value, entry.view().expires, entry.writer});
    }
  }
}

void Pruner::take_notes_of(const Pruner& other) {
  dropped_.insert(other.dropped_.begin(), other.dropped_.end());
  entries_.insert(other.entries_.begin(), other.entries_.end());
}

// By induction: the first dropped request to do anything would meet an entry that the reduced world reaches.
bool Pruner::were_drops_harmless(World& world) const {
  for (const auto& drop : dropped_) {
    const auto is_harmless = [&](KeyView view) {
      try {
        return only_looks_at(world, std::get<CommandId>(drop), true, [&](KeyId) { return view; }) ==
               std::get<KeyId>(drop);
      } catch (const ReadsMore&) {
        return false;
      }
    };
    if (!is_harmless({})) return false;
    for (const auto& [key, value, expires, writer] : entries_) {
      if (key == std::get<KeyId>(drop) && writer != std::get<ClientId>(drop) && !is_harmless({value, expires})) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace locklab
