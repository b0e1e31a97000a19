#pragma once

#include "real/redis/relay.hpp"

namespace locklab {

/// A node of the world on real servers: a primary, its replicas and its disk, on one clock. Machines are
/// numbered as in the model.
class RealNode {
 public:
  RealNode(ServerSite& site, const Setup& setup, NodeId node);

  /// Before each run: no keys, and the replicas in step.
  void prepare();
  /// Whether a fault has left it so that only a new one can be prepared.
  bool is_spent() const { return is_spent_; }

  FakeClock& clock() { return clock_; }
  RedisServer& machine(uint32_t which) { return *machines_.at(which); }

  /// After a write on the primary that the model sends to the copies.
  void end_batch();
  /// After any other command on the primary, if the lock is going to count replicas.
  void extend_batch();
  void deliver_to_replica(uint32_t which) { relays_.at(which)->deliver_batch(); }
  /// Has the primary know how far its replicas have got.
  void acknowledge();
  void deliver_to_disk();
  void take_snapshot();

  /// Kills the primary, and cuts from its append-only file what had not reached the disk.
  void cut_power();
  void reboot();
  /// The primary is lost to its replicas, and perhaps lives on.
  void depose(bool lives_on);
  void promote(uint32_t which);
  /// A lost primary comes back empty, as a replica. It is linked to the primary at once, or else by `resync`.
  void rejoin(uint32_t which, bool is_linked);
  /// Once there is a primary again.
  void resync();

  /// Runs the primary short of memory. It drops `key`, since the keys in `spared` lose their TTLs meanwhile.
  void evict(const std::string& key, const std::vector<std::string>& spared);

 private:
  const Persistence persistence_;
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
