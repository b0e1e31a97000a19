#include "sim/world/parts.hpp"

namespace locklab::line {

namespace {

/// The first for the client's lock, among so many at the front of the line.
ClientId first_rival(const World& w, ClientId client, size_t front) {
  const std::span earlier(w.state.line.data(), front);
  const auto rival =
      std::ranges::find_if(earlier, [&](ClientId other) { return w.roles[other].lock == w.roles[client].lock; });
  return rival != earlier.end() ? *rival : kNo<ClientId>;
}

}  // namespace

void on_start(World& w, ClientId client) {
  w.state.contenders[client].ahead = static_cast<uint32_t>(w.state.line.size());
  if (first_rival(w, client, w.state.line.size()) != kNo<ClientId>)
    w.tally.occurred.add(Occurrence::StartBehindWaiter);
}

void on_wait(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  if (me.stage != Stage::Acquiring) return;
  releases::on_wait(w, client);
  if (!w.setup.check.has(Property::Fairness) || std::exchange(me.is_in_line, true)) return;
  w.state.line.push_back(client);
}

void on_block(World& w, ClientId client, Slot slot) {
  const Slot other = w.state.contenders[client].depends_on;
  if (slot == (other != kNo<Slot> ? other : w.roles[client].slot)) on_wait(w, client);
}

void depend_on(World& w, ClientId client, Slot slot) {
  w.state.contenders[client].depends_on = slot;
  const auto is_its_own = [&](const Blocked& blocked) {
    return blocked.request.client == client && blocked.request.slot == slot && !blocked.awaits_replicas;
  };
  if (std::ranges::any_of(w.state.blocked, is_its_own)) on_wait(w, client);
}

void on_acquired(World& w, ClientId client) {
  const ClientId passed = first_rival(w, client, std::exchange(w.state.contenders[client].ahead, 0));
  if (passed != kNo<ClientId>) w.report({.client = client, .owner = passed, .property = Property::Fairness});
  leave(w, client);
}

void leave(World& w, ClientId client) {
  if (!std::exchange(w.state.contenders[client].is_in_line, false)) return;
  const auto place = std::ranges::find(w.state.line, client);
  for (Contender& other : w.state.contenders) other.ahead -= other.ahead > place - w.state.line.begin() ? 1U : 0U;
  w.state.line.erase(place);
}

}  // namespace locklab::line
