#pragma once

#include <bit>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <optional>
#include "sim/base/value.hpp"
#include "sim/code/actions.hpp"
#include "sim/code/async.hpp"

namespace locklab {

class Client;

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

size_t hash_value(const SlotUse& use);
size_t hash_value(const ProcessState& state);

}  // namespace locklab
