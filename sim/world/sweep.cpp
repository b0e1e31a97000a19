#include "sim/world/parts.hpp"

namespace locklab::sweep {
namespace {

template <class Id>
struct Marks : std::vector<bool> {
  using std::vector<bool>::vector;
  void operator()(Id id) {
    if (id != kNo<Id>) (*this)[index(id)] = true;
  }
};

}  // namespace

void run(World& w) {
  invariant(w.shortcuts.runs_directly, "no table remembers what is swept");
  Marks<CommandId> command(w.symbols.commands.size());
  Marks<ValueId> value(w.symbols.values.size());
  Marks<KeyId> key(w.symbols.keys.size());
  const State& state = w.state;

  for (const ValueId reply :
       {w.replies.timeout, w.replies.interrupted, w.replies.down, w.replies.busy, w.replies.yes, w.replies.no})
    value(reply);
  for (const Event& event : state.events) {
    if (event.kind == Event::Kind::Request || event.kind == Event::Kind::Disconnect)
      command(CommandId{event.detail});
    if (event.kind == Event::Kind::Reply || event.kind == Event::Kind::Push) value(ValueId{event.detail});
    if (event.kind == Event::Kind::Expire) key(KeyId{event.detail});
  }
  for (const Task& task : state.tasks) {
    command(task.own_command);
    value(task.replies);
    value(task.quorum);
  }
  for (size_t position = 0; position < state.entries.size(); ++position) {
    const auto row = id_at<KeyId>(position / state.stores.size());
    if (state.entries[position].exists() || index(row) < w.setup.workload.keys) key(row);
    value(state.entries[position].value);
    value(state.entries[position].claims());
  }
  for (const Write& write : state.backlog) {
    key(write.key);
    value(write.entry.value);
    value(write.entry.claims());
  }
  for (const Blocked& blocked : state.blocked) {
    command(CommandId{blocked.request.detail});
    key(blocked.awaits);
  }
  for (const PendingInput& cue : state.inbox) value(cue.value);
  for (const Listener& listener : state.listeners) key(listener.channel);

  for (const auto& executor : w.executors) {
    for (const Executor::Step& step : executor ? executor->remembered() : std::span<const Executor::Step>()) {
      if (step.input.kind >= Input::Kind::Resume) value(ValueId{step.input.detail});
      for (const Action& action : step.actions) {
        command(action.command);
        command(action.goodbye);
        value(action.quorum);
        if (action.kind == Action::Kind::Spawn || action.kind == Action::Kind::Repeat) value(action.name);
      }
    }
  }

  w.symbols.commands.keep_only(command);
  w.symbols.values.keep_only(value);
  w.symbols.keys.keep_only(key);
  w.sorted_replies = {};
  w.effects.forget();
}

}  // namespace locklab::sweep
