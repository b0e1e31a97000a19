#include "story/lanes.hpp"

namespace locklab {
namespace {

/// The locks that connections hold, and then the stored keys, each by the name that a reader sees.
std::vector<KeyId> shown_keys(const World& world) {
  std::vector<KeyId> keys = world.stores.keys_in_order(&Key::is_shown);
  std::ranges::sort(keys, {}, [&](KeyId id) {
    const Key& key = world.symbols.keys[id];
    return std::pair(key.is_stored(), world.setup.server().name_of(key));
  });
  return keys;
}

}  // namespace

Table<LaneId, Lane> Lanes::all() const {
  Table<LaneId, Lane> lanes;
  for (const ClientId client : world_.workload.clients()) {
    lanes.push_back({world_.setup.name(client), false, index(world_.workload.role(client).lock)});
  }
  for (const StoreId store : world_.stores.all()) {
    if (!world_.stores.is_disk(store)) {
      lanes.push_back({world_.setup.name(world_.stores.node_of(store), world_.stores.which(store)), true});
    }
  }
  return lanes;
}

LaneId Lanes::of(StoreId store) const {
  const NodeId node = world_.stores.node_of(store);
  const uint32_t machine = world_.stores.is_disk(store) ? world_.stores[node].primary : world_.stores.which(store);
  return id_at<LaneId>(world_.workload.clients().size() +
                       size_t{index(node)} * (world_.setup.servers.replicas + 1) + machine);
}

std::vector<LaneId> Lanes::reached_by(ClientId client, NodeId node) const {
  std::vector<LaneId> lanes;
  for (const NodeId each : Ids<NodeId>(world_.setup.servers.nodes)) {
    if (node != kNo<NodeId> && node != each) continue;
    const StoreId store = world_.stores.route(world_.kernel.process_of(client), each);
    lanes.push_back(store != kNo<StoreId> ? of(store) : of_primary(each));
  }
  return lanes;
}

LaneState Lanes::state_of(ClientId client) const {
  const Contender& me = world_.workload.contender(client);
  const ProcessId process = world_.kernel.process_of(client);
  Condition condition =
      me.stage == Stage::Waiting || me.stage == Stage::Finished ? Condition::Idle : Condition::Active;
  if (me.holds) condition = Condition::Holding;
  if (world_.kernel.inbox.is_paused(process)) condition = me.holds ? Condition::PausedHolding : Condition::Paused;
  return {of(client), me.stage == Stage::Dead ? Condition::Dead : condition,
          world_.kernel.links.cut_from(process) != 0};
}

LaneState Lanes::state_of(StoreId store) const {
  const Node& node = world_.stores[world_.stores.node_of(store)];
  const Store& copy = world_.stores[store];
  const uint32_t which = world_.stores.which(store);
  const bool is_up = copy.follows || which == node.old_primary || (which == node.primary && node.is_up);
  LaneState state{of(store), is_up ? Condition::Up : Condition::Down,
                  (copy.follows && copy.cuts != 0) || which == node.old_primary};
  const ServerModel& model = world_.setup.server();
  // A lock may go by another name than the one that it was given. Of a line of keys, the first is the holder's.
  std::map<LockId, std::pair<int64_t, LaneId>> firsts;
  for (const KeyId key : shown_keys(world_)) {
    const Entry entry = world_.stores.peek(store, key);
    if (!entry.exists()) continue;
    const Value& value = world_.symbols.values[entry.value];
    if (index(key) < world_.setup.workload.keys) state.owners.push_back(of(entry.writer));
    const bool is_taken = model.wording.lock_is_one_key
                              ? entry.deadline != kNo<EventId>
                              : entry.writer != world_.setup.recovery_client() || world_.run_end.is_recovering();
    if (is_taken &&
        (index(key) < world_.setup.workload.keys || model.wording.may_be_lock(value, entry.view().expires))) {
      const std::pair mine(value.number, of(entry.writer));
      auto& first = firsts.try_emplace(world_.workload.role(entry.writer).lock, mine).first->second;
      first = std::min(first, mine);
    }
    state.keys.push_back({model.name_of(world_.symbols.keys[key]), model.wording.show(value), {}});
    if (entry.deadline != kNo<EventId>) state.keys.back().expires = due_(entry.deadline);
  }
  if (!state.owners.empty()) return state;
  for (const auto& [lock, first] : firsts) state.owners.push_back(first.second);
  return state;
}

}  // namespace locklab
