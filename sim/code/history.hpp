#pragma once

#include <bit>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <optional>
#include "results/ids.hpp"
#include "results/time.hpp"
#include "sim/code/async.hpp"
#include "sim/value.hpp"

namespace locklab {

class Client;

enum class ValueId : uint32_t {};
enum class CommandId : uint32_t {};
enum class ProcessStateId : uint32_t {};
enum class HistoryId : uint32_t {};
/// A task, a timer or a subscription of a process. The first slots are its threads' own tasks, which acquire and
/// release.
enum class Slot : uint16_t {};

/// What the world tells a process's code.
struct Input {
  enum class Kind : uint8_t {
    Acquire,
    /// An acquire after an attempt that left no mark outside the process.
    AcquireAfresh,
    Probe,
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
  /// Probe: the lock. Resume and Message: the ValueId that has come. Otherwise the round.
  uint32_t detail = 0;

  uint64_t bits() const { return std::bit_cast<uint64_t>(*this); }
};

/// What the code asks of the world.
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
  bool fixed_rate = false;
  bool held = false;
  bool awaits_expiry = false;
  Slot timer{};
  /// Call: what it sends. Repeat: the same, if it is a heartbeat.
  CommandId command = kNo<CommandId>;
  /// Call: what the server does when the connection closes, if anything.
  CommandId goodbye = kNo<CommandId>;
  /// Spawn and Repeat: what the task is called.
  ValueId name{};
  /// Call: the reply that a fan-out needs from only a majority.
  ValueId quorum = kNo<ValueId>;
  /// In the protocol's source, if it has one.
  uint32_t line = 0;
  /// For a Call: how long the command may block.
  Range time{};
  int64_t fencing_token = 0;
};

/// A background task. A repeating one stops when it returns false.
using TaskBody = Async<bool> (*)(Client&);
using Variables = std::map<std::string, Value>;

struct SlotUse {
  enum class Kind : uint8_t { Free, Thread, Once, Repeating, Timer, Subscription };
  Kind kind = Kind::Free;
  uint16_t thread = 0;
  std::string name{};
  TaskBody body = nullptr;
  std::string key{};
  std::string token{};
  /// A task's connection, by number; 0 until it needs one.
  uint32_t connection = 0;
  /// The task that it joins, or the subscription that it waits on.
  Slot awaits = kNo<Slot>;
  /// It sleeps, or waits for a message or a mutex; and whether the world has been told so.
  enum class Idle : uint8_t { No, Untold, Told } idle = Idle::No;
  /// A subscription's unread messages.
  std::vector<Value> messages{};
  bool operator==(const SlotUse&) const = default;
};

/// The tokens that a contender has made in this round, by number.
struct Tokens {
  std::string stem;
  uint32_t made = 0;
  /// Those up to this one may be known outside the process.
  uint32_t marked = 0;
  /// Later ones that nothing remembers any more. To make these again keeps a loop of attempts finite.
  std::set<uint32_t> spare{};

  std::string name(uint32_t number) const { return number == 1 ? stem : stem + "-" + std::to_string(number); }
  bool operator==(const Tokens&) const = default;
};

/// An acquire that is under way, while a property asks when it waits.
struct Attempt {
  bool is_under_way = false;
  /// The task that the world takes it to depend on. None stands for its own.
  Slot depends_on = kNo<Slot>;
  /// Hashes of the commands that it has sent.
  std::set<size_t> sent{};
  bool has_repeated = false;

  bool operator==(const Attempt&) const = default;
};

/// A 128-bit hash of all that a ScriptProcess has in its memory.
using HeapHash = std::pair<uint64_t, uint64_t>;

/// All that there is to a process while none of its coroutines is in the middle of its body; or at any time, if it
/// has a heap_hash.
struct ProcessState {
  uint32_t process = 0;
  Table<Slot, SlotUse> slots;
  std::vector<Variables> states;
  Variables shared;
  std::vector<Tokens> tokens;
  std::vector<Attempt> attempts;
  std::set<std::string> locked_mutexes;
  std::vector<std::pair<std::string, Slot>> mutex_queue;
  uint32_t connections = 0;
  /// Inputs in a row after which it has let no time pass.
  uint32_t stalls = 0;
  std::optional<HeapHash> heap_hash{};

  bool operator==(const ProcessState&) const = default;
};

/// A coroutine cannot be copied, but a process is a function of its inputs. So a process is known by its
/// lasting state when it has one, and else by the history before this one and the input that followed.
/// A heap_hash cannot be turned back into a process, so it keeps the way by which it was first reached.
struct History {
  ProcessStateId lasting = kNo<ProcessStateId>;
  HistoryId before = kNo<HistoryId>;
  uint64_t input = 0;

  bool operator==(const History& other) const {
    return lasting == other.lasting &&
           (lasting != kNo<ProcessStateId> || (before == other.before && input == other.input));
  }
};

size_t hash_value(const SlotUse& use);
size_t hash_value(const ProcessState& lasting);
size_t hash_value(const History& history);

}  // namespace locklab
