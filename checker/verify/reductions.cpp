#include "checker/verify/reductions.hpp"

namespace locklab {
namespace {

/// A fault that hits a call or a client restarts the recovery time, even where it changes nothing else.
bool may_restart_recovery(const World& world) {
  return !world.shortcuts.skip_recovery && world.faults.has_any_left();
}

bool has_other_tasks(World& world, ProcessId process) {
  for (const Slot slot : world.task_table.slots()) {
    const Task::Kind kind = world.task_table.at(process, slot).kind;
    if (kind != Task::Kind::Free && kind != Task::Kind::Thread && kind != Task::Kind::Timer) return true;
  }
  return false;
}

struct ReadsMore {};

/// Gives a command the keys that `look` shows, and notes whether it asks for more than one. If the view
/// `is_made_up`, it fits no other key, so a command that goes on to ask more is stopped with ReadsMore.
template <class Look>
struct OneKeyInputs final : CommandInputs {
  OneKeyInputs(bool made_up, Look with) : is_made_up(made_up), look(with) {}

  uint64_t answer(Question question) override {
    const bool is_about_a_key = question.kind == Question::Kind::Key || question.kind == Question::Kind::Exists;
    reads_more |= !is_about_a_key || (read != kNo<KeyId> && read != question.key);
    if (reads_more && is_made_up) throw ReadsMore{};
    read = question.key;
    if (question.kind == Question::Kind::Exists) return uint64_t{look(question.key).value != kNo<ValueId>};
    return is_about_a_key ? look(question.key).bits() : 0;
  }

