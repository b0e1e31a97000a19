#include "sim/world/parts.hpp"

namespace locklab::channels {
namespace {

bool is_for(const World& w, const Event& event, ProcessId process, Slot slot) {
  return event.kind == Event::Kind::Push && event.slot == slot && w.process_of(event.client) == process;
}

TraceEvent fact_about(TraceEvent::Kind kind, const Event& push) {
  return {.kind = kind, .client = push.client, .node = push.node, .slot = push.slot, .value = ValueId{push.detail}};
}

}  // namespace

void send_to(World& w, const Listener& listener, ValueId message) {
  Event push{.kind = Event::Kind::Push,
             .node = w.node_of(listener.store),
             .slot = listener.slot,
             .client = listener.client,
             .detail = index(message)};
  push.place = w.task(w.process_of(push.client), push.slot).pushes++;
  if (push.place == UINT16_MAX) throw Inconclusive("too many messages are on their way to one subscriber");
  w.tell([&] { return fact_about(TraceEvent::Kind::Pushed, push); });
  const ChoiceId label = w.label(ChoiceKind::Push, push.client, kNo<Phase>, ++w.counters[push.client].pushes);
  w.origins[w.post(push, w.setup.network.latency, label)] = label;
}

// They are kept in the order of their clients, which is the one in which they are told.
void subscribe(World& w, const Listener& listener) {
  const auto who = [](const Listener& of) { return std::pair(of.client, of.slot); };
  w.state.listeners.insert(std::ranges::upper_bound(w.state.listeners, who(listener), {}, who), listener);
}

uint32_t count_listeners(const World& w, StoreId store, KeyId channel) {
  return static_cast<uint32_t>(std::ranges::count_if(w.state.listeners, [&](const Listener& listener) {
    return listener.store == store && listener.channel == channel;
  }));
}

void publish(World& w, StoreId store, KeyId channel, ValueId message) {
  for (const Listener& listener : w.state.listeners) {
    if (listener.store == store && listener.channel == channel) send_to(w, listener, message);
  }
}

void on_push(World& w, Event push, EventId id) {
  ChoiceId origin = w.origins[id];
  const links::Arrival arrival = links::arrive(w, push, origin);
  if (arrival == links::Arrival::IsHeld)
    return w.tell([&] { return fact_about(TraceEvent::Kind::PushDelayed, push); });
  if (--w.task(w.process_of(push.client), push.slot).pushes != 0) links::leave(w, push);
  if (arrival == links::Arrival::IsLost)
    return w.tell([&] { return fact_about(TraceEvent::Kind::PushLost, push); });
  processes::offer(w, {.kind = PendingInput::Kind::Message,
                       .slot = push.slot,
                       .client = push.client,
                       .value = ValueId{push.detail}});
}

void unsubscribe(World& w, ProcessId process, Slot slot) {
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Unsubscribed, .client = w.task(process, slot).client, .slot = slot};
  });
  std::erase_if(w.state.listeners, [&](const Listener& listener) {
    return listener.slot == slot && w.process_of(listener.client) == process;
  });
  if (w.task(process, slot).pushes == 0) return;
  for (const EventId id : ids(w.state.events)) {
    if (is_for(w, w.state.events[id], process, slot)) w.drop(id);
  }
}

}  // namespace locklab::channels
