#include "sim/clients/calls.hpp"

namespace locklab {

ClientReplies::ClientReplies(Symbols& symbols)
    : timeout(symbols.values.id_of(Value::error("timeout"))),
      interrupted(symbols.values.id_of(Value::error("interrupted"))),
      down(symbols.values.id_of(Value::error("ERR the node is down"))),
      busy(symbols.values.id_of(Value::error("BUSY the server cannot answer now"))),
      reset(symbols.values.id_of(Value::error("connection reset"))),
      yes(symbols.values.id_of(Value::integer(1))),
      no(symbols.values.id_of(Value::integer(0))) {}

Calls::Calls(const Environment& environment, Workload& workload, Faults& faults, TaskTable& tasks,
             bool merges_replies)
    : Environment(environment),
      workload_(workload),
      faults_(faults),
      tasks_(tasks),
      merges_replies_(merges_replies && !can_reset_connections(config)),
      replies_(symbols) {
  using Fired = Kernel::Fired;
  kernel.on(Event::Kind::Request, [this](const Fired& fired) { on_request(fired.event, fired.origin); });
  kernel.on(Event::Kind::Reply, [this](const Fired& fired) { on_reply(fired.event, fired.origin); });
  kernel.on(Event::Kind::Push, [this](const Fired& fired) { on_push(fired.event, fired.origin); });
  kernel.on(Event::Kind::Disconnect, [this](const Fired& fired) { on_disconnect(fired.event, fired.origin); });
  kernel.on(Event::Kind::Timeout, [this](const Fired& fired) { on_give_up(fired.event); });
  kernel.on(Event::Kind::Interrupt, [this](const Fired& fired) { on_give_up(fired.event); });
}

void Calls::connect(Cluster& cluster, Backend& backend, bool is_remote) {
  cluster_ = &cluster;
  backend_ = &backend;
  is_remote_ = is_remote;
}

void Calls::mark(SymbolMarks& marks) {
  visit_references(replies_, marks);
  sorted_replies_ = {};
}

void Calls::emit(TraceEvent::Kind kind, const Event& message, FaultKind fault) {
  TraceEvent event = about(message, kind);
  event.fault = fault;
  kernel.emit(event);
}

void Calls::call(ClientId client, const Action& action) {
  const Phase phase = workload_.phase_of(client, action.slot);
  const ChoiceId label = kernel.label(ChoiceKind::Request, client, phase, ++kernel.counters(client).calls[phase]);
  Task& task = tasks_.of(client, action.slot);
  invariant(task.call.awaited == 0, "a task awaits each call before it makes the next");
  const bool is_fan_out = action.node == kNo<NodeId>;
  task.call.awaited = static_cast<uint8_t>(is_fan_out ? config.servers.nodes : 1);
  task.call.is_fan_out = is_fan_out;
  task.call.ignores_reply = action.ignores_reply;
  task.call.quorum = action.quorum;
  if (action.on_disconnect != kNo<CommandId>) task.own_command = action.on_disconnect;
  if (!is_fan_out) stats.occurred.add(Occurrence::CallToOneNode);
  stats.nodes_called |= is_fan_out ? ~NodeSet{} : just(action.node);
  kernel.emit({.kind = TraceEvent::Kind::Sent,
               .client = client,
               .node = action.node,
               .slot = action.slot,
               .command = action.command});
  const uint32_t first = is_fan_out ? 0 : index(action.node);
  for (uint32_t node = first; node < first + task.call.awaited; ++node) {
    const ChoiceId on_node{label.kind, label.fault, phase, id_at<NodeId>(node),
                           client,     label.round, 0,     label.number};
    send(task,
         {.kind = Event::Kind::Request,
          .node = on_node.node,
          .slot = action.slot,
          .client = client,
          .detail = index(action.command)},
         on_node);
  }
  arm(task, action, label);
}

inline void Calls::send(Task& task, Event request, const ChoiceId& label) {
  if (kernel.links.loses_at_once(request))
    return lose(request, TraceEvent::Kind::RequestLost, FaultKind::Partition);
  if (has_call_faults_) {
    if (const FaultKind fault = faults_.at_call(CallEffect::DropRequest, request.client, request.node, label);
        fault != kNo<FaultKind>)
      return lose(request, TraceEvent::Kind::RequestLost, fault);
    if (faults_.at_call(CallEffect::DropReply, request.client, request.node, label) != kNo<FaultKind>) {
      request = request.with(Event::kLosesReply);
      if (!std::exchange(task.call.will_time_out, true)) kernel.begin_busy();
    }
  }
  if (task.timed_out != 0) request.place = kernel.links.count(request);
  kernel.post(request, config.network.latency, label);
}

// A timeout that cannot fire would cost a search time, and a proof a dimension.
inline void Calls::arm(Task& task, const Action& action, const ChoiceId& label) {
  Task::Call& call = task.call;
  const Duration own_wait = action.time.high;
  const Duration round_trip = 2 * config.network.latency.high;
  const Range timeout = kernel.real(task.client, Range(config.network.timeout));
  const bool may_fire = round_trip >= timeout.low || kernel.links.cuts_to_heal() != 0 || own_wait != 0ms ||
                        action.may_be_kept_waiting || is_remote_ || (task.timed_out != 0 && has_delays_);
  if (call.will_time_out || (may_fire && own_wait != kForever))
    set_timeout(task, action.slot, own_wait == kForever ? 0ms : own_wait, label);
  const FaultKind fault =
      has_call_faults_ ? faults_.at_call(CallEffect::Interrupt, task.client, kNo<NodeId>, label) : kNo<FaultKind>;
  if (fault != kNo<FaultKind>) {
    const Duration longest =
        (call.timeout == kNo<EventId> ? round_trip : timeout.high) + std::min(own_wait, kLongestDuration);
    call.interrupt = kernel.post(
        {.kind = Event::Kind::Interrupt, .slot = action.slot, .client = task.client, .detail = index(fault)},
        {0ms, longest}, label.about(ChoiceKind::Length, fault));
  }
  call.merges_replies = merges_replies_ && call.timeout == kNo<EventId> && call.interrupt == kNo<EventId> &&
                        own_wait == 0ms && action.quorum == kNo<ValueId>;
}

// `beyond` is what the time left differs by from network.timeout.
void Calls::set_timeout(Task& task, Slot slot, Duration beyond, const ChoiceId& label) {
  task.call.timeout = kernel.post({.kind = Event::Kind::Timeout, .slot = slot, .client = task.client},
                                  kernel.real(task.client, Range(config.network.timeout + beyond)),
                                  label.about(ChoiceKind::Timeout));
}

void Calls::lose(const Event& message, TraceEvent::Kind kind, FaultKind fault) {
  if (message.is_awaited() && !std::exchange(tasks_.of(message).call.will_time_out, true)) kernel.begin_busy();
  emit(kind, message, fault);
}

// A command that may block for ever has no timeout, until its connection turns out to be dead.
void Calls::notice_loss(const Event& message, const ChoiceId& origin) {
  if (message.is_awaited() && tasks_.of(message).call.timeout == kNo<EventId>)
    set_timeout(tasks_.of(message), message.slot, 0ms, origin);
}

void Calls::on_request(Event request, ChoiceId origin) {
  using Arrival = Links::Arrival;
  const Arrival arrival =
      has_delays_ || request.place != 0 ? kernel.links.arrive(request, origin) : Arrival::Arrives;
  if (arrival == Arrival::IsHeld)
    return emit(TraceEvent::Kind::RequestDelayed, request,
                kernel.links.is_cut(request) ? FaultKind::Partition : kNo<FaultKind>);
  if (arrival == Arrival::Arrives && has_delays_) {
    const bool is_down = cluster_->stores.route(kernel.process_of(request.client), request.node) == kNo<StoreId>;
    if (is_down && !request.has(Event::kClosed) && kernel.choose(2, origin.about(ChoiceKind::Silence)) == 1)
      return await_node(request, origin);
    if (request.has(Event::kRepeats)) return repeat(request, origin);
  }
  // A request that is awaited is the last on its link.
  if (!request.is_awaited()) kernel.links.leave(request);
  if (request.status == RequestStatus::TimedOut) --tasks_.of(request).timed_out;
  if (arrival == Arrival::IsLost) {
    lose(request, TraceEvent::Kind::RequestLost, FaultKind::Partition);
    return notice_loss(request, origin);
  }
  const ValueId reply = serve(request, origin);
  if (request.is_awaited() && reply != kNo<ValueId>) reply_to(request, reply, origin);
}

// The call may have no timeout yet. This one counts from its sending, which was at least one latency ago.
void Calls::await_node(const Event& request, const ChoiceId& origin) {
  kernel.links.hold(request.with(Event::kAwaitsNode), origin);
  emit(TraceEvent::Kind::RequestDelayed, request);
  if (!request.is_awaited() || tasks_.of(request).call.timeout != kNo<EventId> ||
      cluster_->commands.model().own_wait(symbols.commands[request.command()]) == kForever)
    return;
  ChoiceId whole_call = origin;
  whole_call.node = kNo<NodeId>;
  set_timeout(tasks_.of(request), request.slot, -config.network.latency.low, whole_call);
}

// It stays the first on its link.
void Calls::repeat(const Event& request, const ChoiceId& origin) {
  kernel.links.resume(kernel.links.hold(request, origin), Range(0ms));
  const Stores& stores = cluster_->stores;
  Commands& commands = cluster_->commands;
  const StoreId store = stores.route(kernel.process_of(request.client), request.node);
  if (store == kNo<StoreId>) return;
  commands.execute(store, request, commands.effect_of(store, request, origin), origin);
  const Effect& again = commands.effect_of(store, request, origin);
  const auto alters = [&](const Change& change) { return change.value != stores.peek(store, change.key).value; };
  // Each write, even of the same value, is also one more on its way to a copy.
  if (again.blocks || !again.messages.empty() || std::ranges::any_of(again.changes, alters) ||
      (stores.per_node() > 1 && !again.changes.empty()))
    stats.occurred.add(Occurrence::Accumulation);
}

inline ValueId Calls::serve(const Event& request, const ChoiceId& origin) {
  const StoreId store = cluster_->stores.route(kernel.process_of(request.client), request.node);
  if (finds_reset(request)) return reject(request, store, replies_.reset);
  if (store == kNo<StoreId>) return reject(request, store, replies_.down);
  if (has_call_faults_ &&
      faults_.at_call(CallEffect::Reject, request.client, request.node, origin) != kNo<FaultKind>)
    return reject(request, store, replies_.busy);
  return backend_->serve(store, request, origin);
}

bool Calls::finds_reset(const Event& request) {
  if (!request.is_awaited() || (tasks_.of(request).reset_at & just(request.node)) == 0) return false;
  tasks_.of(request).reset_at &= ~just(request.node);
  return true;
}

ValueId Calls::reject(const Event& request, StoreId store, ValueId error, bool was_blocked) {
  TraceEvent rejected = about(request, TraceEvent::Kind::Rejected, store);
  rejected.value = error;
  rejected.was_blocked = was_blocked;
  kernel.emit(rejected);
  return error;
}

void Calls::fail(const Event& request, const ChoiceId& origin) {
  if (finds_reset(request)) return reply_to(request, reject(request, kNo<StoreId>, replies_.reset, true), origin);
  const ValueId error = reject(request, kNo<StoreId>, replies_.down, true);
  if (kernel.choose(2, origin.about(ChoiceKind::Silence)) == 0) return reply_to(request, error, origin);
  lose(request, TraceEvent::Kind::ReplyLost, kNo<FaultKind>);
  notice_loss(request, origin);
}

void Calls::reply_to(const Event& request, ValueId value, const ChoiceId& origin) {
  if (request.has(Event::kLosesReply)) return lose(request, TraceEvent::Kind::ReplyLost, FaultKind::LostReply);
  if (kernel.links.loses_at_once(request)) {
    lose(request, TraceEvent::Kind::ReplyLost, FaultKind::Partition);
    return notice_loss(request, origin);
  }
  Task::Call& call = tasks_.of(request).call;
  Event reply{
      .kind = Event::Kind::Reply, .slot = request.slot, .client = request.client, .detail = index(kNo<ValueId>)};
  if (call.merges_replies) {
    // The call ends with its last reply, which can come at any latency after its last request.
    collect(call, value);
    if (call.awaited > 1) {
      --call.awaited;
      return;
    }
  } else {
    reply.node = request.node;
    if (!call.ignores_reply) reply.detail = index(value);
  }
  kernel.post(reply, config.network.latency, origin.about(ChoiceKind::Reply));
}

void Calls::on_reply(Event reply, ChoiceId origin) {
  using Arrival = Links::Arrival;
  const Arrival arrival =
      has_delays_ && reply.node != kNo<NodeId> ? kernel.links.arrive(reply, origin) : Arrival::Arrives;
  if (arrival == Arrival::IsHeld) return emit(TraceEvent::Kind::ReplyDelayed, reply, FaultKind::Partition);
  if (arrival == Arrival::IsLost) {
    lose(reply, TraceEvent::Kind::ReplyLost, FaultKind::Partition);
    return notice_loss(reply, origin);
  }
  Task& task = tasks_.of(reply);
  collect(task.call, reply.value());
  if (--task.call.awaited != 0) {
    if (!is_decided(task.call)) return;
    stop_waiting(kernel.process_of(reply.client), reply.slot, false);
  }
  answer(task, reply.slot);
}

void Calls::collect(Task::Call& call, ValueId reply) {
  if (call.ignores_reply || reply == kNo<ValueId>) return;
  if (!call.is_fan_out) {
    call.replies = reply;
    return;
  }
  const SortedReplies* sorted = sorted_replies_.find(index(call.replies), index(reply));
  if (sorted == nullptr) [[unlikely]]
    sorted = &sorted_replies_.insert(index(call.replies), index(reply), sort_in(call.replies, reply));
  if (sorted->orders_names) stats.occurred.add(Occurrence::OrderOfNames);
  call.replies = sorted->list;
}

Calls::SortedReplies Calls::sort_in(ValueId list, ValueId reply) const {
  Value longer = list == kNo<ValueId> ? Value::list({}) : symbols.values[list];
  const Value& added = symbols.values[reply];
  const bool orders_names = (added.kind == Value::Kind::Text || added.kind == Value::Kind::List) &&
                            std::ranges::any_of(longer.items, [&](const Value& other) {
                              return other.kind == added.kind && other != added;
                            });
  longer.items.push_back(added);
  std::sort(longer.items.begin(), longer.items.end());
  return {symbols.values.id_of(longer), orders_names};
}

// Whether the replies so far tell if a majority gives the one that the call needs.
bool Calls::is_decided(const Task::Call& call) const {
  if (call.quorum == kNo<ValueId> || call.replies == kNo<ValueId>) return false;
  const Value& wanted = symbols.values[call.quorum];
  const auto agreeing =
      static_cast<size_t>(std::ranges::count_if(symbols.values[call.replies].items, [&](const Value& reply) {
        return wanted.kind == Value::Kind::Text ? reply.is(wanted.text) : reply == wanted;
      }));
  return agreeing > config.servers.nodes / 2 || agreeing + call.awaited <= config.servers.nodes / 2;
}

// Gives what the call has collected.
ValueId Calls::end_call(Task::Call& call) {
  kernel.cancel(call.timeout);
  kernel.cancel(call.interrupt);
  if (call.will_time_out) kernel.end_busy();
  call.awaited = 0;
  call.is_fan_out = call.ignores_reply = call.merges_replies = call.will_time_out = false;
  call.quorum = kNo<ValueId>;
  return std::exchange(call.replies, kNo<ValueId>);
}

void Calls::answer(Task& task, Slot slot) {
  kernel.inbox.offer(
      {.kind = PendingInput::Kind::Reply, .slot = slot, .client = task.client, .value = end_call(task.call)});
}

void Calls::on_block(const Event& request) {
  const Slot own = kernel.slot_of(request.client);
  const Slot other = tasks_.of(request.client, own).depends_on;
  if (request.slot == (other != kNo<Slot> ? other : own)) workload_.on_wait(request.client);
}

void Calls::on_time_left(const Event& request, EventId deadline, const ChoiceId& origin) {
  Task& task = tasks_.of(request);
  const bool drifts = kernel.clock_of(request.client).drifts() || kernel.clocks.nodes[request.node].drifts();
  if (task.call.is_fan_out || kernel.inbox.is_paused(kernel.process_of(request.client)) || drifts) return;
  const ChoiceId label = origin.about(ChoiceKind::Block);
  task.ttl_wakeup = kernel.place(
      {.kind = Event::Kind::Alarm, .slot = request.slot, .client = request.client, .detail = Task::kTtlWakeup},
      label);
  kernel.scheduler().add_after(task.ttl_wakeup, deadline, config.network.latency, label);
}

void Calls::set_lost_write(Sender sender, bool is_lost) {
  if (tasks_.has(sender.slot))
    tasks_.of(sender).has_lost_write = is_lost && tasks_.of(sender).kind != Task::Kind::Free;
}

}  // namespace locklab
