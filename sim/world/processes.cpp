#include "sim/world/parts.hpp"

namespace locklab::processes {
namespace {

// An alarm's detail says which of a task's three it is.
constexpr uint32_t kSleep = 0;
constexpr uint32_t kBeat = 1;
constexpr uint32_t kEcho = 2;

EventId set_alarm(World& w, ClientId client, Slot slot, uint32_t which, Range nominal, Phase phase) {
  const ChoiceId label = w.label(ChoiceKind::Sleep, client, phase, ++w.counters[client].waits[phase]);
  return w.post({.kind = Event::Kind::Alarm, .slot = slot, .client = client, .detail = which},
                clocks::real(w, w.process_of(client), nominal), label);
}

void set_beat(World& w, Task& task, Slot slot) {
  const Duration period(task.period_ms);
  const Duration lateness = task.is_heartbeat ? w.setup.protocol.heartbeat_lateness : 0ms;
  task.beat = set_alarm(w, task.client, slot, kBeat, {period, period + lateness}, Phase::Task);
}

Task& open(World& w, ClientId client, Slot slot, Task::Kind kind) {
  const size_t needed = (index(slot) + 1) * w.state.processes.size();
  if (w.state.tasks.size() < needed) w.state.tasks.resize(needed);
  Task& task = w.task(w.process_of(client), slot);
  invariant(task.kind == Task::Kind::Free, "a new task has a free slot");
  task.kind = kind;
  task.client = client;
  return task;
}

void drop_echo(World& w, Task& task) {
  w.cancel(task.echo);
  task.echo_state = Task::Echo::Unheeded;
}

/// Takes away all the ways in which the task's wait could have ended.
void end_wait(World& w, ProcessId process, Slot slot) {
  Task& task = w.task(process, slot);
  w.cancel(task.sleep);
  drop_echo(w, task);
  if (!std::exchange(task.awaits_timers, false)) return;
  for (const Slot other : w.slots()) {
    if (w.task(process, other).waiter == slot) w.task(process, other).waiter = kNo<Slot>;
  }
}

Task& timer_of(World& w, ProcessId process, const Action& action) {
  invariant(index(action.timer) < w.slots().size() && w.task(process, action.timer).kind == Task::Kind::Timer,
            "a timer that the code can reach is running");
  return w.task(process, action.timer);
}

void await_timer(World& w, ProcessId process, const Action& action) {
  Slot& waiter = timer_of(w, process, action).waiter;
  if (waiter != kNo<Slot> && waiter != action.slot) {
    throw BadInput(w.setup.protocol.place(action.line) + ": another task waits on this timer already");
  }
  waiter = action.slot;
  w.task(process, action.slot).awaits_timers = true;
}

void await_expiry(World& w, ClientId client, const Action& action) {
  Task& task = w.task(w.process_of(client), action.slot);
  if (task.echo_state == Task::Echo::Past) return;
  if (task.echo == kNo<EventId>) {
    task.echo = set_alarm(w, client, action.slot, kEcho, action.time, w.phase_of(client, action.slot));
  }
  task.echo_state = Task::Echo::Awaited;
}

/// Wakes the task at once if something that it waits for has come already.
void await(World& w, ClientId client, const Action& action) {
  const Slot slot = action.slot;
  const ProcessId process = w.process_of(client);
  const Task& task = w.task(process, slot);
  bool has_come = action.awaits_expiry && task.echo_state == Task::Echo::Past;
  for (const Slot other : Ids<Slot>(task.awaits_timers ? w.slots().size() : 0)) {
    has_come |= w.task(process, other).waiter == slot && w.task(process, other).is_due;
  }
  if (!has_come) return;
  end_wait(w, process, slot);
  follow_with(w, {.kind = PendingInput::Kind::Wake, .slot = slot, .client = client});
}

void close(World& w, ProcessId process, Slot slot) {
  network::hang_up(w, process, slot);
  network::disconnect(w, process, slot);
  replication::disown_writes(w, process, slot);
  withdraw_cues(w, process, slot);
  end_wait(w, process, slot);
  Task& task = w.task(process, slot);
  if (task.kind == Task::Kind::Subscription) channels::unsubscribe(w, process, slot);
  w.cancel(task.beat);
  task = {};
}

Task& open_task(World& w, ClientId client, const Action& action, Task::Kind kind) {
  w.tell([&] {
    return TraceEvent{
        .kind = TraceEvent::Kind::TaskBegan, .client = client, .slot = action.slot, .value = action.name};
  });
  return open(w, client, action.slot, kind);
}

void repeat(World& w, ClientId client, const Action& action) {
  Task& task = open_task(w, client, action, action.fixed_rate ? Task::Kind::FixedRate : Task::Kind::Repeating);
  task.period_ms = static_cast<uint32_t>(action.time.low.count());
  task.is_resting = true;
  task.is_heartbeat = action.command != kNo<CommandId>;
  task.own_command = action.command;
  set_beat(w, task, action.slot);
  if (task.is_heartbeat) heartbeats::note_contact(w, task, action.slot);
}

void rest(World& w, Task& task, Slot slot) {
  if (std::exchange(task.is_due, false)) {
    return follow_with(w, {.kind = PendingInput::Kind::Tick, .slot = slot, .client = task.client});
  }
  task.is_resting = true;
  if (task.kind == Task::Kind::Repeating) set_beat(w, task, slot);
}

void start_timer(World& w, ClientId client, const Action& action) {
  Task& timer = open(w, client, action.timer, Task::Kind::Timer);
  timer.is_due = action.time.high == 0ms;
  if (!timer.is_due) {
    timer.beat = set_alarm(w, client, action.timer, kBeat, action.time, w.phase_of(client, action.slot));
  }
}

void take_reading(World& w, ClientId client, const Action& action) {
  const ProcessId process = w.process_of(client);
  ValueId reading{};
  if (action.kind == Action::Kind::ReadTimer) {
    const bool has_expired = timer_of(w, process, action).is_due;
    reading = has_expired ? w.replies.yes : w.replies.no;
    w.tell([&] {
      return TraceEvent{.kind = TraceEvent::Kind::TimerRead, .client = client, .amount = has_expired ? 1 : 0};
    });
  } else {
    try {
      const bool is_wall = action.kind == Action::Kind::ReadWallClock;
      const Duration time = clocks::read(w, process, is_wall);
      if (is_wall) records::note_reading(w, client, time);
      reading = w.symbols.values.id_of(Value::integer(time.count()));
    } catch (const Inconclusive& cause) {
      throw Inconclusive(w.setup.protocol.place(action.line) + ": " + cause.what());
    }
  }
  // As a cue, because the process may pause before it acts on what it has read.
  follow_with(w, {.kind = PendingInput::Kind::Reading, .slot = action.slot, .client = client, .value = reading});
}

void apply(World& w, ProcessId process, const Action& action) {
  using Kind = Action::Kind;
  const auto client = id_at<ClientId>(index(w.first_client(process)) + action.thread);
  switch (action.kind) {
    case Kind::Call: return network::call(w, client, action);
    case Kind::Sleep:
      w.task(process, action.slot).sleep =
          set_alarm(w, client, action.slot, kSleep, action.time, w.phase_of(client, action.slot));
      return;
    case Kind::Waits: return line::on_wait(w, client);
    case Kind::DependsOn: return line::depend_on(w, client, action.slot);
    case Kind::AlsoUntilTimer: return await_timer(w, process, action);
    case Kind::AlsoUntilExpiry: return await_expiry(w, client, action);
    case Kind::Await: return await(w, client, action);
    case Kind::StopWaiting: end_wait(w, process, action.slot); return withdraw_cues(w, process, action.slot);
    case Kind::OpenSubscription: open(w, client, action.slot, Task::Kind::Subscription); return;
    case Kind::Spawn: open_task(w, client, action, Task::Kind::Once); return;
    case Kind::Repeat: return repeat(w, client, action);
    case Kind::Rest: return rest(w, w.task(process, action.slot), action.slot);
    case Kind::Close: return close(w, process, action.slot);
    case Kind::StartTimer: return start_timer(w, client, action);
    case Kind::ReadTimer:
    case Kind::ReadClock:
    case Kind::ReadWallClock: return take_reading(w, client, action);
    case Kind::Lost: return workload::on_lost(w, client);
    case Kind::GiveUp: return line::leave(w, client);
    case Kind::Disconnect: return network::disconnect(w, process, action.slot);
    case Kind::Return: return workload::on_return(w, client, action);
  }
}

/// An echo is good only for a sleep that begins at the very time of the reply.
void resume(World& w, const PendingInput& cue) {
  run(w, cue.client, {.kind = Input::Kind::Resume, .slot = cue.slot, .detail = index(cue.value)});
  Task& task = w.task(w.process_of(cue.client), cue.slot);
  if (task.echo_state == Task::Echo::Awaited || (task.echo == kNo<EventId> && task.echo_state != Task::Echo::Past))
    return;
  const auto is_its_reading = [&](const PendingInput& next) {
    return next.kind == PendingInput::Kind::Reading && next.slot == cue.slot && next.client == cue.client;
  };
  if (std::ranges::none_of(w.state.inbox, is_its_reading)) drop_echo(w, task);
}

void tick(World& w, const PendingInput& cue) {
  if (!w.task(w.process_of(cue.client), cue.slot).is_heartbeat)
    return run(w, cue.client, {.kind = Input::Kind::Tick, .slot = cue.slot});
  heartbeats::send(w, cue);
}

void take_reply(World& w, const PendingInput& cue) {
  w.tell([&] {
    return TraceEvent{
        .kind = TraceEvent::Kind::Answered, .client = cue.client, .slot = cue.slot, .value = cue.value};
  });
  Task& task = w.task(w.process_of(cue.client), cue.slot);
  if (!task.is_heartbeat) return resume(w, cue);
  if (heartbeats::take_reply(w, cue)) rest(w, task, cue.slot);
}

void handle(World& w, const PendingInput& cue) {
  using Kind = PendingInput::Kind;
  if (cue.kind == Kind::Retry || cue.kind == Kind::Wake)
    w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Roused, .client = cue.client, .slot = cue.slot}; });
  switch (cue.kind) {
    case Kind::Start: return workload::start_round(w, cue.client);
    case Kind::Retry:
    case Kind::Acquire: return workload::run_acquire(w, cue.client);
    case Kind::Release: return workload::run_release(w, cue.client);
    case Kind::WorkEnd: return workload::end_work(w, cue.client);
    case Kind::Tick: return tick(w, cue);
    case Kind::Reply: return take_reply(w, cue);
    case Kind::Silence: return heartbeats::give_up(w, cue);
    case Kind::Wake:
    case Kind::Reading: return resume(w, cue);
    case Kind::Message:
      w.tell([&] {
        return TraceEvent{
            .kind = TraceEvent::Kind::Heard, .client = cue.client, .slot = cue.slot, .value = cue.value};
      });
      return run(w, cue.client, {.kind = Input::Kind::Message, .slot = cue.slot, .detail = index(cue.value)});
  }
}

