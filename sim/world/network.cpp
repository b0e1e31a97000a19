#include "sim/world/parts.hpp"

namespace locklab::network {
namespace {

Task& task_of(World& w, const Event& event) { return w.task(w.process_of(event.client), event.slot); }

bool is_from(const World& w, const Event& event, ProcessId process, Slot slot) {
  const bool is_message = event.kind == Event::Kind::Request || event.kind == Event::Kind::Reply;
  return is_message && event.slot == slot && w.process_of(event.client) == process;
}

/// The partitions of format 1 lose what is sent into them.
bool is_lost_at_once(const World& w, const Event& message) {
  return w.setup.is_format_1 && links::is_cut(w, message);
}

void doom(World& w, Task& task) {
  if (!std::exchange(task.will_time_out, true)) recovery::begin_busy(w);
}

ValueId with_reply(World& w, ValueId list, ValueId reply) {
  const World::SortedReplies* sorted = w.sorted_replies.find(index(list), index(reply));
  if (sorted == nullptr) {
    Value longer = list == kNo<ValueId> ? Value::list({}) : w.symbols.values[list];
    const Value& added = w.symbols.values[reply];
    const bool orders_names = (added.kind == Value::Kind::Text || added.kind == Value::Kind::List) &&
                              std::ranges::any_of(longer.items, [&](const Value& other) {
                                return other.kind == added.kind && other != added;
                              });
    longer.items.push_back(added);
    std::sort(longer.items.begin(), longer.items.end());
    sorted = &w.sorted_replies.insert(index(list), index(reply), {w.symbols.values.id_of(longer), orders_names});
  }
  if (sorted->orders_names) w.tally.occurred.add(Occurrence::OrderOfNames);
  return sorted->list;
}

void collect(World& w, Task& task, ValueId reply) {
  if (task.ignores_reply || reply == kNo<ValueId>) return;
  task.replies = task.is_fan_out ? with_reply(w, task.replies, reply) : reply;
}

/// Gives what the call has collected.
ValueId end_call(World& w, Task& task) {
  w.cancel(task.timeout);
  w.cancel(task.interrupt);
  if (task.will_time_out) recovery::end_busy(w);
  task.is_fan_out = task.ignores_reply = task.merges_replies = task.will_time_out = false;
  task.awaited = 0;
  task.quorum = kNo<ValueId>;
  return std::exchange(task.replies, kNo<ValueId>);
}

void answer(World& w, Task& task, Slot slot) {
  processes::offer(
      w, {.kind = PendingInput::Kind::Reply, .slot = slot, .client = task.client, .value = end_call(w, task)});
}

TraceEvent fact_about(TraceEvent::Kind kind, const Event& message, FaultKind fault) {
  return {.kind = kind,
          .client = message.client,
          .node = message.node,
          .slot = message.slot,
          .command = message.kind == Event::Kind::Request ? CommandId{message.detail} : kNo<CommandId>,
          .fault = fault};
}

/// Replies on their way are dropped; requests on their way become strays. If the connection `closes`, a request
/// that a silent node has not taken goes with it.
void stop_waiting(World& w, ProcessId process, Slot slot, bool closes) {
  if (!w.state.blocked.empty()) blocking::withdraw(w, process, slot);
  for (const EventId id : ids(w.state.events)) {
    Event& event = w.state.events[id];
    if (!is_from(w, event, process, slot)) continue;
    if (closes && (w.has_delays || w.tracks_wait)) event.set(Event::kClosed);
    if (event.status != RequestStatus::Awaited) continue;
    if (event.kind == Event::Kind::Reply) {
      w.drop(id);
    } else if (closes && event.has(Event::kAwaitsNode)) {
      const Event unsent = event;
      w.drop(id);
      links::leave(w, unsent);
      w.tell([&] { return fact_about(TraceEvent::Kind::RequestLost, unsent, kNo<FaultKind>); });
    } else {
      event.status = RequestStatus::TimedOut;
      event.set(Event::kLosesReply, false);
      ++w.task(process, slot).strays;
    }
  }
}

/// What the slot sends next has links of its own, so its strays move, in order, behind its other orphans.
void abandon_strays(World& w, ProcessId process, Slot slot) {
  Task& task = w.task(process, slot);
  for (uint16_t place = 0; task.strays != 0; ++place) {
    for (Event& event : w.state.events) {
      if (!is_from(w, event, process, slot) || event.status != RequestStatus::TimedOut || event.place != place)
        continue;
      Event orphan = event;
      orphan.status = RequestStatus::TaskGone;
      orphan.place = links::count(w, orphan);
      event = orphan;
      --task.strays;
    }
  }
}

/// `beyond` is what the time left differs by from network.timeout.
void set_timeout(World& w, Task& task, Slot slot, Duration beyond, const ChoiceId& label) {
  task.timeout = w.post({.kind = Event::Kind::Timeout, .slot = slot, .client = task.client},
                        clocks::real(w, w.process_of(task.client), Range(w.setup.network.timeout + beyond)),
                        label.about(ChoiceKind::Timeout));
}

/// A command that may block for ever has no timeout, until its connection turns out to be dead.
void notice_loss(World& w, const Event& message, const ChoiceId& origin) {
  if (message.status != RequestStatus::Awaited) return;
  Task& task = task_of(w, message);
  if (task.timeout == kNo<EventId>) set_timeout(w, task, message.slot, 0ms, origin);
}

/// Whether the replies so far tell if a majority gives the one that the call needs.
bool is_decided(World& w, const Task& task) {
  if (task.quorum == kNo<ValueId> || task.replies == kNo<ValueId>) return false;
  const Value& wanted = w.symbols.values[task.quorum];
  const auto agreeing =
      static_cast<size_t>(std::ranges::count_if(w.symbols.values[task.replies].items, [&](const Value& reply) {
        return wanted.kind == Value::Kind::Text ? reply.is(wanted.text) : reply == wanted;
      }));
  return agreeing > w.state.nodes.size() / 2 || agreeing + task.awaited <= w.state.nodes.size() / 2;
}

void lose(World& w, const Event& message, TraceEvent::Kind kind, FaultKind fault) {
  if (message.status == RequestStatus::Awaited) doom(w, task_of(w, message));
  w.tell([&] { return fact_about(kind, message, fault); });
}

void send(World& w, Task& task, Event request, const ChoiceId& label) {
  if (is_lost_at_once(w, request)) return lose(w, request, TraceEvent::Kind::RequestLost, FaultKind::Partition);
  if (w.has_call_faults) {
    if (faults::hits_call(w, FaultKind::LostRequest, request.client, request.node, label)) {
      return lose(w, request, TraceEvent::Kind::RequestLost, FaultKind::LostRequest);
    }
    request.set(Event::kLosesReply,
                faults::hits_call(w, FaultKind::LostReply, request.client, request.node, label));
    if (request.has(Event::kLosesReply)) doom(w, task);
  }
  if (task.strays != 0) request.place = links::count(w, request);
  w.origins[w.post(request, w.setup.network.latency, label)] = label;
}

/// A timeout that cannot fire would cost a search time, and a proof a dimension.
void arm(World& w, Task& task, const Action& action, const ChoiceId& label) {
  const Duration own_wait = action.time.high;
  const Duration round_trip = 2 * w.setup.network.latency.high;
  const Range timeout = clocks::real(w, w.process_of(task.client), Range(w.setup.network.timeout));
  const bool may_fire = round_trip >= timeout.low || w.state.progress.partitions_to_heal != 0 || own_wait != 0ms ||
                        w.remote != nullptr || (task.strays != 0 && w.has_delays);
  if (task.will_time_out || (may_fire && own_wait != kForever)) {
    set_timeout(w, task, action.slot, own_wait == kForever ? 0ms : own_wait, label);
  }
  if (w.has_call_faults && faults::hits_call(w, FaultKind::Interrupt, task.client, kNo<NodeId>, label)) {
    const Duration longest =
        (task.timeout == kNo<EventId> ? round_trip : timeout.high) + std::min(own_wait, kLongestDuration);
    task.interrupt = w.post({.kind = Event::Kind::Interrupt, .slot = action.slot, .client = task.client},
                            {0ms, longest}, label.about(ChoiceKind::Length, FaultKind::Interrupt));
  }
  task.merges_replies = w.shortcuts.merge_replies && task.timeout == kNo<EventId> &&
                        task.interrupt == kNo<EventId> && own_wait == 0ms && action.quorum == kNo<ValueId>;
}

void post_disconnect(World& w, const Event& event, Duration after) {
  const Range latency = w.setup.network.latency;
  const ChoiceId label = w.label(ChoiceKind::Push, event.client, kNo<Phase>, ++w.counters[event.client].pushes);
  w.origins[w.post(event, {after + latency.low, after + latency.high}, label)] = label;
}

bool stays_silent(World& w, const Event& request, const ChoiceId& origin) {
  return w.has_delays && servers::route(w, w.process_of(request.client), request.node) == kNo<StoreId> &&
         !request.has(Event::kClosed) && w.scheduler.choose(2, origin.about(ChoiceKind::Silence)) == 1;
}

/// The call may have no timeout yet. This one counts from its sending, which was at least one latency ago.
void await_node(World& w, Event request, const ChoiceId& origin) {
  request.set(Event::kAwaitsNode);
  links::hold(w, request, origin);
  w.tell([&] { return fact_about(TraceEvent::Kind::RequestDelayed, request, kNo<FaultKind>); });
  if (request.status != RequestStatus::Awaited || task_of(w, request).timeout != kNo<EventId> ||
      w.server_kind().own_wait(w.symbols.commands[CommandId{request.detail}]) == kForever) {
    return;
  }
  ChoiceId call = origin;
  call.node = kNo<NodeId>;
  set_timeout(w, task_of(w, request), request.slot, -w.setup.network.latency.low, call);
}

/// Gives the reply, or none if the command waits on the server.
ValueId serve(World& w, const Event& request, const ChoiceId& origin) {
  const StoreId store = servers::route(w, w.process_of(request.client), request.node);
  if (store == kNo<StoreId> ||
      (w.has_call_faults && faults::hits_call(w, FaultKind::Error, request.client, request.node, origin))) {
    return reject(w, request, store);
  }
  if (w.remote != nullptr) [[unlikely]] {
    w.remote->send(request, w.symbols.commands[CommandId{request.detail}]);
    if (request.status == RequestStatus::Awaited) blocking::park(w, store, request, nullptr, origin);
    return kNo<ValueId>;
  }
  const Effect& effect = servers::effect_of(w, store, request, origin);
  if (!effect.blocks || request.status != RequestStatus::Awaited)
    return servers::execute(w, store, request, effect, origin);
  blocking::park(w, store, request, &effect, origin);
  return kNo<ValueId>;
}

}  // namespace

ValueId reject(World& w, const Event& request, StoreId store, bool was_blocked) {
  const bool is_down = store == kNo<StoreId>;
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Rejected,
                      .client = request.client,
                      .node = request.node,
                      .store = store,
                      .slot = request.slot,
                      .command = CommandId{request.detail},
                      .fault = is_down ? kNo<FaultKind> : FaultKind::Error,
                      .was_blocked = was_blocked};
  });
  return is_down ? w.replies.down : w.replies.busy;
}

