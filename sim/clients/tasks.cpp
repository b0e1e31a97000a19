#include "sim/clients/tasks.hpp"

namespace locklab {

Tasks::Tasks(const Environment& environment, const Setup& setup, Workload& workload, TaskTable& table, Calls& calls,
             Cluster& cluster, ClientProcesses& processes)
    : Environment(environment),
      protocol_(setup.protocol),
      workload_(workload),
      table_(table),
      calls_(calls),
      cluster_(cluster),
      processes_(processes),
      patience_(protocol_.patience == nullptr || setup.is_format_1 ? std::nullopt
                                                                   : std::optional(protocol_.patience(setup))) {
  using Kind = PendingInput::Kind;
  kernel.on(Event::Kind::Alarm, [this](const Kernel::Fired& fired) { on_alarm(fired.event); });
  kernel.inbox.on(Kind::Reply, [this](const PendingInput& input) { take_reply(input); });
  kernel.inbox.on(Kind::Reading, [this](const PendingInput& input) { resume(input); });
  kernel.inbox.on(Kind::Silence, [this](const PendingInput& input) { give_up_session(input); });
  kernel.inbox.on(Kind::Wake, [this](const PendingInput& input) {
    kernel.emit({.kind = TraceEvent::Kind::SleepEnded, .client = input.client, .slot = input.slot});
    resume(input);
  });
  kernel.inbox.on(Kind::Message, [this](const PendingInput& input) {
    kernel.emit(
        {.kind = TraceEvent::Kind::Heard, .client = input.client, .slot = input.slot, .value = input.value});
    run(input.client, {.kind = Input::Kind::Message, .slot = input.slot, .detail = index(input.value)});
  });
  kernel.inbox.on(Kind::Tick, [this](const PendingInput& input) {
    const Task& task = table_.of(input);
    if (!task.is_heartbeat) return run(input.client, {.kind = Input::Kind::Tick, .slot = input.slot});
    calls_.call(input.client,
                {.kind = Action::Kind::Call, .slot = input.slot, .node = NodeId{}, .command = task.own_command});
  });
}

void Tasks::perform(const Operation& operation) {
  const ClientId client = operation.client;
  if (client == config.recovery_client())
    return run(client, {.kind = Input::Kind::Recover, .detail = index(operation.lock)});
  const Input::Kind kind = operation.kind == Operation::Kind::Acquire   ? Input::Kind::Acquire
                           : operation.kind == Operation::Kind::Release ? Input::Kind::Release
                                                                        : Input::Kind::Confirm;
  run(client, {kind, operation.depth, kernel.slot_of(client), operation.round});
}

void Tasks::run(ClientId client, Input input) {
  const ProcessId process = kernel.process_of(client);
  for (const Action& action : processes_.react(process, input))
    apply(id_at<ClientId>(index(kernel.first_client(process)) + action.thread), action);
}

inline void Tasks::apply(ClientId client, const Action& action) {
  using Kind = Action::Kind;
  const ProcessId process = kernel.process_of(client);
  switch (action.kind) {
    case Kind::Call: return calls_.call(client, action);
    case Kind::Sleep:
      table_.at(process, action.slot).sleep =
          set_alarm(client, action.slot, Task::kSleep, action.time, workload_.phase_of(client, action.slot));
      return;
    case Kind::Waits: return workload_.on_wait(client);
    case Kind::DependsOn: return depend_on(client, action.slot);
    case Kind::AlsoUntilTimer: return await_timer(client, action);
    case Kind::AlsoUntilExpiry: return await_expiry(client, action);
    case Kind::Await: return await(client, action);
    case Kind::StopWaiting: end_wait(process, action.slot); return kernel.inbox.withdraw(process, action.slot);
    case Kind::OpenSubscription: table_.open(client, action.slot, Task::Kind::Subscription); return;
    case Kind::Spawn: open_task(client, action, Task::Kind::Once); return;
    case Kind::Repeat: return repeat(client, action);
    case Kind::Rest: return rest(table_.at(process, action.slot), action.slot);
    case Kind::Close: return close(process, action.slot);
    case Kind::StartTimer: return start_timer(client, action);
    case Kind::ReadTimer:
    case Kind::ReadClock:
    case Kind::ReadWallClock: return take_reading(client, action);
    case Kind::Lost: return workload_.on_lost(client);
    case Kind::GiveUp: return kernel.emit({.kind = TraceEvent::Kind::StoppedWaiting, .client = client});
    case Kind::Disconnect: return calls_.disconnect(process, action.slot);
    case Kind::Return: return workload_.on_return(client, action.held, action.fencing_token);
  }
}

Task& Tasks::open_task(ClientId client, const Action& action, Task::Kind kind) {
  kernel.emit({.kind = TraceEvent::Kind::TaskBegan, .client = client, .slot = action.slot, .value = action.name});
  return table_.open(client, action.slot, kind);
}

void Tasks::close(ProcessId process, Slot slot) {
  calls_.hang_up(process, slot);
  calls_.disconnect(process, slot);
  cluster_.replication.disown_writes(process, slot);
  kernel.inbox.withdraw(process, slot);
  end_wait(process, slot);
  Task& task = table_.at(process, slot);
  if (task.kind == Task::Kind::Subscription) calls_.unsubscribe(process, slot);
  kernel.cancel(task.beat);
  task = {};
}

void Tasks::depend_on(ClientId client, Slot slot) {
  table_.of(client, kernel.slot_of(client)).depends_on = slot;
  const auto is_its_own = [&](const Blocked& blocked) {
    return blocked.request.client == client && blocked.request.slot == slot && blocked.request.is_awaited() &&
           !blocked.awaits_replicas;
  };
  if (std::ranges::any_of(cluster_.backend.blocked(), is_its_own)) workload_.on_wait(client);
}

void Tasks::take_reading(ClientId client, const Action& action) {
  ValueId reading{};
  if (action.kind == Action::Kind::ReadTimer) {
    const bool has_expired = timer_of(client, action).is_due;
    reading = has_expired ? calls_.replies().yes : calls_.replies().no;
    kernel.emit({.kind = TraceEvent::Kind::TimerRead, .client = client, .amount = has_expired ? 1 : 0});
  } else {
    try {
      const bool is_wall = action.kind == Action::Kind::ReadWallClock;
      Clock& clock = kernel.clock_of(client);
      const Duration time = is_wall ? clock.wall(kernel.scheduler()) : clock.monotonic(kernel.scheduler());
      stats.occurred.add({Occurrence::KnownTime, Occurrence::ReadingOfTime});
      if (is_wall) kernel.emit({.kind = TraceEvent::Kind::ClockRead, .client = client, .amount = time.count()});
      reading = symbols.values.id_of(Value::integer(time.count()));
    } catch (const Inconclusive& cause) {
      throw Inconclusive(protocol_.place(action.line) + ": " + cause.what());
    }
  }
  // As an input, because the process may pause before it acts on what it has read.
  kernel.inbox.follow_with(
      {.kind = PendingInput::Kind::Reading, .slot = action.slot, .client = client, .value = reading});
}

void Tasks::take_reply(const PendingInput& reply) {
  kernel.emit(
      {.kind = TraceEvent::Kind::Answered, .client = reply.client, .slot = reply.slot, .value = reply.value});
  table_.of(reply).is_heartbeat ? take_heartbeat(reply) : resume(reply);
}

// A TTL wake-up is good only for a sleep that begins at the very time of the reply.
void Tasks::resume(const PendingInput& input) {
  run(input.client, {.kind = Input::Kind::Resume, .slot = input.slot, .detail = index(input.value)});
  Task& task = table_.of(input);
  if (task.ttl_wakeup_state == Task::TtlWakeup::Awaited ||
      (task.ttl_wakeup == kNo<EventId> && task.ttl_wakeup_state != Task::TtlWakeup::Past))
    return;
  const auto is_its_reading = [&](const PendingInput& next) {
    return next.kind == PendingInput::Kind::Reading && next.slot == input.slot && next.client == input.client;
  };
  if (std::ranges::none_of(kernel.inbox.inputs(), is_its_reading)) drop_ttl_wakeup(task);
}

// A pause comes between a reply and a sleep for the time that it told.
void Tasks::on_pause(ProcessId process) {
  for (const Slot slot : table_.slots()) {
    if (table_.at(process, slot).ttl_wakeup_state != Task::TtlWakeup::Awaited)
      drop_ttl_wakeup(table_.at(process, slot));
  }
}

bool Tasks::is_active(ClientId client) const {
  const Task& task = table_.of(client, kernel.slot_of(client));
  return task.call.awaited != 0 || task.sleep != kNo<EventId>;
}

// A process in which nothing more can run is ended, so that its history no longer tells states apart.
void Tasks::on_gone(ClientId client) {
  const ProcessId process = kernel.process_of(client);
  for (const Slot slot : table_.slots()) {
    const Task& task = table_.at(process, slot);
    if (task.kind != Task::Kind::Free &&
        (task.kind != Task::Kind::Thread || !workload_.contender(task.client).is_gone()))
      return;
  }
  end(process);
}

void Tasks::kill(ProcessId process) {
  for (const Slot slot : table_.slots()) close(process, slot);
  end(process);
}

// A thread has a connection from its first round until its last, and after that if it has left something on it.
// So has a task that has ended, while a request of its own is on its way.
std::vector<Slot> Tasks::connections(ProcessId process, NodeId node) {
  std::vector<Slot> open;
  for (const Slot slot : table_.slots()) {
    const Task& task = table_.at(process, slot);
    const auto is_its_listener = [&](const Listener& listener) {
      return listener.client == task.client && listener.slot == slot &&
             cluster_.stores.node_of(listener.store) == node;
    };
    bool is_open = task.makes_calls() && (task.reset_at & just(node)) == 0;
    if (task.kind == Task::Kind::Thread)
      is_open &= workload_.contender(task.client).round != 0 || task.own_command != kNo<CommandId>;
    if (task.kind == Task::Kind::Subscription)
      is_open = !cluster_.server_faults.failure_model().resumes_sessions &&
                std::ranges::any_of(cluster_.channels.listeners(), is_its_listener);
    const auto is_its_request = [&](const Event& event) {
      return event.kind == Event::Kind::Request && event.node == node && kernel.is_of(event, process, slot);
    };
    if (is_open || kernel.find_if(is_its_request) != kNo<EventId>) open.push_back(slot);
  }
  return open;
}

void Tasks::end(ProcessId process) {
  kernel.inbox.end(process);
  processes_.end(process);
}

}  // namespace locklab
