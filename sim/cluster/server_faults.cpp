#include "sim/cluster/server_faults.hpp"

#include "sim/faults/fault.hpp"

namespace locklab {

ServerFaults::ServerFaults(const Environment& environment, Stores& stores, Replication& replication,
                           Channels& channels, Commands& commands, uint32_t failovers)
    : Environment(environment),
      stores_(stores),
      replication_(replication),
      channels_(channels),
      commands_(commands),
      failovers_(failovers) {}

void ServerFaults::take_down(NodeId node) {
  invariant(can_delay_messages(config), "a fault that takes a node down says `delays_messages` in its FaultSpec");
  stores_[node].is_up = false;
  stores_.note_new_routes();
  replication_.drop_backlog(node);
  kernel.links.close(node, !failure_model().resumes_sessions);
}

void ServerFaults::bring_up(NodeId node, const ChoiceId& origin) {
  stores_[node].is_up = true;
  replication_.resync(node, origin);
  kernel.links.reopen(node);
}

// The machine's process has ended, and with it all that it had in memory beside its keys.
void ServerFaults::lose_memory(StoreId store) {
  channels_.unsubscribe_if([&](const Listener& listener) { return listener.store == store; });
  for (const KeyId key : stores_.keys()) {
    if (!stores_.peek(store, key).exists() || symbols.keys[key].is_stored()) continue;
    stores_.put(store, key, {});
    // The client finds out at whichever machine it reaches next.
    for (uint32_t which = 0; which <= config.servers.replicas && symbols.keys[key].scope == Key::Scope::Connection;
         ++which)
      stores_.put(stores_.at(stores_.node_of(store), which), key, {.value = symbols.values.id_of({})});
  }
}

void ServerFaults::crash(NodeId node, Persistence keeps, FaultKind cause) {
  const StoreId primary = stores_.primary_of(node);
  if (!failure_model().resumes_sessions) lose_memory(primary);
  for (const KeyId key : commands_.model().on_recover != nullptr ? stores_.keys_in_order() : std::vector<KeyId>{}) {
    Entry entry = stores_.peek(primary, key);
    entry.deadline = kNo<EventId>;
    stores_.put(primary, key, entry);
  }
  if (keeps != Persistence::Always)
    stores_.overwrite(primary, keeps == Persistence::None ? kNo<StoreId> : stores_.disk_of(node));
  kernel.emit({.kind = TraceEvent::Kind::ServerCrashed, .node = node, .store = primary, .fault = cause});
}

void ServerFaults::restart(NodeId node, const ChoiceId& origin) {
  const StoreId primary = stores_.primary_of(node);
  const auto renewal = commands_.model().on_recover;
  ChoiceId label = origin;
  for (const KeyId key : renewal != nullptr ? stores_.keys_in_order() : std::vector<KeyId>{}) {
    if (!stores_.peek(primary, key).exists() || symbols.keys[key].scope != Key::Scope::Lease) continue;
    commands_.run_own(primary, symbols.commands.id_of({renewal(symbols.keys[key].name)}), label);
    ++label.item;
  }
  bring_up(node, origin);
  kernel.emit({.kind = TraceEvent::Kind::ServerRestarted, .node = node, .store = primary});
}

// In the order 1, 2, and so on. Machine 0 was the primary at first, and comes last if it is a replica now.
std::vector<uint8_t> ServerFaults::replicas_of(NodeId node) const {
  std::vector<uint8_t> replicas;
  for (uint32_t turn = 1; turn <= config.servers.replicas + 1; ++turn) {
    const auto which = static_cast<uint8_t>(turn % (config.servers.replicas + 1));
    if (stores_[stores_.at(node, which)].follows) replicas.push_back(which);
  }
  return replicas;
}

bool ServerFaults::prepare_failover(NodeId node, Promotion promotes) {
  const std::vector<uint8_t> replicas = replicas_of(node);
  if (stores_[node].is_split() || replicas.empty()) return false;
  if (promotes == Promotion::Any) return true;
  const auto missing = [&](uint8_t which) {
    return std::ranges::count_if(stores_.backlog(), [&](const Write& write) {
      return write.to == stores_.at(node, which) && write.ends_batch != 0;
    });
  };
  const auto least = missing(std::ranges::min(replicas, {}, missing));
  for (const uint8_t which : replicas) stores_[stores_.at(node, which)].is_behind = missing(which) > least;
  return true;
}

void ServerFaults::split(NodeId node, const ChoiceId& label) {
  stores_[node].old_primary = stores_[node].primary;
  if (replication_.tracks_wait() && !config.is_format_1)
    stores_[node].loyal_replicas =
        static_cast<uint8_t>(kernel.choose(replicas_of(node).size(), label.about(ChoiceKind::Variant)));
}

void ServerFaults::keep_with_old_primary(NodeId node, ProcessId process) {
  stores_.set_stale_at(process, stores_.stale_at(process) | just(node));
}

void ServerFaults::depose(NodeId node) {
  const StoreId primary = stores_.primary_of(node);
  if (!stores_[node].is_split()) {
    lose_memory(primary);
    stores_.overwrite(primary, kNo<StoreId>);
  }
  kernel.emit({.kind = TraceEvent::Kind::Deposed, .node = node, .store = primary});
}

void ServerFaults::promote(NodeId node, const ChoiceId& origin) {
  std::vector<uint8_t> heirs = replicas_of(node);
  std::erase_if(heirs,
                [&](uint8_t which) { return std::exchange(stores_[stores_.at(node, which)].is_behind, false); });
  stores_[stores_.primary_of(node)].follows = rejoins() && !stores_[node].is_split();
  stores_[node].primary = heirs[kernel.choose(heirs.size(), origin.about(ChoiceKind::Which))];
  stores_[stores_.primary_of(node)].follows = false;
  bring_up(node, origin);
  kernel.emit({.kind = TraceEvent::Kind::Promoted, .node = node, .store = stores_.primary_of(node)});
}

void ServerFaults::end_split(NodeId node, const ChoiceId& origin) {
  const StoreId old = stores_.at(node, std::exchange(stores_[node].old_primary, Node::kNone));
  stores_[node].loyal_replicas = 0;
  stores_.note_new_routes();
  for (const ProcessId process : ids(config.clients))
    stores_.set_stale_at(process, stores_.stale_at(process) & ~just(node));
  lose_memory(old);
  stores_.overwrite(old, kNo<StoreId>);
  stores_[old].follows = rejoins();
  if (rejoins() && is_up(node)) replication_.copy_whole(old, origin);
  kernel.emit({.kind = TraceEvent::Kind::StaleEnded, .node = node, .store = old});
}

uint32_t ServerFaults::cut_replica(NodeId node, uint32_t replica) {
  // After a failover, the first primary stands in the place of the replica that took over.
  const uint32_t machine = replica == stores_[node].primary && !config.is_format_1 ? 0 : replica;
  ++stores_[stores_.at(node, machine)].cuts;
  kernel.emit({.kind = TraceEvent::Kind::Cut, .node = node, .store = stores_.at(node, machine)});
  return machine;
}

void ServerFaults::heal_replica(NodeId node, uint32_t machine, Duration waited, const ChoiceId& origin) {
  const StoreId store = stores_.at(node, machine);
  --stores_[store].cuts;
  kernel.emit({.kind = TraceEvent::Kind::Healed, .node = node, .store = store});
  if (stores_[store].cuts == 0) replication_.on_heal(store, waited, origin);
}

bool ServerFaults::evict(NodeId node, Evictable keys, const ChoiceId& label) {
  const StoreId primary = stores_.primary_of(node);
  std::vector<KeyId> evictable = stores_.keys_in_order();
  std::erase_if(evictable, [&](KeyId key) {
    const Entry entry = stores_.peek(primary, key);
    return keys == Evictable::All ? !entry.exists() : entry.deadline == kNo<EventId>;
  });
  if (evictable.empty()) return false;
  const KeyId key = evictable[kernel.choose(evictable.size(), label.about(ChoiceKind::Which))];
  const ClientId owner = stores_.peek(primary, key).writer;
  stores_.put(primary, key, {});
  replication_.send(node, key, label);
  kernel.emit({.kind = TraceEvent::Kind::Evicted, .owner = owner, .node = node, .store = primary, .key = key});
  return true;
}

// Steps a node's wall clock forward by `by`, so its keys' deadlines come that much sooner. Gives the step.
Range ServerFaults::move_deadlines(NodeId node, Range by, const ChoiceId& label) {
  std::vector<EventId> deadlines;
  for (const EventId id : ids(kernel.events())) {
    const Event& event = kernel.events()[id];
    if (event.kind == Event::Kind::Expire && event.node == node && failure_model().expires_by_wall_clock)
      deadlines.push_back(id);
  }
  const Range moved = kernel.scheduler().shift(deadlines, {-by.high, -by.low}, label);
  kernel.clocks.nodes[node].step(-moved.low);
  kernel.emit({.kind = TraceEvent::Kind::Jumped, .node = node, .amount = -moved.low.count(), .fault = label.fault});
  return {-moved.high, -moved.low};
}

void ServerFaults::step_clock(NodeId node, Range by, const ChoiceId& label) {
  const Range step = move_deadlines(node, by, label);
  Range& lead = stores_[node].lead;
  if (is_up(node) && failovers_ != 0 && config.servers.replicas != 0)
    lead = {lead.low + step.low, lead.high + step.high};
}

// Expiry replicates as an absolute time, and the replica's clock has made none of the primary's jumps.
void ServerFaults::adopt_clock(NodeId node, Duration apart, const ChoiceId& label) {
  const Range lead = std::exchange(stores_[node].lead, {});
  const Range by(-lead.high - apart, -lead.low + apart);
  if (by != Range{}) move_deadlines(node, by, label);
}

}  // namespace locklab
