#include "sim/world/parts.hpp"

namespace locklab::outages {
namespace {

/// The first primary, if it has come back as a replica, is the last.
std::vector<uint8_t> replicas_of(const World& w, NodeId node) {
  std::vector<uint8_t> replicas;
  for (uint32_t turn = 1; turn <= w.setup.servers.replicas + 1; ++turn) {
    const auto which = static_cast<uint8_t>(turn % (w.setup.servers.replicas + 1));
    if (w.state.stores[w.store(node, which)].follows) replicas.push_back(which);
  }
  return replicas;
}

/// A lost primary comes back as a replica. Only WAIT and a further failover could tell.
bool rejoins(const World& w) { return w.tracks_wait || w.fault(FaultKind::Failover).count > 1; }

void mark_laggards(World& w, NodeId node) {
  const auto missing = [&](uint8_t which) {
    return std::ranges::count_if(w.state.backlog, [&](const Write& write) {
      return write.to == w.store(node, which) && write.ends_batch != 0;
    });
  };
  const std::vector<uint8_t> replicas = replicas_of(w, node);
  const auto least = missing(std::ranges::min(replicas, {}, missing));
  for (const uint8_t which : replicas) w.state.stores[w.store(node, which)].is_behind = missing(which) > least;
}

template <class T>
T pick_among(World& w, const std::vector<T>& options, const ChoiceId& label) {
  return options[w.scheduler.choose(static_cast<uint32_t>(options.size()), label.about(ChoiceKind::Which))];
}

void take_down(World& w, NodeId node, Event::Kind comeback, const ChoiceId& label) {
  w.state.nodes[node].is_up = false;
  recovery::begin_busy(w);
  replication::drop_backlog(w, node);
  links::on_outage(w, node);
  w.origins[w.post({.kind = comeback, .node = node}, w.fault(label.fault).down, label.about(ChoiceKind::Length))] =
      label;
}

void bring_up(World& w, NodeId node, const ChoiceId& origin) {
  w.state.nodes[node].is_up = true;
  replication::resync(w, node, origin);
  links::on_return(w, node);
  recovery::end_busy(w);
}

/// The old primary lives on, cut off from one or more of its replicas, and some clients still reach it.
void split_brain(World& w, NodeId node, ChoiceId label) {
  w.state.nodes[node].old_primary = w.state.nodes[node].primary;
  recovery::begin_busy(w);
  if (w.tracks_wait && !w.setup.is_format_1) {
    const auto replicas = static_cast<uint32_t>(replicas_of(w, node).size());
    w.state.nodes[node].loyal_replicas =
        static_cast<uint8_t>(w.scheduler.choose(replicas, label.about(ChoiceKind::Variant)));
  }
  label = label.about(ChoiceKind::Side);
  for (const ProcessId process : ids(w.setup.clients)) {
    label.client = w.first_client(process);
    if (w.scheduler.choose(2, label) == 1) w.state.processes[process].stale_at |= just(node);
  }
}

}  // namespace

bool restart(World& w, const ChoiceId& label) {
  const NodeId node = faults::pick_node(w, label);
  if (!w.state.nodes[node].is_up) return false;
  take_down(w, node, Event::Kind::Reboot, label);
  const StoreId primary = w.store(node, w.state.nodes[node].primary);
  const bool is_consensus = w.server_kind().nature == Nature::Consensus;
  const Persistence persistence = is_consensus ? Persistence::Always : w.fault(FaultKind::Restart).persistence;
  (is_consensus ? servers::stop_leases : servers::lose_memory)(w, primary);
  if (persistence == Persistence::None) replication::overwrite(w, primary, kNo<StoreId>);
  if (persistence == Persistence::EverySecond || persistence == Persistence::Snapshot) {
    replication::overwrite(w, primary, w.store(node, w.stores_per_node - 1));
  }
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Stopped, .node = node, .store = primary, .fault = label.fault};
  });
  return true;
}