  bool is_made_up;
  Look look;
  KeyId read = kNo<KeyId>;
  bool reads_more = false;
};

/// The one key that the command reads, if it reads one and changes nothing; else none.
template <class Look>
KeyId only_looks_at(World& world, CommandId command, bool is_made_up, Look look) {
  OneKeyInputs inputs(is_made_up, look);
  const Effect& effect = world.command_runner().effect_of(command, inputs);
  return inputs.reads_more || !effect.changes.empty() || effect.does_more ? kNo<KeyId> : inputs.read;
}

}  // namespace

Reductions Reductions::sound_for(const Setup& setup) const {
  const auto pins = [&](auto is_pinned) {
    return std::ranges::any_of(setup.faults,
                               [&](const Fault& fault) { return fault.is_on() && is_pinned(fault.on); });
  };
  const WorkloadSettings& workload = setup.workload;
  Reductions sound = *this;
  sound.node_symmetry &= setup.servers.nodes > 1 && !pins([](Pin pin) { return pin.node != kNo<NodeId>; });
  sound.order_starts &= setup.steering.empty() && setup.protocol.treats_clients_alike && workload.threads == 1 &&
                        workload.keys == 1 && !pins([](Pin pin) { return pin.process != kNo<ProcessId>; });
  sound.skip_last_replies &= workload.threads == 1 && !has_need(&Needs::waiting, setup.check);
  sound.skip_last_replies &= !can_reset_connections(setup);
  // Nothing tells then when its call would have timed out, so a delayed request may both be lost and come any time.
  sound.skip_last_replies &= convex_hull || !can_delay_messages(setup);
  sound.fold_resent_requests &= convex_hull && setup.faults[FaultKind::Partition].is_on();
  sound.reuse_tokens &= setup.protocol.new_runtime && !workload.attempts;
  return sound;
}

Shortcuts Reductions::shortcuts(const Setup& setup) const {
  return {.merge_replies = merge_replies,
          .skip_recovery = !has_need(&Needs::recovery_time, setup.check),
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
  for (const EventId id : Ids<EventId>(reductions_.fold_resent_requests ? world.kernel.events().size() : 0)) {
    fold_into_previous(world, id);
  }
  // A copy could bring back a key that the sender once wrote.
  if (reductions_.drop_harmless_requests && world.stores.per_node() == 1) {
    for (const EventId id : ids(world.kernel.events())) {
      const Event& event = world.kernel.events()[id];
      if (event.kind == Event::Kind::Request && event.status == RequestStatus::TaskGone &&
          !event.has(Event::kResent))
        drop_if_harmless(world, id);
    }
  }
  return has_skipped;
}

bool Pruner::skip_last_reply(World& world, ClientId client) const {
  const ProcessId process = world.kernel.process_of(client);
  const Task& task = world.task_table.at(process, Slot{});
  if (!task.call.ignores_reply || world.workload.contender(client).is_confirming ||
      world.kernel.inbox.is_paused(process) || has_other_tasks(world, process) || may_restart_recovery(world)) {
    return false;
  }
  if (!world.shortcuts.skip_recovery && task.call.will_time_out) return false;
  // Until its acquire has returned, what it wrote is its own.
  if (world.workload.contender(client).stage != Stage::Releasing &&
      has_need(&Needs::end_of_acquire, world.setup.check))
    return false;
  const Input reply{.kind = Input::Kind::Resume, .detail = index(kNo<ValueId>)};
  const std::vector<Action>& actions = world.peek(process, reply);
  const auto only_ends = [&](const Action& action) {
    return action.kind == Action::Kind::Close ||
           (action.kind == Action::Kind::Return && world.workload.would_finish(client, action.held));
  };
  if (actions.empty() || actions.back().kind != Action::Kind::Return || !std::ranges::all_of(actions, only_ends)) {
    return false;
  }
  world.calls.hang_up(process, Slot{}, false);
  world.tasks.run(client, reply);
  return true;
}

void Pruner::fold_into_previous(World& world, EventId id) {
  const Event request = world.kernel.events()[id];
  if (request.kind != Event::Kind::Request || request.place == 0 || !request.has(Event::kHeld) ||
      !request.has(Event::kClosed))
    return;
  const EventId previous = world.kernel.find_if([&](const Event& other) {
    Event twin = other;
    twin.marks = request.marks;
    ++twin.place;
    return twin == request && other.has(Event::kClosed) && other.is_delayed() && !other.has(Event::kAwaitsNode);
  });
  if (previous == kNo<EventId>) return;
  world.kernel.amend(previous, world.kernel.events()[previous].with(Event::kRepeats));
  world.calls.withdraw(id);
}

void Pruner::drop_if_harmless(World& world, EventId id) {
  const Event request = world.kernel.events()[id];
  const ProcessId process = world.kernel.process_of(request.client);
  const StoreId store = world.stores.at(request.node, 0);
  if (world.kernel.inbox.is_alive(process) || world.stores.peek(store, KeyId{}).writer == request.client) {
    return;
  }
  const KeyId key = only_looks_at(world, request.command(), false,
                                  [&](KeyId read) { return world.stores.peek(store, read).view(); });
  if (key == kNo<KeyId> || world.stores.peek(store, key).writer == request.client || may_restart_recovery(world))
    return;
  const auto shares_its_way = [&](const Event& other) {
    return other.kind == Event::Kind::Request && other.node == request.node &&
           world.kernel.process_of(other.client) == process;
  };
  if (std::ranges::count_if(world.kernel.events(), shares_its_way) > 1) return;
  dropped_.insert({request.command(), key, request.client});
  world.kernel.drop(id);
}

bool Pruner::is_redundant(const World& world, EventId id) const {
  const Event& event = world.kernel.events()[id];
  if (event.has(Event::kHeld)) return true;
  if (world.faults.is_optional(event))
    return world.kernel.find_if([&](const Event& other) { return other == event; }) != id;
  if (event.kind != Event::Kind::Start || !reductions_.order_starts) return false;
  const auto is_fresh = [&](ClientId client) {
    return world.workload.contender(client).stage == Stage::Waiting &&
           world.workload.contender(client).round == 0 && world.workload.contender(client).next != kNo<EventId>;
  };
  if (!is_fresh(event.client)) return false;
  const Role& role = world.workload.role(event.client);
  // Whatever a fault has done to a client that has yet to start, some event of that client's is going to end.
  const auto is_untouched = [&](ClientId client) {
    const auto is_its_own = [&](const Event& other) {
      return other.kind != Event::Kind::None && other.client == client;
    };
    return std::ranges::count_if(world.kernel.events(), is_its_own) == 1 &&
           world.stores.stale_at(world.kernel.process_of(client)) == 0;
  };
  for (const ClientId earlier : Ids<ClientId>(index(event.client))) {
    if (is_fresh(earlier) && is_untouched(earlier) && is_untouched(event.client) &&
        world.workload.role(earlier).start == role.start && world.workload.role(earlier).work == role.work) {
      return true;
    }
  }
  return false;
}

void Pruner::note_entries(const World& world) {
  if (!reductions_.drop_harmless_requests) return;
  for (const KeyId key : world.stores.keys()) {
    for (const StoreId store : world.stores.all()) {
      const Entry entry = world.stores.peek(store, key);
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