void fail_blocked(World& w, const Event& request, const ChoiceId& origin) {
  const ValueId error = reject(w, request, kNo<StoreId>, true);
  if (w.scheduler.choose(2, origin.about(ChoiceKind::Silence)) == 0) return reply_to(w, request, error, origin);
  lose(w, request, TraceEvent::Kind::ReplyLost, kNo<FaultKind>);
  notice_loss(w, request, origin);
}

void reply_to(World& w, const Event& request, ValueId value, const ChoiceId& origin) {
  if (request.has(Event::kLosesReply)) return lose(w, request, TraceEvent::Kind::ReplyLost, FaultKind::LostReply);
  if (is_lost_at_once(w, request)) {
    lose(w, request, TraceEvent::Kind::ReplyLost, FaultKind::Partition);
    return notice_loss(w, request, origin);
  }

  Task& task = task_of(w, request);
  Event reply{
      .kind = Event::Kind::Reply, .slot = request.slot, .client = request.client, .detail = index(kNo<ValueId>)};
  if (task.merges_replies) {
    // The call ends with its last reply, which can come at any latency after its last request.
    collect(w, task, value);
    if (task.awaited > 1) {
      --task.awaited;
      return;
    }
  } else {
    reply.node = request.node;
    if (!task.ignores_reply) reply.detail = index(value);
  }
  const EventId id = w.post(reply, w.setup.network.latency, origin.about(ChoiceKind::Reply));
  if (!task.merges_replies) w.origins[id] = origin;
}

