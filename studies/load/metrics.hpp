#pragma once

#include <set>
#include <unordered_map>
#include "results/cost.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// Counts each length of time, so that its memory does not grow with the samples.
class Histogram {
 public:
  void add(Duration length) { ++counts_[length.count()]; }
  Spread spread() const;

 private:
  std::unordered_map<int64_t, uint64_t> counts_;
};

/// Follows runs, one after another, and adds up what they cost.
class LoadMetrics final : public Observer {
 public:
  /// Before each run.
  void follow(World& world);
  void observe(const TraceEvent& event) override;
  uint64_t rounds() const { return cost_.rounds; }
  Cost cost() const;

 private:
  struct Round {
    /// Of its wait, and then of its hold.
    Instant start;
    bool is_waiting = false;
    bool is_refused = false;
  };

  void on_acquired(const TraceEvent& event);
  void on_left(const TraceEvent& event);
  void end_wait(ClientId client);
  std::multiset<Instant>& waiting_for(ClientId client) { return waiting_[world_->workload.role(client).lock]; }

  const World* world_ = nullptr;
  Table<ClientId, Round> rounds_;
  /// The starts of the rounds that have yet to get their lock.
  Table<LockId, std::multiset<Instant>> waiting_;
  /// Of the last start or end in this run; and how long the runs have been busy until then.
  std::optional<Instant> latest_;
  Duration length_{};
  Cost cost_;
  uint64_t commands_ = 0;
  uint64_t wake_ups_ = 0;
  uint64_t holds_in_turn_ = 0;
  Histogram waits_;
  Histogram holds_;
};

}  // namespace locklab
