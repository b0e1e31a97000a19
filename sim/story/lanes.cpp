#include "sim/story/lanes.hpp"

#include "sim/world/parts.hpp"

namespace locklab {

Table<LaneId, Lane> Lanes::all() const {
  Table<LaneId, Lane> lanes;
  for (const ClientId client : ids(world_.roles)) {
    lanes.push_back({world_.setup.name(client), false, index(world_.roles[client].lock)});
  }
  for (const StoreId store : ids(world_.state.stores)) {
    if (!world_.is_disk(store)) {
      lanes.push_back({world_.setup.name(world_.node_of(store), world_.which(store)), true});
    }
  }
  return lanes;
}

LaneId Lanes::of(StoreId store) const {
  const NodeId node = world_.node_of(store);
  const uint32_t machine = world_.is_disk(store) ? world_.state.nodes[node].primary : world_.which(store);
  return id_at<LaneId>(world_.roles.size() + size_t{index(node)} * (world_.setup.servers.replicas + 1) + machine);
}

std::vector<LaneId> Lanes::reached_by(ClientId client, NodeId node) const {
  std::vector<LaneId> lanes;
  for (const NodeId each : ids(world_.state.nodes)) {
    if (node != kNo<NodeId> && node != each) continue;
    const StoreId store = servers::route(world_, world_.process_of(client), each);
    lanes.push_back(store != kNo<StoreId> ? of(store) : of_primary(each));
  }
  return lanes;
}

LaneState Lanes::state_of(ClientId client) const {
  const Contender& me = world_.state.contenders[client];
  const Process& process = world_.state.processes[world_.process_of(client)];
  Condition condition =
      me.stage == Stage::Waiting || me.stage == Stage::Finished ? Condition::Idle : Condition::Active;
  if (me.holds) condition = Condition::Holding;
  if (process.is_paused) condition = me.holds ? Condition::PausedHolding : Condition::Paused;
  return {of(client), me.stage == Stage::Dead ? Condition::Dead : condition, process.cut_from != 0};
}

LaneState Lanes::state_of(StoreId store) const {
  const Node& node = world_.state.nodes[world_.node_of(store)];
  const Store& copy = world_.state.stores[store];
  const uint32_t which = world_.which(store);
  const bool is_up = copy.follows || which == node.old_primary || (which == node.primary && node.is_up);
  LaneState state{of(store), is_up ? Condition::Up : Condition::Down,
                  (copy.follows && copy.cuts != 0) || which == node.old_primary};
  // A lock may go by another name than the one that it was given. Of a line of keys, the first is the holder's.
  std::map<LockId, std::pair<int64_t, LaneId>> firsts;
  for (const KeyId key : servers::keys_in_order(world_, true)) {
    const Entry entry = world_.peek(store, key);
    if (!entry.exists()) continue;
    const Value& value = world_.symbols.values[entry.value];
    if (index(key) < world_.setup.workload.keys) state.owners.push_back(of(entry.writer));
    const bool is_taken = world_.server_kind().nature == Nature::Cache
                              ? entry.deadline != kNo<EventId>
                              : entry.writer != world_.setup.probe() || world_.state.progress.is_probing();
    if (is_taken && servers::is_lock(world_, key, entry)) {
      const std::pair mine(value.number, of(entry.writer));
      auto& first = firsts.try_emplace(world_.roles[entry.writer].lock, mine).first->second;
      first = std::min(first, mine);
    }
    const std::string& name = world_.symbols.keys[key];
    state.keys.push_back(
        {is_hidden(name) ? name.substr(kHeldKey.size()) : name, world_.server_kind().show(value), {}});
    if (entry.deadline != kNo<EventId>) state.keys.back().expires = due_(entry.deadline);
  }
  if (!state.owners.empty()) return state;
  for (const auto& [lock, first] : firsts) state.owners.push_back(first.second);
  return state;
}

}  // namespace locklab