void call(World& w, ClientId client, const Action& action) {
  const Phase phase = w.phase_of(client, action.slot);
  const ChoiceId label = w.label(ChoiceKind::Request, client, phase, ++w.counters[client].calls[phase]);
  Task& task = w.task(w.process_of(client), action.slot);
  invariant(task.awaited == 0, "a task awaits each call before it makes the next");
  task.is_fan_out = action.node == kNo<NodeId>;
  task.ignores_reply = action.ignores_reply;
  task.quorum = action.quorum;
  if (action.goodbye != kNo<CommandId>) task.own_command = action.goodbye;
  task.awaited = static_cast<uint8_t>(task.is_fan_out ? w.state.nodes.size() : 1);
  w.tally.singled_out_a_node |= !task.is_fan_out;
  w.tally.nodes_called |= task.is_fan_out ? ~NodeSet{} : just(action.node);
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Sent,
                      .client = client,
                      .node = action.node,
                      .slot = action.slot,
                      .command = action.command};
  });

  const uint32_t first = task.is_fan_out ? 0 : index(action.node);
  for (uint32_t node = first; node < first + task.awaited; ++node) {
    ChoiceId on_node = label;
    on_node.node = id_at<NodeId>(node);
    send(w, task,
         {.kind = Event::Kind::Request,
          .node = on_node.node,
          .slot = action.slot,
          .client = client,
          .detail = index(action.command)},
         on_node);
  }
  arm(w, task, action, label);
}

