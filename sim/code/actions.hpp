#pragma once

#include <bit>

#include "results/time.hpp"
#include "sim/kernel/ids.hpp"

namespace locklab {

/// What the simulation tells a process's code.
struct Input {
  enum class Kind : uint8_t {
    Acquire,
    /// An acquire after an attempt that left no mark outside the process.
    AcquireAfresh,
    /// The recovery client's acquire.
    Recover,
    Confirm,
    Release,
    Tick,
    Resume,
    Message,
  };
  Kind kind = Kind::Resume;
  /// How many outer holds there are around this acquire or release.
  uint8_t depth = 0;
  Slot slot{};
  /// Recover: the lock. Resume and Message: the ValueId that has come. Otherwise the round.
  uint32_t detail = 0;

  uint64_t bits() const { return std::bit_cast<uint64_t>(*this); }
  void for_each_reference(auto& visit) {
    if (kind == Kind::Resume || kind == Kind::Message) visit(ValueId{detail});
  }
};

/// What the code asks of the simulation.
struct Action {
  enum class Kind : uint8_t {
    Call,
    Sleep,
    /// These two add to a Sleep other ways for it to end: a timer, and the time left that the last reply told.
    AlsoUntilTimer,
    AlsoUntilExpiry,
    /// Ends a list of ways to wake, which may be empty.
    Await,
    /// The task has gone on for a reason of its own.
    StopWaiting,
    OpenSubscription,
    Spawn,
    Repeat,
    Rest,
    Close,
    StartTimer,
    ReadTimer,
    ReadClock,
    ReadWallClock,
    Lost,
    /// The contender's acquire has begun to wait.
    Waits,
    /// It is this task, and no longer the one named before, whose next step the contender's acquire depends on.
    DependsOn,
    /// The contender waits for the lock no longer.
    GiveUp,
    Disconnect,
    Return,
  };
  Kind kind = Kind::Call;
  Slot slot{};
  uint16_t thread = 0;
  /// Call: one node, or none for all.
  NodeId node = kNo<NodeId>;
  bool ignores_reply = false;
  /// Call: the server may keep it waiting, though it names no wait of its own.
  bool may_be_kept_waiting = false;
  bool fixed_rate = false;
  bool held = false;
  bool awaits_expiry = false;
  Slot timer{};
  /// Call: what it sends. Repeat: the same, if it is a heartbeat.
  CommandId command = kNo<CommandId>;
  /// Call: what the server does when the connection closes, if anything.
  CommandId on_disconnect = kNo<CommandId>;
  /// Spawn and Repeat: what the task is called.
  ValueId name = kNo<ValueId>;
  /// Call: the reply that a fan-out needs from only a majority.
  ValueId quorum = kNo<ValueId>;
  /// In the protocol's source, if it has one.
  uint32_t line = 0;
  /// For a Call: how long the command may block.
  Range time{};
  int64_t fencing_token = 0;

  void for_each_reference(auto& visit) { visit(command, on_disconnect, name, quorum); }
};

}  // namespace locklab
