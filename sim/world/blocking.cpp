#include "sim/world/parts.hpp"

namespace locklab::blocking {
namespace {

/// Gives its request, and the label that its reply is named after.
std::pair<Blocked, ChoiceId> unpark(World& w, size_t position) {
  Blocked blocked = w.state.blocked[position];
  w.state.blocked.erase(w.state.blocked.begin() + static_cast<ptrdiff_t>(position));
  w.cancel(blocked.deadline);
  return {blocked, w.blocked_origins[{blocked.request.client, blocked.request.slot, blocked.request.node}]};
}

/// With no effect, its server has gone.
void answer(World& w, size_t position, const Effect* effect) {
  const auto [blocked, origin] = unpark(w, position);
  const Event& request = blocked.request;
  if (effect == nullptr) return network::fail_blocked(w, request, origin);
  network::reply_to(w, request, servers::execute(w, blocked.store, request, *effect, origin, true), origin);
}

}  // namespace

void park(World& w, StoreId store, const Event& request, const Effect* effect, const ChoiceId& origin) {
  const Duration wait = effect != nullptr ? *effect->blocks : kForever;
  w.tally.singled_out_a_node = true;
  w.blocked_origins[{request.client, request.slot, request.node}] = origin;
  Blocked blocked{.request = request, .store = store};
  if (effect != nullptr) {
    blocked.awaits = effect->awaits;
    blocked.awaits_replicas = effect->occurred.has(Occurrence::CountOfReplicas);
  }
  blocked.request.place = 0;
  if (wait != kForever) {
    blocked.deadline =
        w.post({.kind = Event::Kind::Unblock, .node = request.node, .slot = request.slot, .client = request.client},
               clocks::real(w, request.node, Range(wait)), origin.about(ChoiceKind::Block));
  }
  w.state.blocked.push_back(blocked);
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Blocked,
                      .client = request.client,
                      .node = request.node,
                      .store = store,
                      .slot = request.slot,
                      .command = CommandId{request.detail}};
  });
  if (!blocked.awaits_replicas) line::on_block(w, request.client, request.slot);
}

void answer_from_outside(World& w, ClientId client, Slot slot, NodeId node, ValueId reply) {
  const auto found = std::ranges::find_if(w.state.blocked, [&](const Blocked& blocked) {
    return blocked.request.client == client && blocked.request.slot == slot && blocked.request.node == node;
  });
  if (found == w.state.blocked.end()) return;
  const auto [blocked, origin] = unpark(w, static_cast<size_t>(found - w.state.blocked.begin()));
  network::reply_to(w, blocked.request, reply, origin);
}

void retry(World& w, bool has_route_changed) {
  // Of those that wait for one key on one store, the first to stay blocked speaks for the rest.
  std::vector<std::pair<StoreId, KeyId>> still_held;
  const auto stays = [&](const Blocked& blocked) {
    return blocked.awaits != kNo<KeyId> && !has_route_changed &&
           (std::ranges::count(w.changed_keys, blocked.awaits) == 0 ||
            std::ranges::count(still_held, std::pair(blocked.store, blocked.awaits)) != 0);
  };
  // A kind of server has either all its commands name a key, or none.
  const bool all_stay = w.changed_keys.empty() && stays(w.state.blocked.front());
  for (size_t position = 0; !all_stay && position < w.state.blocked.size(); ++position) {
    const Blocked& blocked = w.state.blocked[position];
    if (stays(blocked)) continue;
    const bool is_up =
        servers::route(w, w.process_of(blocked.request.client), blocked.request.node) == blocked.store;
    const Effect* effect = is_up ? &servers::effect_of(w, blocked.store, blocked.request) : nullptr;
    if (effect != nullptr && effect->blocks) {
      still_held.emplace_back(blocked.store, blocked.awaits);
      continue;
    }
    // What it does may let an earlier one through.
    answer(w, std::exchange(position, SIZE_MAX), effect);
    still_held.clear();
  }
  w.changed_keys.clear();
}

void on_run_out(World& w, EventId deadline) {
  const auto blocked = std::ranges::find(w.state.blocked, deadline, &Blocked::deadline);
  blocked->deadline = kNo<EventId>;
  answer(w, static_cast<size_t>(blocked - w.state.blocked.begin()),
         &servers::effect_of(w, blocked->store, blocked->request));
}

void withdraw(World& w, ProcessId process, Slot slot) {
  const auto is_its_own = [&](const Blocked& blocked) {
    return blocked.request.slot == slot && w.process_of(blocked.request.client) == process;
  };
  for (Blocked& blocked : w.state.blocked) {
    if (is_its_own(blocked)) w.cancel(blocked.deadline);
  }
  std::erase_if(w.state.blocked, is_its_own);
}

}  // namespace locklab::blocking
