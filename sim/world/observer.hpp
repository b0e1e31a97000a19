#pragma once

#include "sim/world/state.hpp"

namespace locklab {

/// Something that has just happened in the world. Each kind uses the fields that make sense for it.
struct TraceEvent {
  enum class Kind : uint8_t {
    // Calls.
    Sent,
    Blocked,
    Executed,
    Rejected,
    /// A message is held up by a partition, or a node that is down says nothing.
    RequestDelayed,
    ReplyDelayed,
    RequestLost,
    ReplyLost,
    GaveUpCall,
    Answered,
    /// Messages to subscribers.
    Pushed,
    PushDelayed,
    PushLost,
    Heard,
    Unsubscribed,
    /// A server finds a connection closed.
    Disconnected,
    // The workload.
    Began,
    /// A sleep, or the time between two attempts, is over.
    Roused,
    Acquired,
    Denied,
    Left,
    Aborted,
    Unconfirmed,
    ToldLost,
    /// A client has heard nothing of its session for too long.
    GaveUpSession,
    TaskBegan,
    TimerRead,
    Probing,
    // Keys.
    DeadlineCame,
    DeadlineCancelled,
    Expired,
    Evicted,
    CopySent,
    Copied,
    Saved,
    // The stock.
    StockRead,
    ReadRefused,
    StockWritten,
    WriteRefused,
    // Faults.
    Paused,
    Woke,
    Crashed,
    Cut,
    Healed,
    Stopped,
    Rebooted,
    Deposed,
    Promoted,
    StaleEnded,
    Jumped,
    Broken,
  };
  Kind kind{};
  ClientId client = kNo<ClientId>;
  /// Whose key or hold it was.
  ClientId owner = kNo<ClientId>;
  NodeId node = kNo<NodeId>;
  StoreId store = kNo<StoreId>;
  Slot slot{};
  NodeSet nodes = 0;
  CommandId command = kNo<CommandId>;
  ValueId value = kNo<ValueId>;
  KeyId key = kNo<KeyId>;
  EventId deadline = kNo<EventId>;
  int64_t amount = 0;
  FaultKind fault = kNo<FaultKind>;
  Property property{};
  /// Executed and Rejected: the command had been waiting on the server.
  bool was_blocked = false;
  /// Executed: nobody waits for its reply any more.
  bool is_unheeded = false;
  const Effect* effect = nullptr;
};

/// Follows a run: to tell its story, or to play it on real servers.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void observe(const TraceEvent& fact) = 0;
  /// Gives the reply that the client will get, for an Executed fact that holds the model's.
  virtual ValueId reply_to(const TraceEvent& executed) { return executed.value; }
};

/// Stands in for the modelled servers. It answers later, through `blocking::answer_from_outside`.
class Remote {
 public:
  virtual ~Remote() = default;
  virtual void send(const Event& request, const ServerRequest& order) = 0;
};

}  // namespace locklab
