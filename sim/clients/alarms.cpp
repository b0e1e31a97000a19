#include "sim/clients/tasks.hpp"

namespace locklab {

EventId Tasks::set_alarm(ClientId client, Slot slot, Task::Alarm which, Range nominal, Phase phase) {
  return kernel.post({.kind = Event::Kind::Alarm, .slot = slot, .client = client, .detail = which},
                     kernel.real(client, nominal),
                     kernel.label(ChoiceKind::Sleep, client, phase, ++kernel.counters(client).waits[phase]));
}

void Tasks::on_alarm(const Event& alarm) {
  const ProcessId process = kernel.process_of(alarm.client);
  Task& task = table_.of(alarm);
  (alarm.detail == Task::kSleep  ? task.sleep
   : alarm.detail == Task::kBeat ? task.beat
                                 : task.ttl_wakeup) = kNo<EventId>;
  if (alarm.detail == Task::kSleep && task.is_heartbeat)
    return kernel.inbox.offer({.kind = PendingInput::Kind::Silence, .slot = alarm.slot, .client = alarm.client});
  if (alarm.detail == Task::kTtlWakeup && task.ttl_wakeup_state != Task::TtlWakeup::Awaited) {
    task.ttl_wakeup_state = Task::TtlWakeup::Past;
    return;
  }
  if (const Slot waiter = alarm.detail == Task::kBeat ? task.waiter : alarm.slot; waiter != kNo<Slot>) {
    task.is_due |= task.kind == Task::Kind::Timer;
    end_wait(process, waiter);
    return kernel.inbox.offer(
        {.kind = PendingInput::Kind::Wake, .slot = waiter, .client = table_.at(process, waiter).client});
  }
  if (task.kind == Task::Kind::FixedRate) set_beat(task, alarm.slot);
  if (std::exchange(task.is_resting, false))
    return kernel.inbox.offer({.kind = PendingInput::Kind::Tick, .slot = alarm.slot, .client = alarm.client});
  task.is_due = true;
}

void Tasks::start_timer(ClientId client, const Action& action) {
  Task& timer = table_.open(client, action.timer, Task::Kind::Timer);
  timer.is_due = action.time.high == 0ms;
  if (!timer.is_due)
    timer.beat = set_alarm(client, action.timer, Task::kBeat, action.time, workload_.phase_of(client, action.slot));
}

Task& Tasks::timer_of(ClientId client, const Action& action) {
  invariant(table_.has(action.timer) && table_.of(client, action.timer).kind == Task::Kind::Timer,
            "a timer that the code can reach is running");
  return table_.of(client, action.timer);
}

void Tasks::await_timer(ClientId client, const Action& action) {
  Slot& waiter = timer_of(client, action).waiter;
  if (waiter != kNo<Slot> && waiter != action.slot)
    throw BadInput(protocol_.place(action.line) + ": another task waits on this timer already");
  waiter = action.slot;
  table_.of(client, action.slot).awaits_timers = true;
}

void Tasks::await_expiry(ClientId client, const Action& action) {
  Task& task = table_.of(client, action.slot);
  if (task.ttl_wakeup_state == Task::TtlWakeup::Past) return;
  if (task.ttl_wakeup == kNo<EventId>)
    task.ttl_wakeup =
        set_alarm(client, action.slot, Task::kTtlWakeup, action.time, workload_.phase_of(client, action.slot));
  task.ttl_wakeup_state = Task::TtlWakeup::Awaited;
}

// Wakes the task at once if something that it waits for has come already.
void Tasks::await(ClientId client, const Action& action) {
  const Task& task = table_.of(client, action.slot);
  bool has_come = action.awaits_expiry && task.ttl_wakeup_state == Task::TtlWakeup::Past;
  for (const Slot other : Ids<Slot>(task.awaits_timers ? table_.slots().size() : 0))
    has_come |= table_.of(client, other).waiter == action.slot && table_.of(client, other).is_due;
  if (!has_come) return;
  end_wait(kernel.process_of(client), action.slot);
  kernel.inbox.follow_with({.kind = PendingInput::Kind::Wake, .slot = action.slot, .client = client});
}

// Takes away all the ways in which the task's wait could have ended.
void Tasks::end_wait(ProcessId process, Slot slot) {
  Task& task = table_.at(process, slot);
  kernel.cancel(task.sleep);
  drop_ttl_wakeup(task);
  if (!std::exchange(task.awaits_timers, false)) return;
  for (const Slot other : table_.slots()) {
    if (table_.at(process, other).waiter == slot) table_.at(process, other).waiter = kNo<Slot>;
  }
}

void Tasks::drop_ttl_wakeup(Task& task) {
  kernel.cancel(task.ttl_wakeup);
  task.ttl_wakeup_state = Task::TtlWakeup::Unheeded;
}

void Tasks::repeat(ClientId client, const Action& action) {
  Task& task = open_task(client, action, action.fixed_rate ? Task::Kind::FixedRate : Task::Kind::Repeating);
  task.period_ms = static_cast<uint32_t>(action.time.low.count());
  task.is_resting = true;
  task.is_heartbeat = action.command != kNo<CommandId>;
  task.own_command = action.command;
  set_beat(task, action.slot);
  if (task.is_heartbeat) note_contact(task, action.slot);
}

void Tasks::set_beat(Task& task, Slot slot) {
  const Duration period(task.period_ms);
  const Duration lateness = task.is_heartbeat ? protocol_.heartbeat_lateness : 0ms;
  task.beat = set_alarm(task.client, slot, Task::kBeat, {period, period + lateness}, Phase::Task);
}

void Tasks::rest(Task& task, Slot slot) {
  if (std::exchange(task.is_due, false))
    return kernel.inbox.follow_with({.kind = PendingInput::Kind::Tick, .slot = slot, .client = task.client});
  task.is_resting = true;
  if (task.kind == Task::Kind::Repeating) set_beat(task, slot);
}

}  // namespace locklab