void end(World& w, ProcessId process) {
  w.state.processes[process].history = kNo<HistoryId>;
  if (w.shortcuts.runs_directly) w.executors[process].reset();
}

bool pauses(World& w, const PendingInput& cue) {
  return w.state.progress.strikes_left[index(FaultKind::Pause)] != 0 && faults::pauses_before(w, cue);
}

}  // namespace

void offer(World& w, const PendingInput& cue) {
  const ProcessId process = w.process_of(cue.client);
  Process& me = w.state.processes[process];
  if (me.is_paused || pauses(w, cue)) {
    w.state.inbox.push_back(cue);
    ++me.cues;
    return;
  }
  handle(w, cue);
  if (me.cues != 0) drain(w, process);
}

void follow_with(World& w, const PendingInput& cue) {
  w.state.inbox.insert(w.state.inbox.begin(), cue);
  ++w.state.processes[w.process_of(cue.client)].cues;
}

void withdraw_cues(World& w, ProcessId process, Slot slot) {
  uint16_t& cues = w.state.processes[process].cues;
  if (cues == 0) return;
  cues -= static_cast<uint16_t>(std::erase_if(w.state.inbox, [&](const PendingInput& cue) {
    return cue.slot == slot && w.process_of(cue.client) == process;
  }));
}

