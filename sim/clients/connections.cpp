#include "sim/clients/calls.hpp"

namespace locklab {

CallOrder Calls::call_order() const {
  return config.is_format_1 ? CallOrder::Kept : cluster_->server_faults.failure_model().call_order;
}

// One choice holds for the whole run, since it comes of how the clients are set up.
bool Calls::overtakes_after_timeout() {
  if (call_order() != CallOrder::Either) return call_order() == CallOrder::Overtakes;
  if (chosen_order_ == CallOrder::Either)
    chosen_order_ =
        kernel.choose(2, {.kind = ChoiceKind::Variant, .item = 1}) == 0 ? CallOrder::Kept : CallOrder::Overtakes;
  return chosen_order_ == CallOrder::Overtakes;
}

void Calls::on_give_up(const Event& event) {
  const ProcessId process = kernel.process_of(event.client);
  const bool is_timeout = event.kind == Event::Kind::Timeout;
  Task& task = tasks_.of(event);
  (is_timeout ? task.call.timeout : task.call.interrupt) = kNo<EventId>;
  if (!is_timeout) faults_.count(id_at<FaultKind>(event.detail));
  stop_waiting(process, event.slot, true);
  task.reset_at = 0;
  if (task.timed_out != 0 && overtakes_after_timeout()) abandon_timed_out(process, event.slot);
  cluster_->replication.disown_writes(process, event.slot);
  kernel.emit({.kind = TraceEvent::Kind::GaveUpCall, .client = event.client, .slot = event.slot});
  for (; task.call.awaited > 0; --task.call.awaited)
    collect(task.call, is_timeout ? replies_.timeout : replies_.interrupted);
  answer(task, event.slot);
}

// Replies on their way are dropped; requests on their way go on, timed out. If the connection `closes`, a request
// that a silent node has not taken goes with it.
void Calls::stop_waiting(ProcessId process, Slot slot, bool closes) {
  backend_->withdraw(process, slot, closes);
  for (const EventId id : ids(kernel.events())) {
    Event event = kernel.events()[id];
    if ((event.kind != Event::Kind::Request && event.kind != Event::Kind::Reply) ||
        !kernel.is_of(event, process, slot))
      continue;
    if (closes) kernel.amend(id, event = closed(event));
    if (!event.is_awaited()) continue;
    if (event.kind == Event::Kind::Reply) {
      kernel.drop(id);
    } else if (closes && event.has(Event::kAwaitsNode)) {
      withdraw(id);
      emit(TraceEvent::Kind::RequestLost, event);
    } else {
      stop_awaiting(id, event);
    }
  }
}

void Calls::stop_awaiting(EventId id, Event request) {
  request.status = RequestStatus::TimedOut;
  kernel.amend(id, request.with(Event::kLosesReply, false));
  ++tasks_.of(request).timed_out;
}

// A mark that nothing will read would only split a proof's states.
Event Calls::closed(const Event& message) const {
  return has_delays_ || cluster_->replication.tracks_wait() ? message.with(Event::kClosed) : message;
}

void Calls::withdraw(EventId request) {
  const Event event = kernel.events()[request];
  kernel.drop(request);
  kernel.links.leave(event);
  if (event.status == RequestStatus::TimedOut) --tasks_.of(event).timed_out;
}

// What the slot sends next has links of its own, so its old requests move, in order, behind those of earlier tasks.
void Calls::abandon_timed_out(ProcessId process, Slot slot, NodeSet nodes) {
  uint16_t& timed_out = tasks_.at(process, slot).timed_out;
  for (uint16_t place = 0, places = timed_out; timed_out != 0 && place < places; ++place) {
    for (const EventId id : ids(kernel.events())) {
      Event event = kernel.events()[id];
      if (event.kind != Event::Kind::Request || event.status != RequestStatus::TimedOut || event.place != place ||
          !kernel.is_of(event, process, slot) || (nodes & just(event.node)) == 0)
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

// The two ends need not hear of a reset together, so whatever is on its way then may be lost, or may yet arrive.
void Calls::reset(ProcessId process, Slot slot, NodeId node, const ChoiceId& label) {
  invariant(can_reset_connections(config), "a fault that resets a connection says so in its FaultSpec");
  Task& task = tasks_.at(process, slot);
  if (task.kind == Task::Kind::Subscription) {
    stop_listening(process, slot, false);
    if (task.pushes != 0 && !outruns_reset(label)) drop_pushes(process, slot);
  } else if (task.makes_calls()) {
    fail_call(task, slot, node, label);
  }
  const bool has_late_requests = lose_some_requests(process, slot, node, label);
  if (!task.makes_calls()) return;
  if (call_order() != CallOrder::Kept) abandon_timed_out(process, slot, just(node));
  cluster_->replication.disown_writes(process, slot);
  kernel.emit({.kind = TraceEvent::Kind::GaveUpCall, .client = task.client, .slot = slot});
  if (task.is_heartbeat || task.own_command == kNo<CommandId>) return;
  const Event closing{.kind = Event::Kind::Disconnect,
                      .node = node,
                      .slot = slot,
                      .client = task.client,
                      .detail = index(task.own_command)};
  has_late_requests ? post_one_way(closing, config.network.latency.high) : close_on_server(closing);
}

bool Calls::outruns_reset(const ChoiceId& label) { return kernel.choose(2, label.about(ChoiceKind::Side)) == 1; }

// It is the call under way that fails, or else the next one.
void Calls::fail_call(Task& task, Slot slot, NodeId node, const ChoiceId& label) {
  const EventId id = kernel.find_if([&](const Event& event) {
    return (event.kind == Event::Kind::Request || event.kind == Event::Kind::Reply) && event.is_awaited() &&
           event.node == node && kernel.is_of(event, kernel.process_of(task.client), slot);
  });
  const Event message = id == kNo<EventId> ? Event{} : kernel.events()[id];
  Event error{.kind = Event::Kind::Reply,
              .node = node,
              .slot = slot,
              .client = task.client,
              .detail = index(task.call.ignores_reply ? kNo<ValueId> : replies_.reset)};
  if (message.kind == Event::Kind::Request) {
    stop_awaiting(id, message);
    kernel.post(error, {0ms, config.network.latency.high}, label.about(ChoiceKind::Aftermath));
  } else if (message.kind == Event::Kind::Reply && !outruns_reset(label)) {
    error.marks = message.marks;
    kernel.amend(id, error);
  } else {
    task.reset_at |= just(node);
    cluster_->backend.fail(task.client, slot, node);
  }
}

// True if one that was sent on the present connection goes on. Of those, none arrives after one that is lost.
bool Calls::lose_some_requests(ProcessId process, Slot slot, NodeId node, const ChoiceId& label) {
  std::vector<EventId> requests;
  for (const EventId id : ids(kernel.events())) {
    const Event& event = kernel.events()[id];
    if (event.kind == Event::Kind::Request && event.node == node && kernel.is_of(event, process, slot))
      requests.push_back(id);
  }
  std::ranges::sort(requests, {},
                    [&](EventId id) { return std::pair(kernel.events()[id].status, kernel.events()[id].place); });
  bool has_late = false;
  bool has_lost = false;
  for (const EventId id : requests) {
    const Event request = kernel.events()[id];
    const bool is_present = request.status != RequestStatus::TaskGone && call_order() != CallOrder::Kept;
    // A request may meet more than one reset.
    ChoiceId loss = kernel.origin(id).about(ChoiceKind::Loss, label.fault);
    loss.item = static_cast<uint16_t>(label.number);
    if ((is_present && has_lost) || kernel.choose(2, loss) == 1) {
      withdraw(id);
      emit(TraceEvent::Kind::RequestLost, request, label.fault);
      has_lost |= is_present;
    } else {
      kernel.amend(id, closed(request));
      has_late |= is_present;
    }
  }
  return has_late;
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
  stop_listening(process, slot, true);
  if (tasks_.at(process, slot).pushes != 0) drop_pushes(process, slot);
}

void Calls::stop_listening(ProcessId process, Slot slot, bool by_its_task) {
  kernel.emit({.kind = TraceEvent::Kind::Unsubscribed,
               .client = tasks_.at(process, slot).client,
               .slot = slot,
               .amount = by_its_task ? 1 : 0});
  cluster_->channels.unsubscribe_if(
      [&](const Listener& listener) { return kernel.is_of(listener, process, slot); });
}

void Calls::drop_pushes(ProcessId process, Slot slot) {
  tasks_.at(process, slot).pushes = 0;
  kernel.drop_if(
      [&](const Event& event) { return event.kind == Event::Kind::Push && kernel.is_of(event, process, slot); });
}

}  // namespace locklab
