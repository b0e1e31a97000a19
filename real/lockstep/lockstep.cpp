#include "real/lockstep/lockstep.hpp"

#include "real/lockstep/connection_pool.hpp"
#include "real/lockstep/server_clocks.hpp"

namespace locklab {

namespace {

class Lockstep final : public Observer {
 public:
  Lockstep(ReplayHarness& harness, RealServers& servers, Live& live)
      : world_(harness.world),
        stores_(world_.stores),
        scheduler_(harness.scheduler),
        servers_(servers),
        clocks_(world_),
        comparison_(world_, live),
        pool_(world_, comparison_,
              [this](StoreId store) { return server_of(store).connect({}, stores_.which(store)); }) {
    world_.cluster.commands.filter_replies([this](const TraceEvent& executed) {
      Value real;
      guarded(executed.node, [&] { real = execute(executed); });
      return world_.symbols.values.id_of(real);
    });
  }
  Lockstep(const Lockstep&) = delete;
  ~Lockstep() override { world_.cluster.commands.filter_replies({}); }

  void observe(const TraceEvent& event) override {
    guarded(event.node == kNo<NodeId> ? NodeId{} : event.node, [&] {
      comparison_.narrate(event);
      pool_.observe(event);
      if (event.node != kNo<NodeId>) follow(event);
    });
  }

 private:
  using Kind = TraceEvent::Kind;

  void guarded(NodeId node, const std::function<void()>& step) {
    try {
      step();
    } catch (const Unreachable& cause) {
      servers_[node]->fail(fmt::format("stopped answering: {}", cause.what()));
    }
  }

  RealServer& server_of(StoreId store) { return *servers_[stores_.node_of(store)]; }
  const std::string& name_of(KeyId key) const { return world_.symbols.keys[key].name; }
  bool drifts(NodeId node) const { return world_.kernel.clocks.nodes[node].drifts(); }

  /// The clock of a server with replicas is its machine's, and so the same for all locks.
  ServerClocks::ClockId clock_for(NodeId node, ClientId client) const {
    return {node, servers_[node]->replicas() != nullptr ? LockId{} : world_.workload.role(client).lock};
  }
  Duration set_clock(NodeId node, ClientId client = {}) {
    const Duration reading = clocks_.reading(clock_for(node, client));
    servers_[node]->set_clock(reading);
    return reading;
  }

  Value execute(const TraceEvent& executed) {
    const Duration reading = set_clock(executed.node, executed.client);
    servers_[executed.node]->await_clock(stores_.which(executed.store));
    ReplicaControl* replicas = stores_.is_primary(executed.store) ? servers_[executed.node]->replicas() : nullptr;
    const Command& command = world_.symbols.commands[executed.command].words;
    if (replicas != nullptr && (lower_case(command[0]) == "wait" || lower_case(command[0]) == "info"))
      replicas->acknowledge();
    // On Redis 7.0 a WAIT awaits every write before its connection's last command, and here AUTH is one.
    if (replicas != nullptr && lower_case(command[0]) == "wait" &&
        (executed.is_unheeded || (replicas->awaits_all_writes() && pool_.is_unused(executed)))) {
      comparison_.remark(executed.store,
                         executed.is_unheeded
                             ? "this WAIT's connection has closed (not sent)"
                             : "locklab's own AUTH would change the reply to a new connection's WAIT (not sent)");
      return world_.symbols.values[executed.value];
    }
    try {
      Value real = pool_.run(executed, command);
      for (const KeyId key : comparison_.keys_of(executed)) check_key(executed.store, key, reading);
      for (const Change& change : executed.effect->changes) check_time(executed, change, reading);
      clocks_.on_command();
      if (replicas != nullptr && (executed.amount != 0 || world_.cluster.replication.tracks_wait()))
        replicas->on_command(executed.amount != 0);
      return real;
    } catch (const Disagreement&) {
      if (!drifts(executed.node) || !world_.stats.occurred.has(Occurrence::ReadingOfTime)) throw;
      throw Inconclusive(
          "a real server's clock cannot drift as the model's does for a lock that reads the time from it; "
          "set faults.clock_drift.clocks=clients");
    }
  }

