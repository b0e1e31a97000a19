#pragma once

#include "sim/cluster/callers.hpp"

namespace locklab {

/// Which writes WAIT waits for. Until Redis 7.2 it was all that came before the connection's latest command.
enum class WaitRule : uint8_t { Undecided, OwnWrites, AllWrites };

/// The primary's writes on their way to replicas and to the disk.
class Replication : private Environment {
 public:
  struct Options {
    Range lag;
    /// The disk takes a copy of everything now and then, and not each write.
    bool takes_snapshots = false;
    /// Whether a restart may still come. Without one, a snapshot makes no difference.
    std::function<bool()> may_restart;
    /// The lock counts the replicas that have its writes.
    bool tracks_wait = false;
  };

  Replication(const Environment& environment, Stores& stores, Callers& callers, Options options);
  bool tracks_wait() const { return options_.tracks_wait; }
  /// Before the first run, beside a real server, which has one rule or the other.
  void fix_wait_rule(WaitRule rule) { wait_rule_ = rule; }

  /// After each of a client's commands; and once the story has told of it.
  void on_command(StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin);
  void maybe_take_snapshot(NodeId node, const ChoiceId& origin);
  /// For a change that no client made.
  void send(NodeId node, KeyId key, const ChoiceId& origin) { send(node, {&key, 1}, origin, nobody()); }
  /// The task's connection has closed, so WAIT on its next one does not cover what it has written.
  void disown_writes(ProcessId process, Slot slot);

  uint32_t count_connected(StoreId store) const;
  /// The replicas that have all that this task has written on `store`.
  uint32_t count_in_step(StoreId store, Sender sender);

  void on_heal(StoreId store, Duration waited, const ChoiceId& origin);
  void drop_backlog(NodeId node);
  /// Sends a replica all that its primary has; or does so for each of the node's copies.
  void copy_whole(StoreId replica, const ChoiceId& origin);
  void resync(NodeId node, const ChoiceId& origin);

 private:
  Sender nobody() const { return {config.recovery_client(), kNo<Slot>}; }
  bool takes_stream(StoreId store) const {
    return stores_[store].follows && !(stores_.is_disk(store) && options_.takes_snapshots);
  }
  void send(NodeId node, std::span<const KeyId> keys, const ChoiceId& origin, Sender sender);
  void send_to(StoreId to, std::span<const KeyId> keys, const ChoiceId& origin, Sender sender);
  void mark_stream(NodeId node, Sender sender);
  uint32_t count_in_step_by(WaitRule rule, NodeId node, Sender sender) const;
  void on_copy(StoreId store);
  void on_resend(const Event& resend);
  void deliver_batch(StoreId store);
  void deliver_held_back(StoreId store);

  Stores& stores_;
  std::vector<Write>& backlog_;
  Callers& callers_;
  const Options options_;
  WaitRule& wait_rule_;
};

}  // namespace locklab
