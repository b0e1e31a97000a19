#pragma once

#include <deque>
#include <map>

#include "story/lanes.hpp"

namespace locklab {

/// Ties each step to the steps in other lanes that led to it.
class Causality {
 public:
  Causality(const World& world, const Lanes& lanes) : world_(world), lanes_(lanes) {}

  /// Fills in the step's peers, messages and causes. It is about to be added to `steps`.
  void tie(const TraceEvent& event, Step& step, const Table<StepId, Step>& steps);
  /// The primary's next step sends a batch to this store.
  void note_copy_sent(StoreId store, StepId next) { copies_[store].push_back(next); }
  /// The server's next step sends a message to this subscription.
  void note_push(const TraceEvent& pushed, StepId next) { pushes_[{pushed.client, pushed.slot}].push_back(next); }
  void forget_pushes(const TraceEvent& closed) { pushes_.erase({closed.client, closed.slot}); }

 private:
  struct Request {
    StepId sent;
    CommandId command;
    LaneId to;
  };
  struct Call {
    StepId sent{};
    /// The steps in which servers answered it.
    std::map<NodeId, StepId> answers;
  };

  void on_sent(const TraceEvent& event, Step& step, StepId id);
  void on_arrival(const TraceEvent& event, Step& step, StepId id);
  void forget_copies(NodeId node);

  const World& world_;
  const Lanes& lanes_;
  std::map<std::tuple<ClientId, Slot, NodeId>, std::deque<Request>> in_flight_;
  std::map<std::pair<ClientId, Slot>, Call> calls_;
  std::map<StoreId, std::deque<StepId>> copies_;
  std::map<std::pair<ClientId, Slot>, std::deque<StepId>> pushes_;
  std::map<NodeId, StepId> outages_;
  std::map<LockId, StepId> stock_steps_;
};

}  // namespace locklab