void run(World& w, ClientId client, Input input) {
  const ProcessId process = w.process_of(client);
  if (w.shortcuts.runs_directly) {
    if (!w.executors[process])
      w.executors[process] = std::make_shared<Executor>(w.setup, w.symbols, process, w.reactions.host(process));
    // The last of its actions may end the process.
    const std::shared_ptr<Executor> executor = w.executors[process];
    for (const Action& action : executor->react(input)) apply(w, process, action);
    return;
  }
  HistoryId& history = w.state.processes[process].history;
  const Reaction& reaction = w.reactions.to(process, history, input);
  history = reaction.next;
  w.tally.params_read |= reaction.params_read;
  for (const Action& action : reaction.actions) apply(w, process, action);
}

void set_echo(World& w, const Event& request, EventId deadline, const ChoiceId& origin) {
  const ProcessId process = w.process_of(request.client);
  Task& task = w.task(process, request.slot);
  if (task.is_fan_out || w.state.processes[process].is_paused || w.fault(FaultKind::ClockDrift).is_on()) return;
  task.echo =
      w.place({.kind = Event::Kind::Alarm, .slot = request.slot, .client = request.client, .detail = kEcho});
  w.scheduler.add_after(task.echo, deadline, w.setup.network.latency, origin.about(ChoiceKind::Block));
}

