#include "sim/world/parts.hpp"

namespace locklab::heartbeats {
namespace {

/// The task is an ordinary one from here on, and runs what the lock does when its session has gone.
void end_session(World& w, const PendingInput& cue) {
  Task& task = w.task(w.process_of(cue.client), cue.slot);
  w.cancel(task.sleep);
  processes::withdraw_cues(w, w.process_of(cue.client), cue.slot);
  task.is_heartbeat = task.is_resting = false;
  task.own_command = kNo<CommandId>;
  processes::run(w, cue.client, {.kind = Input::Kind::Tick, .slot = cue.slot});
}

/// A timer that cannot fire would cost a proof a dimension for each client.
bool may_give_up(const World& w, const Task& task) {
  if (!w.patience) return false;
  const Duration round_trip = 2 * w.setup.network.latency.high;
  const Fault& pause = w.fault(FaultKind::Pause);
  const Duration silence =
      Duration(task.period_ms) + w.setup.protocol.heartbeat_lateness + round_trip + pause.count * pause.max;
  return w.has_call_faults || w.has_delays || w.fault(FaultKind::ClockDrift).is_on() ||
         silence >= w.patience->low || round_trip >= w.setup.network.timeout;
}

}  // namespace

void note_contact(World& w, Task& task, Slot slot) {
  if (!may_give_up(w, task)) return;
  w.cancel(task.sleep);
  processes::withdraw_cues(w, w.process_of(task.client), slot);
  task.sleep = w.post({.kind = Event::Kind::Alarm, .slot = slot, .client = task.client},
                      clocks::real(w, w.process_of(task.client), *w.patience),
                      w.label(ChoiceKind::Patience, task.client, Phase::Task, ++w.counters[task.client].patiences));
}

void send(World& w, const PendingInput& tick) {
  const CommandId command = w.task(w.process_of(tick.client), tick.slot).own_command;
  network::call(w, tick.client,
                {.kind = Action::Kind::Call, .slot = tick.slot, .node = NodeId{}, .command = command});
}

bool take_reply(World& w, const PendingInput& reply) {
  if (reply.value == w.replies.no) {
    end_session(w, reply);
    return false;
  }
  if (!w.symbols.values[reply.value].failed()) {
    note_contact(w, w.task(w.process_of(reply.client), reply.slot), reply.slot);
  }
  return true;
}

void give_up(World& w, const PendingInput& silence) {
  const ProcessId process = w.process_of(silence.client);
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::GaveUpSession, .client = silence.client, .slot = silence.slot};
  });
  network::hang_up(w, process, silence.slot);
  w.cancel(w.task(process, silence.slot).beat);
  end_session(w, silence);
}

}  // namespace locklab::heartbeats
