#include "real/redis/node.hpp"

#include "sim/cluster/cluster.hpp"
#include "sim/kernel/clocks.hpp"

namespace locklab {

RedisNode::RedisNode(const Setup& setup, NodeId node, const std::string& program, ClockMode mode)
    : setup_(setup), node_(node), mode_(mode), persistence_(persistence_in(setup)), site_(program) {
  start_machines();
}

// Valkey sees a step of its clock a little late, and a client's command must not come before that.
void RedisNode::await_clock(uint32_t which) { machine(which).run_all({}); }

void RedisNode::start_machines() {
  relays_.clear();
  machines_.clear();
  primary_ = 0;
  for (uint32_t which = 0; which <= setup_.servers.replicas; ++which) {
    machines_.push_back(std::make_unique<RedisServer>(site_, mode_ == ClockMode::Real ? nullptr : &clock_,
                                                      persistence_, setup_.name(node_, which)));
    if (which != 0) relays_[which];
  }
}

std::unique_ptr<Connection> RedisNode::connect(ProcessId /*process*/, uint32_t which) {
  return std::make_unique<RedisConnection>(
      machine(which).new_connection(mode_ == ClockMode::Real ? kLongestDuration : kPatience));
}

std::optional<RealKey> RedisNode::inspect(uint32_t which, const std::string& key) {
  return read_key(key, [&](const std::vector<Command>& commands) { return machine(which).run_all(commands); });
}

// A real key is alive through the millisecond of its deadline, so a command that ties with an expiry and comes
// first finds it, as in the model.
void RedisNode::drop_expired(uint32_t which, const std::string& key, Duration deadline) {
  clock_.set(deadline + 1ms);
  machine(which).order({"EXISTS", key});
}

bool RedisNode::awaits_all_writes() {
  const std::string version = product();
  return version.starts_with("redis 7.0.") || version.starts_with("redis 6.");
}

void RedisNode::prepare() {
  snapshot_.reset();
  clock_.set(kEpoch);
  if (std::exchange(is_spent_, false)) start_machines();
  primary().order({"FLUSHALL"});
  primary().order({"SCRIPT", "FLUSH"});
  for (auto& [which, relay] : relays_) {
    if (!relay) relay = std::make_unique<Relay>(primary(), machine(which));
    relay->end_batch();
    while (!relay->is_idle()) relay->deliver_batch();
  }
  if (persistence_ == Persistence::EverySecond) journal_sizes_ = {file_size(primary().journal())};
}

void RedisNode::on_command(bool has_written) {
  for (auto& [which, relay] : relays_) has_written ? relay->end_batch() : relay->extend_batch();
  if (has_written && persistence_ == Persistence::EverySecond)
    journal_sizes_.push_back(file_size(primary().journal()));
}

void RedisNode::acknowledge() {
  for (auto& [which, relay] : relays_) relay->acknowledge();
}

void RedisNode::deliver_to_disk() {
  invariant(journal_sizes_.size() > 1, "the model saves only what the primary has written");
  journal_sizes_.pop_front();
}

void RedisNode::kill() {
  is_spent_ = true;
  primary().kill();
  if (persistence_ == Persistence::EverySecond) resize_file(primary().journal(), journal_sizes_.front());
}

// Until it is told not to, a server sweeps, and Redis 8 sweeps away a key in its last millisecond.
void RedisNode::start() {
  clock_.set(clock_.reading() - 1ms);
  primary().start(snapshot_);
  primary().order({"PING"});
  clock_.set(clock_.reading() + 1ms);
}

void RedisNode::depose(bool lives_on) {
  is_spent_ = true;
  for (auto& [which, relay] : relays_) relay.reset();
  RedisServer& old = primary();
  if (!lives_on) return old.kill();
  old.wait_until("lose its replicas", [&] { return old.info("replication", "connected_slaves") == "0"; });
}

void RedisNode::promote(uint32_t which) {
  machine(which).order({"REPLICAOF", "NO", "ONE"});
  relays_.erase(which);
  primary_ = which;
}

void RedisNode::retire(uint32_t which, bool returns, bool is_linked) {
  machine(which).kill();
  if (!returns) return;
  machine(which).start_empty();
  relays_[which] = is_linked ? std::make_unique<Relay>(primary(), machine(which)) : nullptr;
}

void RedisNode::resync() {
  for (auto& [which, relay] : relays_) relay = std::make_unique<Relay>(primary(), machine(which));
  if (persistence_ == Persistence::EverySecond) journal_sizes_ = {file_size(primary().journal())};
}

void RedisNode::evict(const std::string& key, const std::vector<std::string>& spared) {
  RedisServer& server = primary();
  std::vector<Command> restorations;
  for (const std::string& other : spared) {
    restorations.push_back({"PEXPIREAT", other, std::to_string(server.order({"PEXPIRETIME", other}).number)});
    server.order({"PERSIST", other});
  }
  // Under an allkeys policy the server could take any key. With a TTL, this is the only one that it can.
  server.order({"EXPIRE", key, "60", "NX"});
  server.order({"CONFIG", "SET", "maxmemory", "1"});
  server.wait_until("evict " + key, [&] { return server.run({"EXISTS", key}).is(0); });
  server.order({"CONFIG", "SET", "maxmemory", "0"});
  // A deadline in its last millisecond would count as past.
  clock_.set(clock_.reading() - 1ms);
  for (const Command& restoration : restorations) server.order(restoration);
  clock_.set(clock_.reading() + 1ms);
}

}  // namespace locklab