void drop_echoes(World& w, ProcessId process) {
  for (const Slot slot : w.slots()) {
    if (w.task(process, slot).echo_state != Task::Echo::Awaited) drop_echo(w, w.task(process, slot));
  }
}

void on_alarm(World& w, const Event& alarm) {
  const ProcessId process = w.process_of(alarm.client);
  Task& task = w.task(process, alarm.slot);
  (alarm.detail == kSleep ? task.sleep : alarm.detail == kEcho ? task.echo : task.beat) = kNo<EventId>;
  if (alarm.detail == kSleep && task.is_heartbeat) {
    return offer(w, {.kind = PendingInput::Kind::Silence, .slot = alarm.slot, .client = alarm.client});
  }
  if (alarm.detail == kEcho && task.echo_state != Task::Echo::Awaited) {
    task.echo_state = Task::Echo::Past;
    return;
  }
  if (const Slot waiter = alarm.detail == kBeat ? task.waiter : alarm.slot; waiter != kNo<Slot>) {
    task.is_due |= task.kind == Task::Kind::Timer;
    end_wait(w, process, waiter);
    return offer(w, {.kind = PendingInput::Kind::Wake, .slot = waiter, .client = w.task(process, waiter).client});
  }
  if (task.kind == Task::Kind::FixedRate) set_beat(w, task, alarm.slot);
  if (std::exchange(task.is_resting, false)) {
    return offer(w, {.kind = PendingInput::Kind::Tick, .slot = alarm.slot, .client = alarm.client});
  }
  task.is_due = true;
}

void drain(World& w, ProcessId process) {
  Process& me = w.state.processes[process];
  std::vector<PendingInput>& inbox = w.state.inbox;
  while (me.cues != 0 && !me.is_paused) {
    const auto first =
        std::ranges::find_if(inbox, [&](const PendingInput& cue) { return w.process_of(cue.client) == process; });
    const PendingInput cue = *first;
    if (pauses(w, cue)) return;
    inbox.erase(first);
    --me.cues;
    handle(w, cue);
  }
}

void forget_if_done(World& w, ProcessId process) {
  for (const Slot slot : w.slots()) {
    const Task& task = w.task(process, slot);
    if (task.kind != Task::Kind::Free &&
        (task.kind != Task::Kind::Thread || !w.state.contenders[task.client].is_gone())) {
      return;
    }
  }
  end(w, process);
}

void kill(World& w, ProcessId process) {
  for (const Slot slot : w.slots()) close(w, process, slot);
  end(w, process);
}

}  // namespace locklab::processes
