#include "real/mirror.hpp"

#include <fmt/format.h>

#include "sim/world/parts.hpp"

namespace locklab {

void Cluster::prepare() {
  for (const NodeId node : ids(nodes_)) {
    if (!nodes_[node] || nodes_[node]->is_spent()) nodes_[node] = std::make_unique<RealNode>(site_, setup_, node);
  }
  for (const auto& node : nodes_) node->prepare();
}

Mirror::Mirror(ReplayHarness& harness, Cluster& cluster, Live& live)
    : world_(harness.world),
      scheduler_(harness.scheduler),
      cluster_(cluster),
      comparison_(harness.world, live),
      pool_(world_, comparison_,
            [this](StoreId store) { return std::make_unique<RedisConnection>(server(store).new_connection()); }),
      offsets_(world_.state.nodes.size()) {
  if (live.server.empty()) live.server = product_in(server(StoreId{}).order({"INFO", "server"}));
  const bool is_before_7_2 = live.server.starts_with("redis 7.0.") || live.server.starts_with("redis 6.");
  world_.fix_wait_rule(is_before_7_2 ? WaitRule::AllWrites : WaitRule::OwnWrites);
}

Runner Mirror::runner(StoreId store) {
  return [&target = server(store)](const std::vector<Command>& commands) { return target.run_all(commands); };
}

bool Mirror::is_serving(StoreId store) const {
  const Node& node = world_.state.nodes[world_.node_of(store)];
  return world_.which(store) == node.old_primary || (world_.which(store) == node.primary && node.is_up);
}

bool Mirror::drifts(NodeId node) const {
  return world_.fault(FaultKind::ClockDrift).is_on() && world_.fault(FaultKind::ClockDrift).may_hit(node);
}

Duration Mirror::wall_time(NodeId node) const {
  return FakeClock::kFirstReading + scheduler_.now().time_since_epoch() + world_.node_clocks[node].wall_offset +
         offsets_[node];
}

// A real key is alive through the millisecond of its deadline, so a command that ties with an expiry and comes
// first finds it, as in the model. A drifting clock is held back for as long as the schedule lets a key live.
void Mirror::set_clock(NodeId node) {
  for (const auto& [event, deadline] : deadlines_) {
    if (drifts(node) && deadline.first == node) offsets_[node] -= std::max(wall_time(node) - deadline.second, 0ms);
  }
  cluster_[node].clock().set(wall_time(node));
}

void Mirror::check_key(StoreId store, KeyId key) {
  const std::optional<Duration> real = comparison_.check_key(store, key, runner(store));
  if (!real) return;
  const NodeId node = world_.node_of(store);
  const EventId event = world_.peek(store, key).deadline;
  const bool is_new = deadlines_.try_emplace(event, node, wall_time(node) + *real).second;
  const Duration model = scheduler_.due(event) - scheduler_.now();
  const Range allowed = clocks::real(world_, node, Range(*real));
  if ((is_new || !drifts(node)) && (model < allowed.low || model > allowed.high)) {
    comparison_.disagree(store, "the TTL of " + world_.symbols.keys[key], in_words(model), in_words(*real));
  }
}

Value Mirror::execute(const TraceEvent& executed) {
  const Command& command = world_.symbols.commands[executed.command].words;
  RedisServer& target = server(executed.store);
  target.run_all({});
  const Node& node = world_.state.nodes[executed.node];
  if ((lower_case(command[0]) == "wait" || lower_case(command[0]) == "info") && node.is_up &&
      world_.which(executed.store) == node.primary) {
    cluster_[executed.node].acknowledge();
  }
  try {
    Value real = pool_.run(executed, command);
    for (const KeyId key : comparison_.keys_of(executed)) check_key(executed.store, key);
    return real;
  } catch (const Unreachable& cause) {
    target.fail(fmt::format("stopped answering: {}", cause.what()));
  } catch (const Disagreement&) {
    if (!drifts(executed.node) || world_.tally.time_readings == 0) throw;
    throw Inconclusive(
        "a real server's clock cannot drift as the model's does for a lock that reads the time from it; "
        "set faults.clock_drift.clocks=clients");
  }
}

ValueId Mirror::reply_to(const TraceEvent& executed) {
  set_clock(executed.node);
  const Value real = execute(executed);
  const Node& node = world_.state.nodes[executed.node];
  if (node.is_up && world_.which(executed.store) == node.primary) {
    if (executed.amount != 0) cluster_[executed.node].end_batch();
    if (executed.amount == 0 && world_.tracks_wait) cluster_[executed.node].extend_batch();
  }
  return world_.symbols.values.id_of(real);
}

// A server drops a key only when it is asked for it after its deadline. Left there, it would come back to life
// if the clock jumped back.
void Mirror::drop_expired(StoreId store, KeyId key) {
  const NodeId node = world_.node_of(store);
  const auto expiry = expired_.find({node, key});
  if (expiry == expired_.end() || world_.peek(store, key).exists()) return;
  cluster_[node].clock().set(expiry->second + 1ms);
  server(store).order({"EXISTS", world_.symbols.keys[key]});
  set_clock(node);
}

void Mirror::on_expired(const TraceEvent& fact) {
  if (is_serving(fact.store)) {
    drop_expired(fact.store, fact.key);
    check_key(fact.store, fact.key);
    comparison_.remark(fact.store, fmt::format("{}'s key has expired", world_.setup.name(fact.owner)),
                       as_typed({"EXISTS", world_.symbols.keys[fact.key]}), as_shown(Value::integer(0)));
  }
}

void Mirror::take_over(StoreId store) {
  for (const KeyId key : servers::keys_in_order(world_)) {
    drop_expired(store, key);
    check_key(store, key);
  }
  cluster_[world_.node_of(store)].resync();
}

void Mirror::evict(const TraceEvent& fact) {
  std::vector<std::string> spared;
  for (const KeyId key : servers::keys_in_order(world_)) {
    if (world_.peek(fact.store, key).view().expires) spared.push_back(world_.symbols.keys[key]);
  }
  cluster_[fact.node].evict(world_.symbols.keys[fact.key], spared);
  for (const KeyId key : servers::keys_in_order(world_)) check_key(fact.store, key);
  cluster_[fact.node].end_batch();
  comparison_.remark(fact.store, fmt::format("short of memory, it evicts {}'s key", world_.setup.name(fact.owner)),
                     "CONFIG SET maxmemory 1", "OK");
  comparison_.remark(fact.store, "", "CONFIG SET maxmemory 0", "OK");
}

void Mirror::on_outage(const TraceEvent& fact) {
  RealNode& node = cluster_[fact.node];
  const bool lives_on = world_.state.nodes[fact.node].old_primary != Node::kNone;
  switch (fact.kind) {
    case TraceEvent::Kind::Stopped:
      node.cut_power();
      return comparison_.remark(
          fact.store, "killed with SIGKILL; persistence: " + name_of(world_.fault(FaultKind::Restart).persistence));
    case TraceEvent::Kind::Rebooted:
      node.reboot();
      take_over(fact.store);
      return comparison_.remark(fact.store, "started again");
    case TraceEvent::Kind::Deposed:
      if (world_.state.nodes[fact.node].loyal_replicas != 0)
        throw Inconclusive("a live run cannot leave a replica with the old primary; set servers.replicas=1");
      node.depose(lives_on);
      return comparison_.remark(fact.store,
                                std::string(lives_on ? "cut off from its replicas" : "killed with SIGKILL") +
                                    "; what was held back of its stream is lost");
    case TraceEvent::Kind::Promoted:
      node.promote(world_.which(fact.store));
      for (uint32_t which = 0; which <= world_.setup.servers.replicas; ++which) {
        if (world_.state.stores[world_.store(fact.node, which)].follows && !node.machine(which).is_running())
          node.rejoin(which, false);
      }
      take_over(fact.store);
      return comparison_.remark(fact.store, "promoted", "REPLICAOF NO ONE", "OK");
    case TraceEvent::Kind::StaleEnded:
      server(fact.store).kill();
      if (world_.state.stores[fact.store].follows)
        node.rejoin(world_.which(fact.store), world_.state.nodes[fact.node].is_up);
      return comparison_.remark(fact.store, "killed with SIGKILL");
    default: return;
  }
}

void Mirror::observe(const TraceEvent& fact) {
  using Kind = TraceEvent::Kind;
  comparison_.narrate(fact);
  pool_.observe(fact);
  if (fact.node == kNo<NodeId>) return;

  if (fact.kind == Kind::DeadlineCancelled) {
    // The command that cancels it has yet to run, and must still find the key.
    set_clock(fact.node);
    deadlines_.erase(fact.deadline);
  }
  if (fact.kind == Kind::DeadlineCame) {
    // A drifting clock that is fast has got there already.
    const Duration deadline = deadlines_.extract(fact.deadline).mapped().second;
    if (drifts(fact.node)) offsets_[fact.node] += std::max(deadline - wall_time(fact.node), 0ms);
    Duration& latest = expired_[{fact.node, fact.key}];
    latest = std::max(latest, wall_time(fact.node));
  }
  set_clock(fact.node);
  if (fact.kind == Kind::Expired) on_expired(fact);
  if (fact.kind == Kind::Evicted) evict(fact);
  if (fact.kind == Kind::Saved) {
    cluster_[fact.node].take_snapshot();
    comparison_.remark(fact.store, "", "SAVE", "OK");
  }
  if (fact.kind == Kind::Copied && world_.is_disk(fact.store)) cluster_[fact.node].deliver_to_disk();
  if (fact.kind == Kind::Copied && !world_.is_disk(fact.store)) {
    cluster_[fact.node].deliver_to_replica(world_.which(fact.store));
    comparison_.remark(fact.store, "the next write of the held replication stream is let through");
  }
  on_outage(fact);
}

}  // namespace locklab
