#pragma once

#include "real/real_server.hpp"
#include "real/redis/relay.hpp"

namespace locklab {

/// A node on real Redis servers: a primary, its replicas and its disk, on one clock.
class RedisNode final : public RealServer, private ReplicaControl {
 public:
  RedisNode(const Setup& setup, NodeId node, const std::string& program, ClockMode mode);

  std::string product() override { return product_in(primary().order({"INFO", "server"})); }
  std::unique_ptr<Connection> connect(ProcessId process, uint32_t which) override;
  /// After a fault, it takes new servers.
  void prepare() override;
  /// It also cuts from the append-only file what had not reached the disk.
  void kill() override;
  void start() override;
  bool is_running() const override { return machines_.at(primary_)->is_running(); }
  [[noreturn]] void fail(const std::string& cause) const override { machines_.at(primary_)->fail(cause); }

  void set_clock(Duration reading) override { clock_.set(reading); }
  void await_clock(uint32_t which) override;
  std::optional<RealKey> inspect(uint32_t which, const std::string& key) override;
  void drop_expired(uint32_t which, const std::string& key, Duration deadline) override;
  ReplicaControl* replicas() override { return this; }

 private:
  void on_command(bool has_written) override;
  void deliver_to_replica(uint32_t which) override { relays_.at(which)->deliver_batch(); }
  void deliver_to_disk() override;
  void acknowledge() override;
  bool awaits_all_writes() override;
  void take_snapshot() override { snapshot_ = primary().save(); }
  void depose(bool lives_on) override;
  void promote(uint32_t which) override;
  void retire(uint32_t which, bool returns, bool is_linked) override;
  void resync() override;
  void evict(const std::string& key, const std::vector<std::string>& spared) override;

  void start_machines();
  RedisServer& machine(uint32_t which) { return *machines_.at(which); }
  RedisServer& primary() { return machine(primary_); }

  const Setup& setup_;
  const NodeId node_;
  const ClockMode mode_;
  const Persistence persistence_;
  ServerSite site_;
  FakeClock clock_;
  std::vector<std::unique_ptr<RedisServer>> machines_;
  /// By replica.
  std::map<uint32_t, std::unique_ptr<Relay>> relays_;
  uint32_t primary_ = 0;
  /// The size of the append-only file after the last batch that is on the disk, and after each that is not yet.
  std::deque<uintmax_t> journal_sizes_;
  /// The bytes of the last snapshot, if there has been one.
  std::optional<std::string> snapshot_;
  bool is_spent_ = false;
};

}  // namespace locklab
