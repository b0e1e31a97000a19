#pragma once

#include "checker/replay/replay.hpp"
#include "real/comparison.hpp"
#include "real/connection_pool.hpp"
#include "real/redis/node.hpp"

namespace locklab {

/// Real servers for one scenario. A node that no fault has hit serves the next run too.
class Cluster {
 public:
  Cluster(ServerSite& site, const Setup& setup) : site_(site), setup_(setup), nodes_(setup.servers.nodes) {}

  void prepare();
  RealNode& operator[](NodeId node) { return *nodes_[node]; }

 private:
  ServerSite& site_;
  const Setup& setup_;
  Table<NodeId, std::unique_ptr<RealNode>> nodes_;
};

/// Follows one run, and does to a prepared cluster whatever befalls the model's servers.
class Mirror : public Observer {
 public:
  Mirror(ReplayHarness& harness, Cluster& cluster, Live& live);

  void observe(const TraceEvent& fact) override;
  ValueId reply_to(const TraceEvent& executed) override;

 private:
  RedisServer& server(StoreId store) { return cluster_[world_.node_of(store)].machine(world_.which(store)); }
  Runner runner(StoreId store);
  bool is_serving(StoreId store) const;
  bool drifts(NodeId node) const;
  Duration wall_time(NodeId node) const;
  void set_clock(NodeId node);
  void check_key(StoreId store, KeyId key);
  Value execute(const TraceEvent& executed);
  void on_expired(const TraceEvent& fact);
  void drop_expired(StoreId store, KeyId key);
  void take_over(StoreId store);
  void evict(const TraceEvent& fact);
  void on_outage(const TraceEvent& fact);

  World& world_;
  const ReplayScheduler& scheduler_;
  Cluster& cluster_;
  Comparison comparison_;
  ConnectionPool pool_;
  /// How far drift has put each node's clock from the model's.
  Table<NodeId, Duration> offsets_;
  /// Each pending deadline as its server has it: a reading of the node's clock.
  std::map<EventId, std::pair<NodeId, Duration>> deadlines_;
  /// For each key that has expired on a node, the latest reading at which it did.
  std::map<std::pair<NodeId, KeyId>, Duration> expired_;
};

}  // namespace locklab