  /// False if the server cannot show it.
  bool check_key(StoreId store, KeyId key, Duration reading) {
    const std::optional<RealKey> real = server_of(store).inspect(stores_.which(store), name_of(key));
    if (real) comparison_.check_key(store, key, *real);
    if (!real || !real->ttl) return real.has_value();
    const NodeId node = stores_.node_of(store);
    const EventId deadline = stores_.peek(store, key).deadline;
    const bool is_new =
        clocks_.add(deadline, clock_for(node, {}), {reading + *real->ttl, reading + *real->ttl + 1ms});
    const Duration model = scheduler_.due(deadline) - scheduler_.now();
    const Range allowed = world_.kernel.clocks.nodes[node].real(Range(*real->ttl));
    if ((is_new || !drifts(node)) && (model < allowed.low || model > allowed.high))
      comparison_.disagree(store, "the TTL of " + name_of(key), in_words(model), in_words(*real->ttl));
    return true;
  }

  void check_time(const TraceEvent& executed, const Change& change, Duration reading) {
    if (change.expiry != Expiry::Renewed) return;
    if (!change.is_stored)
      throw Inconclusive("a live run cannot let a connection idle for hours; shorten the work");
    const std::optional<Duration> stored = servers_[executed.node]->time_in(name_of(change.key));
    if (!stored) return;
    const bool is_whole_seconds = change.ttl.high - change.ttl.low > 1ms;
    const Range readings =
        is_whole_seconds ? Range(*stored + 999ms, *stored + 1s) : Range(*stored - 1ms, *stored + 1ms);
    const Duration real = readings.high - reading;
    if (real < change.ttl.low || real > change.ttl.high)
      comparison_.disagree(executed.store, "the time in " + name_of(change.key), in_words(change.ttl),
                           in_words(real));
    const ServerClocks::ClockId clock = clock_for(executed.node, executed.client);
    clocks_.make_monotonic(clock, reading);
    clocks_.add(stores_.peek(executed.store, change.key).deadline, clock, readings);
  }

  void follow(const TraceEvent& event) {
    if (event.kind == Kind::DeadlineCancelled) return clocks_.on_cancelled(event.deadline);
    if (event.kind == Kind::DeadlineCame) {
      const std::optional<Duration> passed = clocks_.on_passed(event.deadline);
      Duration& latest = expired_[{event.node, event.key}];
      latest = std::max(latest, passed.value_or(latest));
      return;
    }
    RealServer& server = *servers_[event.node];
    if (server.replicas() != nullptr) set_clock(event.node);
    switch (event.kind) {
      case Kind::Blocked: return confirm_block(event);
      case Kind::Expired: return expire(event);
      case Kind::ServerCrashed:
        server.kill();
        return comparison_.remark(event.store, "killed with SIGKILL" + persistence_of(server));
      case Kind::ServerRestarted:
        server.start();
        if (server.replicas() != nullptr) take_over(event.store);
        return comparison_.remark(event.store, "started again");
      default:
        if (server.replicas() != nullptr) follow_copies(event, *server.replicas());
    }
  }

  std::string persistence_of(RealServer& server) const {
    if (server.replicas() == nullptr) return "";
    return "; persistence: " + locklab::name_of(world_.setup.faults[FaultKind::Restart].persistence);
  }

  void confirm_block(const TraceEvent& blocked) {
    if (!world_.setup.server().failure.has_connection_locks) return;
    const Value real = pool_.connection_of(blocked).run_at_once(world_.symbols.commands[blocked.command].words, {});
    if (!real.failed()) comparison_.disagree(blocked.store, "whether a row is locked", "it is", as_shown(real));
    comparison_.remark(blocked.store, "with NOWAIT, it gets " + as_shown(real));
  }

  void expire(const TraceEvent& expired) {
    if (world_.setup.server().on_expire != nullptr) return end_lease(expired);
    if (!stores_.is_primary(expired.store) && !stores_.is_old_primary(expired.store)) return;
    if (!settle_key(expired.store, expired.key))
      return comparison_.remark(expired.store, "by SET timestamp, NOW() passes " + name_of(expired.key));
    comparison_.remark(expired.store, fmt::format("{}'s key has expired", world_.setup.name(expired.owner)),
                       as_typed({"EXISTS", name_of(expired.key)}), as_shown(Value::integer(0)));
  }

  /// A server drops a key only when it is asked for it after its deadline. Left there, it would come back to life
  /// if the clock went back.
  bool settle_key(StoreId store, KeyId key) {
    const NodeId node = stores_.node_of(store);
    if (const auto expiry = expired_.find({node, key});
        expiry != expired_.end() && !stores_.peek(store, key).exists())
      server_of(store).drop_expired(stores_.which(store), name_of(key), expiry->second);
    return servers_[node]->replicas() != nullptr && check_key(store, key, set_clock(node));
  }

