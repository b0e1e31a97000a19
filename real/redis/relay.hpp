#pragma once

#include <deque>

#include "real/redis/server.hpp"

namespace locklab {

/// Stands between a primary and a replica, and holds the replication stream back until it is told to pass on a
/// batch. Stopping the replica would not do: the stream would wait in its socket, and arrive after all.
class Relay {
 public:
  /// Has the replica ask for a full copy. The copy is the first batch.
  Relay(RedisServer& primary, RedisServer& replica);

  /// All that the primary has sent since the last batch is the next.
  void end_batch();
  /// What it has sent since is no write of the model's, but an expiry or the like. It goes with the last batch.
  void extend_batch();
  /// Returns once the replica has applied the oldest batch.
  void deliver_batch();
  /// Tells the primary what the replica has applied. The replica would, but only once a second.
  void acknowledge();
  bool is_idle() const { return batches_.empty(); }

 private:
  struct Batch {
    std::string bytes;
    /// The primary's replication offset after it.
    uint64_t offset;
  };

  void pass_handshake();
  void take_snapshot();
  /// Removes a line from what the primary has sent, or gives nothing if there is no whole line yet.
  std::optional<std::string> take_line();
  std::string take_bytes(size_t count);

  RedisServer& primary_;
  RedisServer& replica_;
  Port port_;
  Descriptor to_primary_;
  Descriptor to_replica_;
  std::string received_;
  uint64_t offset_ = 0;
  std::optional<uint64_t> applied_;
  std::deque<Batch> batches_;
};

}  // namespace locklab