void on_request(World& w, Event request, EventId id) {
  ChoiceId origin = w.origins[id];
  const bool is_plain = !w.has_delays && request.place == 0;
  const links::Arrival arrival = is_plain ? links::Arrival::Arrives : links::arrive(w, request, origin);
  if (arrival == links::Arrival::IsHeld) {
    return w.tell([&] {
      return fact_about(TraceEvent::Kind::RequestDelayed, request,
                        links::is_cut(w, request) ? FaultKind::Partition : kNo<FaultKind>);
    });
  }
  if (arrival == links::Arrival::Arrives && stays_silent(w, request, origin)) return await_node(w, request, origin);
  if (arrival == links::Arrival::Arrives && request.has(Event::kRepeats)) return links::repeat(w, request, origin);
  // A request that is awaited is the last on its link.
  if (request.status != RequestStatus::Awaited) links::leave(w, request);
  if (request.status == RequestStatus::TimedOut) --task_of(w, request).strays;
  if (arrival == links::Arrival::IsLost) {
    lose(w, request, TraceEvent::Kind::RequestLost, FaultKind::Partition);
    return notice_loss(w, request, origin);
  }

  const ValueId reply = serve(w, request, origin);
  if (request.status == RequestStatus::Awaited && reply != kNo<ValueId>) reply_to(w, request, reply, origin);
}

