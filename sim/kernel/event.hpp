#pragma once

#include "sim/kernel/ids.hpp"

namespace locklab {

/// Who wants the reply to a request.
enum class RequestStatus : uint8_t {
  Awaited,
  /// Its task gave up on it, and may send more on the same link.
  TimedOut,
  TaskGone,
};

/// Something that is going to happen: a message on its way, or a timer. When it happens is the scheduler's
/// business.
struct Event {
  enum class Kind : uint8_t {
    None,
    // The workload's timers.
    Start,
    Retry,
    WorkEnd,
    // Messages and their timers.
    Request,
    Reply,
    Push,
    Unblock,
    /// The news that a connection has closed reaches the server.
    Disconnect,
    Timeout,
    Interrupt,
    Alarm,
    Expire,
    Copy,
    /// A replica's stream, which a partition held up, flows again.
    Resend,
    /// The idle timer runs out; a fault is due; cut links are back.
    Idle,
    Inject,
    Heal,
    /// From here on, `EventLoop::new_kind` gives the numbers out.
    FirstCustom,
  };

  /// What has befallen a message.
  enum Mark : uint8_t {
    kLosesReply = 1U << 0U,
    /// It has no due time: it waits for its link, for the message before it, or for its node.
    kHeld = 1U << 1U,
    kAwaitsNode = 1U << 2U,
    /// It was held, and is on its way again.
    kResent = 1U << 3U,
    /// Its connection has closed, so if it is delayed it may never arrive.
    kClosed = 1U << 4U,
    /// It stands for any number of its like, so it arrives again and again until it is lost.
    kRepeats = 1U << 5U,
  };

  Kind kind = Kind::None;
  NodeId node = kNo<NodeId>;
  RequestStatus status = RequestStatus::Awaited;
  uint8_t marks = 0;
  /// Expire has no slot, and keeps here its TTL in whole seconds, rounded up, or none if that is too long.
  Slot slot{};
  /// A request or a push: how many are ahead of it on its link.
  uint16_t place = 0;
  ClientId client = kNo<ClientId>;
  /// A reference, for the kinds that `for_each_reference` lists. For the others, a number of their handler's.
  uint32_t detail = 0;

  CommandId command() const { return CommandId{detail}; }
  ValueId value() const { return ValueId{detail}; }
  KeyId key() const { return KeyId{detail}; }

  void for_each_reference(auto& visit) {
    visit(node);
    if (kind == Kind::Request || kind == Kind::Disconnect) visit(command());
    if (kind == Kind::Reply || kind == Kind::Push) visit(value());
    if (kind == Kind::Expire) visit(key());
    if (kind == Kind::Heal) visit(static_cast<NodeSet&>(detail));
  }

  bool has(Mark mark) const { return (marks & mark) != 0; }
  Event with(Mark mark, bool is_set = true) const {
    Event marked = *this;
    marked.marks = static_cast<uint8_t>(is_set ? marks | mark : marks & ~unsigned{mark});
    return marked;
  }
  bool is_awaited() const { return status == RequestStatus::Awaited; }
  /// Its connection has closed.
  bool is_unheeded() const { return status == RequestStatus::TaskGone || has(kClosed); }
  bool is_delayed() const { return (marks & (kHeld | kResent)) != 0; }
  bool operator==(const Event&) const = default;
};

}  // namespace locklab
