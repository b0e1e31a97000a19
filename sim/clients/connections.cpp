#include "sim/clients/calls.hpp"

namespace locklab {

void Calls::on_give_up(const Event& event) {
  const ProcessId process = kernel.process_of(event.client);
  const bool is_timeout = event.kind == Event::Kind::Timeout;
  Task& task = tasks_.of(event);
  (is_timeout ? task.call.timeout : task.call.interrupt) = kNo<EventId>;
  if (!is_timeout) faults_.count(id_at<FaultKind>(event.detail));
  stop_waiting(process, event.slot, true);
  task.reset_at = 0;
  // The next call has a new connection, and may overtake, unless the client keeps its calls in order.
  if (!cluster_->server_faults.failure_model().resumes_sessions && !config.is_format_1)
    abandon_timed_out(process, event.slot);
  cluster_->replication.disown_writes(process, event.slot);
  kernel.emit({.kind = TraceEvent::Kind::GaveUpCall, .client = event.client, .slot = event.slot});
  for (; task.call.awaited > 0; --task.call.awaited)
    collect(task.call, is_timeout ? replies_.timeout : replies_.interrupted);
  answer(task, event.slot);
}

// Replies on their way are dropped; requests on their way go on, timed out. If the connection `closes`, a request
// that a silent node has not taken goes with it.
void Calls::stop_waiting(ProcessId process, Slot slot, bool closes) {
  backend_->withdraw(process, slot);
  for (const EventId id : ids(kernel.events())) {
    Event event = kernel.events()[id];
    if ((event.kind != Event::Kind::Request && event.kind != Event::Kind::Reply) ||
        !kernel.is_of(event, process, slot))
      continue;
    if (closes && (has_delays_ || cluster_->replication.tracks_wait()))
      kernel.amend(id, event = event.with(Event::kClosed));
    if (!event.is_awaited()) continue;
    if (event.kind == Event::Kind::Reply) {
      kernel.drop(id);
    } else if (closes && event.has(Event::kAwaitsNode)) {
      withdraw(id);
      emit(TraceEvent::Kind::RequestLost, event);
    } else {
      event.status = RequestStatus::TimedOut;
      kernel.amend(id, event.with(Event::kLosesReply, false));
      ++tasks_.at(process, slot).timed_out;
    }
  }
}

void Calls::withdraw(EventId request) {
  const Event event = kernel.events()[request];
  kernel.drop(request);
  kernel.links.leave(event);
  if (event.status == RequestStatus::TimedOut) --tasks_.of(event).timed_out;
}

// What the slot sends next has links of its own, so its old requests move, in order, behind those of earlier tasks.
void Calls::abandon_timed_out(ProcessId process, Slot slot) {
  uint16_t& timed_out = tasks_.at(process, slot).timed_out;
  for (uint16_t place = 0; timed_out != 0; ++place) {
    for (const EventId id : ids(kernel.events())) {
      Event event = kernel.events()[id];
      if (event.kind != Event::Kind::Request || event.status != RequestStatus::TimedOut || event.place != place ||
          !kernel.is_of(event, process, slot))
        continue;
      event.status = RequestStatus::TaskGone;
      event.place = kernel.links.count(event);
      kernel.amend(id, event);
      --timed_out;
    }
  }
}

void Calls::hang_up(ProcessId process, Slot slot, bool closes) {
  Task& task = tasks_.at(process, slot);
  if (task.call.awaited != 0 || task.timed_out != 0) stop_waiting(process, slot, closes);
  if (task.call.awaited != 0) end_call(task.call);
  abandon_timed_out(process, slot);
}

void Calls::post_one_way(const Event& message, Duration after) {
  const Range latency = config.network.latency;
  kernel.post(message, {after + latency.low, after + latency.high},
              kernel.label(ChoiceKind::Push, message.client, kNo<Phase>, ++kernel.counters(message.client).pushes));
}

void Calls::disconnect(ProcessId process, Slot slot) {
  Task& task = tasks_.at(process, slot);
  task.reset_at = 0;
  if (task.is_heartbeat || task.own_command == kNo<CommandId>) return;
  const CommandId command = std::exchange(task.own_command, kNo<CommandId>);
  for (const NodeId node : Ids<NodeId>(config.servers.nodes))
    post_one_way({.kind = Event::Kind::Disconnect,
                  .node = node,
                  .slot = slot,
                  .client = task.client,
                  .detail = index(command)});
}

void Calls::on_disconnect(Event event, ChoiceId origin) {
  constexpr Duration kResendInFormat1 = 1s;
  if (kernel.links.loses_at_once(event)) return post_one_way(event, kResendInFormat1);
  if (kernel.links.arrive(event, origin) == Links::Arrival::IsHeld) return;
  close_on_server(event);
}

void Calls::close_on_server(const Event& event) {
  const StoreId store = cluster_->stores.route(kernel.process_of(event.client), event.node);
  if (store == kNo<StoreId>) return;
  TraceEvent closed = about(event, TraceEvent::Kind::Disconnected, store);
  closed.amount = cluster_->commands.run_own(store, event.command()) ? 1 : 0;
  kernel.emit(closed);
}

void Calls::reset(ProcessId process, Slot slot, NodeId node) {
  invariant(can_reset_connections(config), "a fault that resets a connection says so in its FaultSpec");
  Task& task = tasks_.at(process, slot);
  if (task.kind == Task::Kind::Subscription) {
    unsubscribe(process, slot);
    task.pushes = 0;
    return;
  }
  const EventId reply = kernel.find_if([&](const Event& event) {
    return event.kind == Event::Kind::Reply && event.node == node && kernel.is_of(event, process, slot);
  });
  if (reply == kNo<EventId>) {
    task.reset_at |= just(node);
    cluster_->backend.fail(task.client, slot, node);
  } else if (!task.call.ignores_reply) {
    Event error = kernel.events()[reply];
    error.detail = index(replies_.reset);
    kernel.amend(reply, error);
  }
  cluster_->replication.disown_writes(process, slot);
  kernel.emit({.kind = TraceEvent::Kind::GaveUpCall, .client = task.client, .slot = slot});
  if (!task.is_heartbeat && task.own_command != kNo<CommandId>)
    close_on_server({.kind = Event::Kind::Disconnect,
                     .node = node,
                     .slot = slot,
                     .client = task.client,
                     .detail = index(task.own_command)});
}

void Calls::push(const Listener& listener, ValueId message) {
  const Event push{.kind = Event::Kind::Push,
                   .node = cluster_->stores.node_of(listener.store),
                   .slot = listener.slot,
                   .place = tasks_.of(listener).pushes++,
                   .client = listener.client,
                   .detail = index(message)};
  if (push.place == UINT16_MAX) throw Inconclusive("too many messages are on their way to one subscriber");
  emit(TraceEvent::Kind::Pushed, push);
  post_one_way(push);
}

void Calls::on_push(Event push, ChoiceId origin) {
  const Links::Arrival arrival = kernel.links.arrive(push, origin);
  if (arrival == Links::Arrival::IsHeld) return emit(TraceEvent::Kind::PushDelayed, push);
  if (--tasks_.of(push).pushes != 0) kernel.links.leave(push);
  if (arrival == Links::Arrival::IsLost) return emit(TraceEvent::Kind::PushLost, push);
  kernel.inbox.offer(
      {.kind = PendingInput::Kind::Message, .slot = push.slot, .client = push.client, .value = push.value()});
}

void Calls::unsubscribe(ProcessId process, Slot slot) {
  const Task& subscription = tasks_.at(process, slot);
  kernel.emit({.kind = TraceEvent::Kind::Unsubscribed, .client = subscription.client, .slot = slot});
  cluster_->channels.unsubscribe_if(
      [&](const Listener& listener) { return kernel.is_of(listener, process, slot); });
  if (subscription.pushes != 0)
    kernel.drop_if(
        [&](const Event& event) { return event.kind == Event::Kind::Push && kernel.is_of(event, process, slot); });
}

}  // namespace locklab