void on_reply(World& w, Event reply, EventId id) {
  if (w.has_delays && reply.node != kNo<NodeId>) {
    ChoiceId origin = w.origins[id];
    const links::Arrival arrival = links::arrive(w, reply, origin);
    if (arrival == links::Arrival::IsHeld) {
      return w.tell([&] { return fact_about(TraceEvent::Kind::ReplyDelayed, reply, FaultKind::Partition); });
    }
    if (arrival == links::Arrival::IsLost) {
      lose(w, reply, TraceEvent::Kind::ReplyLost, FaultKind::Partition);
      return notice_loss(w, reply, origin);
    }
  }
  Task& task = task_of(w, reply);
  collect(w, task, ValueId{reply.detail});
  if (--task.awaited != 0) {
    if (!is_decided(w, task)) return;
    stop_waiting(w, w.process_of(reply.client), reply.slot, false);
  }
  answer(w, task, reply.slot);
}

void on_give_up(World& w, const Event& event) {
  const bool is_timeout = event.kind == Event::Kind::Timeout;
  Task& task = task_of(w, event);
  (is_timeout ? task.timeout : task.interrupt) = kNo<EventId>;
  if (!is_timeout) faults::count(w, FaultKind::Interrupt);
  stop_waiting(w, w.process_of(event.client), event.slot, true);
  // The next call has a new connection, and may overtake. A consensus service's client keeps its calls in order.
  if (w.server_kind().nature != Nature::Consensus && !w.setup.is_format_1)
    abandon_strays(w, w.process_of(event.client), event.slot);
  replication::disown_writes(w, w.process_of(event.client), event.slot);
  w.tell(
      [&] { return TraceEvent{.kind = TraceEvent::Kind::GaveUpCall, .client = event.client, .slot = event.slot}; });
  for (; task.awaited > 0; --task.awaited) collect(w, task, is_timeout ? w.replies.timeout : w.replies.interrupted);
  answer(w, task, event.slot);
}

void disconnect(World& w, ProcessId process, Slot slot) {
  Task& task = w.task(process, slot);
  if (task.is_heartbeat || task.own_command == kNo<CommandId>) return;
  const CommandId goodbye = std::exchange(task.own_command, kNo<CommandId>);
  for (const NodeId node : ids(w.state.nodes))
    post_disconnect(w,
                    {.kind = Event::Kind::Disconnect,
                     .node = node,
                     .slot = slot,
                     .client = task.client,
                     .detail = index(goodbye)},
                    0ms);
}

void on_disconnect(World& w, Event event, EventId id) {
  constexpr Duration kResendInFormat1 = 1s;
  if (is_lost_at_once(w, event)) return post_disconnect(w, event, kResendInFormat1);
  if (ChoiceId origin = w.origins[id]; links::arrive(w, event, origin) == links::Arrival::IsHeld) return;
  const StoreId store = servers::route(w, w.process_of(event.client), event.node);
  if (store == kNo<StoreId>) return;
  const bool frees_a_lock = servers::run_own(w, store, CommandId{event.detail}, {});
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Disconnected,
                      .client = event.client,
                      .node = event.node,
                      .store = store,
                      .slot = event.slot,
                      .command = CommandId{event.detail},
                      .amount = frees_a_lock ? 1 : 0};
  });
}

void hang_up(World& w, ProcessId process, Slot slot, bool closes) {
  Task& task = w.task(process, slot);
  if (task.awaited != 0 || task.strays != 0) stop_waiting(w, process, slot, closes);
  if (task.awaited != 0) end_call(w, task);
  abandon_strays(w, process, slot);
}

}  // namespace locklab::network