void on_reboot(World& w, NodeId node, const ChoiceId& origin) {
  if (w.server_kind().nature == Nature::Consensus) servers::renew_leases(w, w.store(node, 0), origin);
  bring_up(w, node, origin);
  w.tell([&] {
    return TraceEvent{
        .kind = TraceEvent::Kind::Rebooted, .node = node, .store = w.store(node, w.state.nodes[node].primary)};
  });
}

bool fail_over(World& w, const ChoiceId& label) {
  // An election loses nothing, so clients see what they would of a restart.
  if (w.server_kind().nature == Nature::Consensus) return restart(w, label);
  const NodeId node = faults::pick_node(w, label);
  const Node before = w.state.nodes[node];
  if (!before.is_up || before.old_primary != Node::kNone || replicas_of(w, node).empty()) return false;
  if (w.fault(FaultKind::Failover).promotes == Promotion::Freshest) mark_laggards(w, node);
  take_down(w, node, Event::Kind::Promote, label);
  const StoreId primary = w.store(node, before.primary);
  if (w.fault(FaultKind::Failover).stale.high > 0ms) {
    split_brain(w, node, label);
  } else {
    servers::lose_memory(w, primary);
    replication::overwrite(w, primary, kNo<StoreId>);
  }
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Deposed, .node = node, .store = primary}; });
  return true;
}

void on_promote(World& w, NodeId node, const ChoiceId& origin) {
  Node& me = w.state.nodes[node];
  std::vector<uint8_t> heirs = replicas_of(w, node);
  std::erase_if(
      heirs, [&](uint8_t which) { return std::exchange(w.state.stores[w.store(node, which)].is_behind, false); });
  const StoreId lost = w.store(node, std::exchange(me.primary, pick_among(w, heirs, origin)));
  w.state.stores[lost].follows = rejoins(w) && me.old_primary == Node::kNone;
  const StoreId primary = w.store(node, me.primary);
  w.state.stores[primary].follows = false;
  bring_up(w, node, origin);
  if (me.old_primary != Node::kNone) {
    w.origins[w.post({.kind = Event::Kind::StaleEnd, .node = node}, w.fault(FaultKind::Failover).stale,
                     origin.about(ChoiceKind::Aftermath))] = origin;
  }
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Promoted, .node = node, .store = primary}; });
  clocks::change_hands(w, node, origin);
}

void on_stale_end(World& w, NodeId node, const ChoiceId& origin) {
  const StoreId old = w.store(node, std::exchange(w.state.nodes[node].old_primary, Node::kNone));
  w.state.nodes[node].loyal_replicas = 0;
  for (Process& process : w.state.processes) process.stale_at &= ~just(node);
  servers::lose_memory(w, old);
  replication::overwrite(w, old, kNo<StoreId>);
  w.state.stores[old].follows = rejoins(w);
  if (w.state.stores[old].follows && w.state.nodes[node].is_up) replication::copy_whole(w, old, origin);
  recovery::end_busy(w);
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::StaleEnded, .node = node, .store = old}; });
}

bool evict(World& w, const ChoiceId& label) {
  const NodeId node = faults::pick_node(w, label);
  const StoreId primary = w.store(node, w.state.nodes[node].primary);
  std::vector<KeyId> keys = servers::keys_in_order(w);
  std::erase_if(keys, [&](KeyId key) {
    const Entry entry = w.peek(primary, key);
    return w.fault(FaultKind::Evict).keys == Evictable::All ? !entry.exists() : entry.deadline == kNo<EventId>;
  });
  if (!w.state.nodes[node].is_up || keys.empty() || w.server_kind().nature != Nature::Cache) return false;
  const KeyId key = pick_among(w, keys, label);
  const ClientId owner = w.peek(primary, key).writer;
  servers::put(w, primary, key, {});
  replication::send(w, node, {&key, 1}, label, {w.setup.probe(), kNo<Slot>});
  w.tell([&] {
    return TraceEvent{
        .kind = TraceEvent::Kind::Evicted, .owner = owner, .node = node, .store = primary, .key = key};
  });
  return true;
}

}  // namespace locklab::outages
