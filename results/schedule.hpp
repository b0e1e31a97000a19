#pragma once

#include <compare>
#include <map>
#include <optional>

#include "results/fault_kind.hpp"
#include "results/time.hpp"

namespace locklab {

/// What a choice decides.
enum class ChoiceKind : uint8_t {
  // How long something takes.
  Start,
  Work,
  Retry,
  Request,
  Reply,
  Timeout,
  Sleep,
  Expiry,
  Copy,
  Recovery,
  /// A message to a subscriber, and the end of a blocked command's own wait.
  Push,
  Block,
  /// Which lock the probe tries.
  Key,
  /// How long a run goes on with a client that the recovery time has found stuck.
  Linger,
  /// Whether a newcomer tries the lock after the last release, and the waits before that.
  Newcomer,
  /// The time that a release or a silent session is given.
  Patience,
  /// When a delayed message arrives, and whether one from a closed connection is lost instead.
  Resend,
  Loss,
  /// Whether a node that is down stays silent, and whether a node saves a snapshot after a write.
  Silence,
  Snapshot,
  /// Which of two things that real servers may do, this one does.
  Variant,
  // These belong to a fault: whether or when it strikes; a server or a client; the node; the client;
  // the replica, key or direction; how long it lasts; how long what follows it lasts.
  Inject,
  Side,
  Target,
  Victim,
  Which,
  Length,
  Aftermath,
  /// Whether a server goes on with a blocked command that its client has given up.
  Abandon,
};
constexpr auto names_of(ChoiceKind /*tag*/) {
  return spellings("start", "work", "retry", "request", "reply", "timeout", "sleep", "expiry", "copy", "recovery",
                   "push", "block", "key", "linger", "newcomer", "patience", "resend", "loss", "silence",
                   "snapshot", "variant", "strike", "side", "target", "victim", "which", "length", "aftermath",
                   "abandon");
}

/// Which part of a contender is running. Task is any background task.
enum class Phase : uint8_t { Acquire, Work, Release, Task };
constexpr auto names_of(Phase /*tag*/) { return spellings("acquire", "work", "release", "task"); }

/// The name of a choice. It says where in a client's life the choice falls, never where in the run, so it
/// still applies after another client is dropped or the lock is swapped.
struct ChoiceId {
  ChoiceKind kind = ChoiceKind::Start;
  FaultKind fault = kNo<FaultKind>;
  Phase phase = kNo<Phase>;
  NodeId node = kNo<NodeId>;
  ClientId client = kNo<ClientId>;
  uint16_t round = 0;
  /// Tells apart the keys, or the copies, that one command touches.
  uint16_t item = 0;
  /// Counts the calls, the waits or the chances to pause within a phase, or the faults of a kind.
  uint32_t number = 0;

  ChoiceId about(ChoiceKind other, FaultKind of = kNo<FaultKind>) const {
    return {other, of != kNo<FaultKind> ? of : fault, phase, node, client, round, item, number};
  }
  bool is_of_a_fault() const {
    using enum ChoiceKind;
    return EnumSet{Inject, Side, Target, Victim, Which, Length, Aftermath}.has(kind);
  }
  bool is_latency() const {
    return kind == ChoiceKind::Request || kind == ChoiceKind::Reply || kind == ChoiceKind::Push;
  }

  auto operator<=>(const ChoiceId&) const = default;
};

struct Choice {
  /// Milliseconds or an option's number. Without one, the low end or the first option is taken.
  std::optional<int64_t> value;
  /// Events due at the same instant go in rising order of this, and then in the order they were made.
  uint32_t tie = 0;
  bool operator==(const Choice&) const = default;
};

/// Everything that a run leaves open. A fault strikes only if its Inject is listed.
using Schedule = std::map<ChoiceId, Choice>;

}  // namespace locklab
