#include "real/redis/node.hpp"

namespace locklab {

RealNode::RealNode(ServerSite& site, const Setup& setup, NodeId node)
    : persistence_(setup.faults[FaultKind::Restart].is_on() ? setup.faults[FaultKind::Restart].persistence
                                                            : Persistence::None) {
  for (uint32_t which = 0; which <= setup.servers.replicas; ++which) {
    machines_.push_back(std::make_unique<RedisServer>(site, &clock_, persistence_, setup.name(node, which)));
    if (which != 0) relays_[which];
  }
}

void RealNode::prepare() {
  snapshot_.reset();
  clock_.set(FakeClock::kFirstReading);
  machine(primary_).order({"FLUSHALL"});
  machine(primary_).order({"SCRIPT", "FLUSH"});
  for (auto& [which, relay] : relays_) {
    if (!relay) relay = std::make_unique<Relay>(machine(primary_), machine(which));
    relay->end_batch();
    while (!relay->is_idle()) relay->deliver_batch();
  }
  if (persistence_ == Persistence::EverySecond) journal_sizes_ = {file_size(machine(primary_).journal())};
}

void RealNode::end_batch() {
  for (auto& [which, relay] : relays_) relay->end_batch();
  if (persistence_ == Persistence::EverySecond) journal_sizes_.push_back(file_size(machine(primary_).journal()));
}

void RealNode::extend_batch() {
  for (auto& [which, relay] : relays_) relay->extend_batch();
}

void RealNode::take_snapshot() { snapshot_ = machine(primary_).save(); }

void RealNode::acknowledge() {
  for (auto& [which, relay] : relays_) relay->acknowledge();
}

void RealNode::deliver_to_disk() {
  invariant(journal_sizes_.size() > 1, "the model saves only what the primary has written");
  journal_sizes_.pop_front();
}

void RealNode::cut_power() {
  is_spent_ = true;
  machine(primary_).kill();
  if (persistence_ == Persistence::EverySecond) resize_file(machine(primary_).journal(), journal_sizes_.front());
}

// Until it is told not to, a server sweeps, and Redis 8 sweeps away a key in its last millisecond.
void RealNode::reboot() {
  clock_.set(clock_.reading() - 1ms);
  machine(primary_).start(snapshot_);
  machine(primary_).order({"PING"});
  clock_.set(clock_.reading() + 1ms);
}

void RealNode::depose(bool lives_on) {
  is_spent_ = true;
  for (auto& [which, relay] : relays_) relay.reset();
  RedisServer& old = machine(primary_);
  if (!lives_on) return old.kill();
  old.wait_until("lose its replicas", [&] { return old.info("replication", "connected_slaves") == "0"; });
}

void RealNode::promote(uint32_t which) {
  machine(which).order({"REPLICAOF", "NO", "ONE"});
  relays_.erase(which);
  primary_ = which;
}

void RealNode::rejoin(uint32_t which, bool is_linked) {
  machine(which).start_empty();
  relays_[which] = is_linked ? std::make_unique<Relay>(machine(primary_), machine(which)) : nullptr;
}

void RealNode::resync() {
  for (auto& [which, relay] : relays_) relay = std::make_unique<Relay>(machine(primary_), machine(which));
  if (persistence_ == Persistence::EverySecond) journal_sizes_ = {file_size(machine(primary_).journal())};
}

void RealNode::evict(const std::string& key, const std::vector<std::string>& spared) {
  RedisServer& primary = machine(primary_);
  std::vector<Command> restorations;
  for (const std::string& other : spared) {
    restorations.push_back({"PEXPIREAT", other, std::to_string(primary.order({"PEXPIRETIME", other}).number)});
    primary.order({"PERSIST", other});
  }
  // Under an allkeys policy the server could take any key. With a TTL, this is the only one that it can.
  primary.order({"EXPIRE", key, "60", "NX"});
  primary.order({"CONFIG", "SET", "maxmemory", "1"});
  primary.wait_until("evict " + key, [&] { return primary.run({"EXISTS", key}).is(0); });
  primary.order({"CONFIG", "SET", "maxmemory", "0"});
  // A deadline in its last millisecond would count as past.
  clock_.set(clock_.reading() - 1ms);
  for (const Command& restoration : restorations) primary.order(restoration);
  clock_.set(clock_.reading() + 1ms);
}

}  // namespace locklab