  /// A real lease ends at some time within a window, and on a clock that cannot be set.
  void end_lease(const TraceEvent& expired) {
    const ServerModel& model = world_.setup.server();
    const Key& lease = world_.symbols.keys[expired.key];
    const Command command = model.on_expire(lease.name);
    const Value reply = servers_[expired.node]->connect({}, 0)->run(command);
    if (reply.failed()) comparison_.disagree(expired.store, model.name_of(lease), "it ends now", as_shown(reply));
    comparison_.remark(expired.store,
                       fmt::format("{}'s {} has run out, so locklab ends it", world_.setup.name(expired.owner),
                                   model.wording.lease),
                       as_typed(command), as_shown(reply));
    pool_.check_messages(expired.store);
  }

  void take_over(StoreId store) {
    for (const KeyId key : stores_.keys_in_order()) settle_key(store, key);
    server_of(store).replicas()->resync();
  }

  void follow_copies(const TraceEvent& event, ReplicaControl& replicas) {
    const Node& node = stores_[event.node];
    switch (event.kind) {
      case Kind::Evicted: return evict(event, replicas);
      case Kind::Saved: replicas.take_snapshot(); return comparison_.remark(event.store, "", "SAVE", "OK");
      case Kind::Copied:
        if (stores_.is_disk(event.store)) return replicas.deliver_to_disk();
        replicas.deliver_to_replica(stores_.which(event.store));
        return comparison_.remark(event.store, "the next write of the held replication stream is let through");
      case Kind::Deposed:
        if (node.loyal_replicas != 0)
          throw Inconclusive("a live run cannot leave a replica with the old primary; set servers.replicas=1");
        replicas.depose(node.is_split());
        deposed_[event.node] = event.store;
        return comparison_.remark(
            event.store, std::string(node.is_split() ? "cut off from its replicas" : "killed with SIGKILL") +
                             "; what was held back of its stream is lost");
      case Kind::Promoted:
        replicas.promote(stores_.which(event.store));
        if (const StoreId lost = deposed_[event.node]; !node.is_split())
          replicas.retire(stores_.which(lost), stores_[lost].follows, false);
        take_over(event.store);
        return comparison_.remark(event.store, "promoted", "REPLICAOF NO ONE", "OK");
      case Kind::StaleEnded:
        replicas.retire(stores_.which(event.store), stores_[event.store].follows, node.is_up);
        return comparison_.remark(event.store, "killed with SIGKILL");
      default: return;
    }
  }

  void evict(const TraceEvent& evicted, ReplicaControl& replicas) {
    std::vector<std::string> spared;
    for (const KeyId key : stores_.keys_in_order()) {
      if (stores_.peek(evicted.store, key).view().expires) spared.push_back(name_of(key));
    }
    replicas.evict(name_of(evicted.key), spared);
    for (const KeyId key : stores_.keys_in_order()) check_key(evicted.store, key, set_clock(evicted.node));
    replicas.on_command(true);
    comparison_.remark(evicted.store,
                       fmt::format("short of memory, it evicts {}'s key", world_.setup.name(evicted.owner)),
                       "CONFIG SET maxmemory 1", "OK");
    comparison_.remark(evicted.store, "", "CONFIG SET maxmemory 0", "OK");
  }

  World& world_;
  const Stores& stores_;
  const ReplayScheduler& scheduler_;
  RealServers& servers_;
  ServerClocks clocks_;
  Comparison comparison_;
  ConnectionPool pool_;
  /// For each key that has expired on a node, the latest reading at which it did.
  std::map<std::pair<NodeId, KeyId>, Duration> expired_;
  std::map<NodeId, StoreId> deposed_;
};

}  // namespace

Result replay_in_lockstep(ReplayHarness& harness, RealServers& servers, const Schedule& schedule,
                          std::optional<Property> shown, Live& live) {
  for (const auto& server : servers) {
    if (server->replicas() == nullptr && !server->is_running()) server->start();
    server->prepare();
  }
  if (live.server.empty()) live.server = servers.front()->product();
  if (ReplicaControl* replicas = servers.front()->replicas())
    harness.world.cluster.replication.fix_wait_rule(replicas->awaits_all_writes() ? WaitRule::AllWrites
                                                                                  : WaitRule::OwnWrites);
  Lockstep lockstep(harness, servers, live);
  return replay(harness, schedule, shown, &lockstep);
}

}  // namespace locklab
