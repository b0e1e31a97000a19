#pragma once

#include "sim/base/environment.hpp"
#include "sim/servers/command_runner.hpp"

namespace locklab {

/// A key in a store.
struct Entry {
  ValueId value = kNo<ValueId>;
  /// Copies of one version of a key share this.
  EventId deadline = kNo<EventId>;
  ClientId writer = kNo<ClientId>;
  Annotation annotation{};

  bool exists() const { return value != kNo<ValueId>; }
  KeyView view() const { return {value, deadline != kNo<EventId>}; }
  void for_each_reference(auto& visit) { visit(value, deadline, annotation.value()); }
};

/// The task whose command a write was, for WAIT. None stands for everybody: it is part of a full copy.
struct Sender {
  ClientId client = kNo<ClientId>;
  Slot slot{};
  uint16_t unused = 0;
  bool operator==(const Sender&) const = default;
};

/// A change on its way from a primary to a replica or to the disk. One with no key only marks how far the stream
/// had got at its sender's latest command.
struct Write {
  StoreId to{};
  /// The changes of one command arrive together.
  uint16_t ends_batch = 0;
  KeyId key{};
  Entry entry;
  Sender sender;

  void for_each_reference(auto& visit) {
    visit(to, key);
    entry.for_each_reference(visit);
  }
};

struct Store {
  /// It is a replica or a disk, and takes the primary's writes.
  bool follows = false;
  /// Partitions between it and the primary.
  uint8_t cuts = 0;
  /// When the primary was lost, another replica had more of its writes.
  bool is_behind = false;
  uint8_t unused = 0;
  /// Batches that would have arrived but for a partition.
  uint32_t held_back = 0;
};

struct Node {
  static constexpr uint8_t kNone = 0xff;

  /// Which of the node's stores is the primary, and which the old primary of a split brain.
  uint8_t primary = 0;
  uint8_t old_primary = kNone;
  bool is_up = true;
  /// The replicas on the old primary's side of the split, which go on acknowledging its writes.
  uint8_t loyal_replicas = 0;
  uint32_t unused = 0;
  /// How far jumps have put the primary's wall clock ahead of its replicas'.
  Range lead;

  bool is_split() const { return old_primary != kNone; }
};

struct StoreChanges {
  std::vector<KeyId> keys;
  bool are_routes_new = false;
};

/// The nodes, and the keys in each of their stores: the primary's, the replicas', and last a disk that lags.
class Stores : private Environment {
 public:
  Stores(const Environment& environment, bool has_disk);

  uint32_t per_node() const { return per_node_; }
  Ids<StoreId> all() const { return Ids<StoreId>(stores_.size()); }
  StoreId at(NodeId node, uint32_t which) const { return id_at<StoreId>(index(node) * per_node_ + which); }
  NodeId node_of(StoreId store) const {
    return id_at<NodeId>(per_node_ == 1 ? index(store) : index(store) / per_node_);
  }
  uint32_t which(StoreId store) const { return index(store) % per_node_; }
  bool is_disk(StoreId store) const { return which(store) > config.servers.replicas; }
  StoreId disk_of(NodeId node) const { return at(node, per_node_ - 1); }
  StoreId primary_of(NodeId node) const { return at(node, nodes_[node].primary); }
  bool is_primary(StoreId store) const {
    return nodes_[node_of(store)].is_up && store == primary_of(node_of(store));
  }
  bool is_old_primary(StoreId store) const { return which(store) == nodes_[node_of(store)].old_primary; }

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  Node& operator[](NodeId node) { return nodes_[node]; }
  const Store& operator[](StoreId store) const { return stores_[store]; }
  Store& operator[](StoreId store) { return stores_[store]; }

  /// The store that answers this process, or none while the node is down.
  StoreId route(ProcessId process, NodeId node) const {
    if ((stale_at(process) & just(node)) != 0) return at(node, nodes_[node].old_primary);
    return nodes_[node].is_up ? primary_of(node) : kNo<StoreId>;
  }
  /// The nodes whose old primary the process still reaches.
  NodeSet stale_at(ProcessId process) const { return routes_[process].stale; }
  void set_stale_at(ProcessId process, NodeSet nodes) { routes_[process].stale = nodes; }

  Ids<KeyId> keys() const { return Ids<KeyId>(entries_.size() / stores_.size()); }
  /// Those whose Key `is_wanted`. By name, since the numbers of keys depend on what ran before.
  std::vector<KeyId> keys_in_order(bool (Key::*is_wanted)() const = &Key::is_stored) const;
  bool is_in_use(KeyId key) const;
  Entry peek(StoreId store, KeyId key) const {
    const size_t position = index(key) * stores_.size() + index(store);
    return position < entries_.size() ? entries_[position] : Entry{};
  }
  /// Replaces an entry, and cancels its old deadline unless a copy still has it.
  void put(StoreId store, KeyId key, const Entry& entry);
  /// The same for one whose deadline has fired.
  void put_expired(StoreId store, KeyId key, const Entry& entry);
  /// Makes `to` the same as `from`, or empty if `from` is none.
  void overwrite(StoreId to, StoreId from);
  void release_deadline(NodeId node, KeyId key, EventId deadline);

  /// The writes on their way to replicas and disks, oldest first.
  std::vector<Write>& backlog() { return backlog_; }

  /// What has changed during this event. It is kept only while commands wait on a server.
  std::optional<StoreChanges>& changes() { return changes_; }
  void note_new_routes() {
    if (changes_) changes_->are_routes_new = true;
  }

 private:
  struct Route {
    NodeSet stale = 0;
    void for_each_reference(auto& visit) { visit(stale); }
  };

  Entry& entry_at(StoreId store, KeyId key);

  const uint32_t per_node_;
  Records<NodeId, Node> nodes_;
  Records<StoreId, Store> stores_;
  Records<ProcessId, Route> routes_;
  /// A row for each key, with a column for each store.
  std::vector<Entry> entries_;
  std::vector<Write> backlog_;
  std::optional<StoreChanges> changes_;
};

}  // namespace locklab
