#pragma once

#include "results/property.hpp"
#include "results/schedule.hpp"
#include "sim/kernel/event.hpp"

namespace locklab {

struct Effect;
struct KeyChange;

/// Something that has just happened. Monitors judge a run by these, and a story is told from them. `client`
/// and `node` say who and where. What `amount` means is given with each kind that has one.
struct TraceEvent {
  enum class Kind : uint8_t {
    // Calls.
    Sent,
    Blocked,
    /// `amount` is how many stored keys the command changed.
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
    /// `amount` is 1 if its task has closed it. After a reset, earlier messages may still be heard.
    Unsubscribed,
    /// A server finds a connection closed. `amount` is 1 if that frees a lock.
    Disconnected,
    // The workload.
    Began,
    /// An acquire waits for more than a reply; and it has stopped waiting, though it has yet to return.
    Waits,
    StoppedWaiting,
    /// A sleep, or the time between two attempts, is over.
    SleepEnded,
    /// `amount` is the fencing token, or 0.
    Acquired,
    /// An attempt has failed. `amount` is 1 if another will follow.
    Denied,
    WorkEnded,
    Aborted,
    Unconfirmed,
    ToldLost,
    /// A client has heard nothing of its session for too long.
    GaveUpSession,
    TaskBegan,
    /// `amount` is 1 if it had expired.
    TimerRead,
    /// `amount` is the ms that a wall clock showed to the client, be that its own or a server's.
    ClockRead,
    ReleaseBegan,
    ReleaseEnded,
    /// The client has released, given up or died. `amount` is 1 if it has another round to come.
    RoundEnded,
    // The end of a run.
    AllFinished,
    /// The recovery time has run out with `client` still in acquire; or with nobody there, so that the run can end.
    RecoveryTimedOut,
    WindingUp,
    FaultsOver,
    /// The recovery client tries the lock for `property`; and it was refused (`amount` is 1) or ran out of time.
    RecoveryBegan,
    RecoveryFailed,
    // Keys.
    /// These two come just before the change, and have a `change`.
    KeyChanging,
    KeyExpiring,
    /// A command that has changed keys is over. It follows Executed.
    Written,
    DeadlineCame,
    DeadlineCancelled,
    Expired,
    Evicted,
    CopySent,
    Copied,
    Saved,
    // The stock. `amount` is the count.
    StockRead,
    ReadRefused,
    StockWritten,
    WriteRefused,
    // Faults.
    /// Any fault has struck. One that has no kind of its own below is told as Injected too.
    FaultCounted,
    Injected,
    Paused,
    PauseEnded,
    /// The process has stopped; and its contenders have been marked as dead.
    Killed,
    Crashed,
    Cut,
    Healed,
    ServerCrashed,
    ServerRestarted,
    Deposed,
    Promoted,
    StaleEnded,
    /// `amount` is the step of a wall clock, in ms.
    Jumped,
    /// A monitor has found its `property` broken, and has filled the fields for its own use. This kind comes last.
    Violation,
  };
  static constexpr size_t kKinds = index(Kind::Violation) + 1;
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
  /// Executed and Blocked: nobody waits for its reply any more.
  bool is_unheeded = false;
  const Effect* effect = nullptr;
  KeyChange* change = nullptr;
};

/// What has befallen a message, which is a request unless it is a Push or a Reply.
inline TraceEvent about(const Event& message, TraceEvent::Kind kind, StoreId store = kNo<StoreId>) {
  const bool has_command = message.kind != Event::Kind::Push && message.kind != Event::Kind::Reply;
  return {.kind = kind,
          .client = message.client,
          .node = message.node,
          .store = store,
          .slot = message.slot,
          .command = has_command ? message.command() : kNo<CommandId>,
          .value = message.kind == Event::Kind::Push ? message.value() : kNo<ValueId>,
          .is_unheeded = message.is_unheeded()};
}

/// Follows a run: to judge it, to tell its story, or to play it on real servers.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void observe(const TraceEvent& event) = 0;
};

}  // namespace locklab
