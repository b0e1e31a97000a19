#include "sim/kernel/links.hpp"

namespace locklab {

Links::Links(EventLoop& loop)
    : loop_(loop),
      cuts_(loop.state().allocate<ProcessId, Cuts>(loop.topology().processes + 1)),
      cuts_to_heal_(loop.state().allocate<uint32_t>()) {}

bool Links::shares_link(const Event& other, const Event& message) const {
  return other.kind == message.kind && other.node == message.node && other.slot == message.slot &&
         loop_.process_of(other.client) == loop_.process_of(message.client) &&
         (other.status == RequestStatus::TaskGone) == (message.status == RequestStatus::TaskGone);
}

// All messages have the same range of latency, so when one would overtake another, the two can trade arrival
// times and both stay in range. No scheduler needs to know of links. False if the first has been delayed.
bool Links::trade_with_first(Event& message, ChoiceId& origin) {
  for (const EventId id : ids(loop_.events())) {
    const Event first = loop_.events()[id];
    if (first.place != 0 || !shares_link(first, message)) continue;
    if (first.is_delayed()) return false;
    loop_.amend(id, std::exchange(message, first));
    loop_.amend(id, std::exchange(origin, loop_.origin(id)));
    return true;
  }
  invariant_broken("a link has a first message");
}

uint16_t Links::count(const Event& message) const {
  const auto count =
      std::ranges::count_if(loop_.events(), [&](const Event& other) { return shares_link(other, message); });
  if (count > UINT16_MAX)
    throw Inconclusive("too many requests are in flight on one link; lengthen network.timeout");
  return static_cast<uint16_t>(count);
}

Links::Arrival Links::arrive(Event& message, ChoiceId& origin) {
  const bool is_first = message.place == 0 || trade_with_first(message, origin);
  const bool was_resent = message.has(Event::kResent);
  if (loses_at_once(message)) return Arrival::IsLost;
  const bool is_held = !is_first || is_cut(message);
  if (is_held) hold(message, origin);
  if (was_resent) {
    message = message.with(Event::kResent, false);
    loop_.end_busy();
  }
  if (is_held) return Arrival::IsHeld;
  const bool may_be_lost = was_resent && (message.has(Event::kClosed) || message.status == RequestStatus::TaskGone);
  return may_be_lost && loop_.choose(2, origin.about(ChoiceKind::Loss)) == 1 ? Arrival::IsLost : Arrival::Arrives;
}

void Links::leave(const Event& message) {
  for (const EventId id : ids(loop_.events())) {
    Event other = loop_.events()[id];
    if (!shares_link(other, message) || other.place <= message.place) continue;
    --other.place;
    loop_.amend(id, other);
    if (other.place == 0 && other.has(Event::kHeld) && !is_cut(other)) resume(id, Range(0ms));
  }
}

// It takes the place of the event that has just fired, which is how the scheduler knows that its wait goes on.
EventId Links::hold(const Event& message, const ChoiceId& origin) {
  const EventId id = loop_.place(message.with(Event::kResent, false).with(Event::kHeld), origin);
  loop_.scheduler().hold(id, message.has(Event::kResent));
  return id;
}

void Links::resume(EventId id, Range delay, Duration backoff) {
  loop_.amend(id,
              loop_.events()[id].with(Event::kHeld, false).with(Event::kAwaitsNode, false).with(Event::kResent));
  ChoiceId origin = loop_.origin(id);
  ++origin.item;
  loop_.amend(id, origin);
  loop_.scheduler().resume(id, delay, backoff, origin.about(ChoiceKind::Resend));
  loop_.begin_busy();
}

// Its wait is counted from when it would have arrived, which is up to one latency after it was sent.
void Links::resend(EventId id, Duration waited) {
  resume(id, {loop_.topology().latency.low, 2 * loop_.topology().latency.high}, waited);
}

void Links::cut(ProcessId process, NodeSet nodes, Range length, const ChoiceId& label) {
  const ClientId client = loop_.first_client(process);
  cuts_[process].nodes |= nodes;
  loop_.post({.kind = Event::Kind::Heal, .client = client, .detail = nodes}, length, label);
  loop_.emit({.kind = TraceEvent::Kind::Cut, .client = client, .nodes = nodes});
}

void Links::heal(const Event& heal, Duration waited) {
  const ProcessId process = loop_.process_of(heal.client);
  cuts_[process].nodes = 0;
  for (const Event& other : loop_.events()) {
    if (other.kind == Event::Kind::Heal && other.client == heal.client) cuts_[process].nodes |= other.detail;
  }
  loop_.emit({.kind = TraceEvent::Kind::Healed, .client = heal.client, .nodes = heal.detail});
  for (const EventId id : ids(loop_.events())) {
    const Event& message = loop_.events()[id];
    if (message.kind == Event::Kind::None || !message.has(Event::kHeld) || message.client == kNo<ClientId>)
      continue;
    const bool is_next = !message.has(Event::kAwaitsNode) && message.place == 0;
    if (is_next && loop_.process_of(message.client) == process && !is_cut(message)) resend(id, waited);
  }
}

void Links::close(NodeId node, bool with_subscriptions) {
  for (const EventId id : ids(loop_.events())) {
    const Event& message = loop_.events()[id];
    const bool is_at_risk = message.kind == Event::Kind::Request || message.kind == Event::Kind::Reply ||
                            (message.kind == Event::Kind::Push && with_subscriptions);
    if (is_at_risk && message.node == node && message.is_delayed()) loop_.amend(id, message.with(Event::kClosed));
  }
}

void Links::reopen(NodeId node) {
  for (const EventId id : ids(loop_.events())) {
    const Event& request = loop_.events()[id];
    if (request.kind != Event::Kind::Request || request.node != node || !request.has(Event::kAwaitsNode)) continue;
    // It is a request on its way like any other.
    resume(id, loop_.topology().latency);
    loop_.amend(id, loop_.events()[id].with(Event::kResent, false));
    loop_.end_busy();
  }
}

}  // namespace locklab
