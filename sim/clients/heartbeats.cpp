#include "sim/clients/tasks.hpp"

namespace locklab {

// The client has heard from its session, or has just begun it. A timer that cannot fire would cost a proof a
// dimension for each client.
void Tasks::note_contact(Task& task, Slot slot) {
  if (!patience_) return;
  const Duration round_trip = 2 * config.network.latency.high;
  const Duration usual_silence = Duration(task.period_ms) + protocol_.heartbeat_lateness + round_trip;
  if (longest_silence_ && usual_silence + *longest_silence_ < patience_->low && round_trip < config.network.timeout)
    return;
  kernel.cancel(task.sleep);
  kernel.inbox.withdraw(kernel.process_of(task.client), slot);
  task.sleep = kernel.post(
      {.kind = Event::Kind::Alarm, .slot = slot, .client = task.client, .detail = Task::kSleep},
      kernel.real(task.client, *patience_),
      kernel.label(ChoiceKind::Patience, task.client, Phase::Task, ++kernel.counters(task.client).patiences));
}

void Tasks::take_heartbeat(const PendingInput& reply) {
  if (reply.value == calls_.replies().no) return end_session(reply);
  if (reply.value == calls_.replies().reset) return reconnect(table_.of(reply), reply.slot);
  if (!symbols.values[reply.value].failed()) note_contact(table_.of(reply), reply.slot);
  rest(table_.of(reply), reply.slot);
}

// The client does not wait for its next beat. ZooKeeper's, the slower, sleeps for up to 2 s before it connects
// again.
void Tasks::reconnect(Task& task, Slot slot) {
  kernel.cancel(task.beat);
  task.is_due = false;
  task.is_resting = true;
  task.beat = set_alarm(task.client, slot, Task::kBeat, {0s, 2s}, Phase::Task);
}

void Tasks::give_up_session(const PendingInput& silence) {
  kernel.emit({.kind = TraceEvent::Kind::GaveUpSession, .client = silence.client, .slot = silence.slot});
  calls_.hang_up(kernel.process_of(silence.client), silence.slot);
  kernel.cancel(table_.of(silence).beat);
  end_session(silence);
}

// The task is an ordinary one from here on, and runs what the lock does when its session has gone.
void Tasks::end_session(const PendingInput& input) {
  Task& task = table_.of(input);
  kernel.cancel(task.sleep);
  kernel.inbox.withdraw(kernel.process_of(input.client), input.slot);
  task.is_heartbeat = task.is_resting = false;
  task.own_command = kNo<CommandId>;
  run(input.client, {.kind = Input::Kind::Tick, .slot = input.slot});
}

}  // namespace locklab
