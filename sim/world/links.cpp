#include "sim/world/parts.hpp"

// A link carries one task's requests to one node, or one subscription's messages from it. Only its first message
// can be waiting for the link or for the node; those behind it wait for their turn.

namespace locklab::links {
namespace {

bool has_order(const Event& message) {
  return message.kind == Event::Kind::Request || message.kind == Event::Kind::Push;
}

bool shares_link(const World& w, const Event& other, const Event& message) {
  return other.kind == message.kind && other.node == message.node && other.slot == message.slot &&
         w.process_of(other.client) == w.process_of(message.client) &&
         (other.status == RequestStatus::TaskGone) == (message.status == RequestStatus::TaskGone);
}

/// All messages have the same range of latency, so when one would overtake another, the two can trade arrival
/// times and both stay in range. No scheduler needs to know of links. False if the first has been delayed.
bool trade_with_first(World& w, Event& message, ChoiceId& origin) {
  for (const EventId id : ids(w.state.events)) {
    Event& first = w.state.events[id];
    if (first.place != 0 || !shares_link(w, first, message)) continue;
    if (first.is_delayed()) return false;
    std::swap(first, message);
    std::swap(w.origins[id], origin);
    return true;
  }
  invariant_broken("a link has a first message");
}

void resume(World& w, EventId id, Range delay, Duration backoff) {
  Event& message = w.state.events[id];
  message.set(Event::kHeld, false);
  message.set(Event::kAwaitsNode, false);
  message.set(Event::kResent);
  ++w.origins[id].item;
  w.scheduler.resume(id, delay, backoff, w.origins[id].about(ChoiceKind::Resend));
  recovery::begin_busy(w);
}

/// A message may meet each partition just as it is sent again.
Duration longest_wait(const World& w) {
  const Fault& partition = w.fault(FaultKind::Partition);
  Duration waited = partition.max;
  for (uint32_t healed = partition.count - w.state.progress.partitions_to_heal; healed > 1; --healed) {
    waited = std::min(2 * (waited + w.setup.network.latency.high) + partition.max, kLongestDuration);
  }
  return waited;
}

}  // namespace

bool is_cut(const World& w, const Event& message) {
  return (w.state.processes[w.process_of(message.client)].cut_from & just(message.node)) != 0;
}

uint16_t count(const World& w, const Event& message) {
  const auto count =
      std::ranges::count_if(w.state.events, [&](const Event& other) { return shares_link(w, other, message); });
  if (count > UINT16_MAX)
    throw Inconclusive("too many requests are in flight on one link; lengthen network.timeout");
  return static_cast<uint16_t>(count);
}

// It takes the place of the event that has just fired, which is how the scheduler knows that its wait goes on.
EventId hold(World& w, Event message, const ChoiceId& origin) {
  const bool goes_on = message.has(Event::kResent);
  message.set(Event::kResent, false);
  message.set(Event::kHeld);
  const EventId id = w.place(message);
  w.origins[id] = origin;
  w.scheduler.hold(id, goes_on);
  return id;
}

Arrival arrive(World& w, Event& message, ChoiceId& origin) {
  const bool is_first = message.place == 0 || trade_with_first(w, message, origin);
  const bool was_resent = message.has(Event::kResent);
  if (is_cut(w, message) && w.setup.is_format_1) return Arrival::IsLost;
  const bool is_held = !is_first || is_cut(w, message);
  if (is_held) hold(w, message, origin);
  if (!was_resent) return is_held ? Arrival::IsHeld : Arrival::Arrives;

  message.set(Event::kResent, false);
  recovery::end_busy(w);
  if (is_held) return Arrival::IsHeld;
  const bool is_lost = (message.has(Event::kClosed) || message.status == RequestStatus::TaskGone) &&
                       w.scheduler.choose(2, origin.about(ChoiceKind::Loss)) == 1;
  return is_lost ? Arrival::IsLost : Arrival::Arrives;
}

void leave(World& w, const Event& message) {
  for (const EventId id : ids(w.state.events)) {
    Event& other = w.state.events[id];
    if (!shares_link(w, other, message) || other.place <= message.place) continue;
    if (--other.place == 0 && other.has(Event::kHeld) && !is_cut(w, other)) resume(w, id, Range(0ms), 0ms);
  }
}

void repeat(World& w, const Event& request, const ChoiceId& origin) {
  resume(w, hold(w, request, origin), Range(0ms), 0ms);
  const StoreId store = servers::route(w, w.process_of(request.client), request.node);
  if (store == kNo<StoreId>) return;
  servers::execute(w, store, request, servers::effect_of(w, store, request, origin), origin);
  const Effect& again = servers::effect_of(w, store, request, origin);
  const auto alters = [&](const Change& change) { return change.value != w.peek(store, change.key).value; };
  // Each write, even of the same value, is also one more on its way to a copy.
  if (!again.messages.empty() || std::ranges::any_of(again.changes, alters) ||
      (w.stores_per_node > 1 && !again.changes.empty())) {
    w.tally.occurred.add(Occurrence::Accumulation);
  }
}

// Its wait is counted from when it would have arrived, which is up to one latency after it was sent.
void resend(World& w, EventId id) {
  const Range latency = w.setup.network.latency;
  resume(w, id, {latency.low, 2 * latency.high}, longest_wait(w));
}

void on_heal(World& w, ProcessId process) {
  for (const EventId id : ids(w.state.events)) {
    const Event& message = w.state.events[id];
    if (message.kind == Event::Kind::None || !message.has(Event::kHeld) || message.client == kNo<ClientId>)
      continue;
    const bool is_next = !message.has(Event::kAwaitsNode) && (!has_order(message) || message.place == 0);
    if (is_next && w.process_of(message.client) == process && !is_cut(w, message)) resend(w, id);
  }
}

// The clients of a consensus service set their watches again, and are told what they have missed.
void on_outage(World& w, NodeId node) {
  for (Event& message : w.state.events) {
    const bool is_at_risk = message.kind == Event::Kind::Request || message.kind == Event::Kind::Reply ||
                            (message.kind == Event::Kind::Push && w.server_kind().nature != Nature::Consensus);
    if (is_at_risk && message.node == node && message.is_delayed()) message.set(Event::kClosed);
  }
}

void on_return(World& w, NodeId node) {
  for (const EventId id : ids(w.state.events)) {
    const Event& request = w.state.events[id];
    if (request.kind == Event::Kind::Request && request.node == node && request.has(Event::kAwaitsNode)) {
      // It is a request on its way like any other.
      resume(w, id, w.setup.network.latency, 0ms);
      w.state.events[id].set(Event::kResent, false);
      recovery::end_busy(w);
    }
  }
}

}  // namespace locklab::links
