#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "results/property.hpp"
#include "results/schedule.hpp"
#include "sim/code/protocol.hpp"

namespace locklab {

/// A client: one process, on a machine of its own.
enum class ProcessId : uint32_t {};

struct ClientSetup {
  std::string name;
  /// These replace the workload's.
  std::optional<Range> start;
  std::optional<Range> work;
};

enum class OnLost : uint8_t { Ignore, Abort };
constexpr auto names_of(OnLost /*tag*/) { return spellings("ignore", "abort"); }

struct Workload {
  /// None means at any time.
  std::optional<Range> start;
  Range work{1s, 20s};
  /// None means unlimited.
  std::optional<uint32_t> attempts = 1;
  Range retry{100ms};
  uint32_t rounds = 1;
  Range rest{0s};
  uint32_t depth = 1;
  uint32_t threads = 1;
  uint32_t keys = 1;
  OnLost on_lost = OnLost::Ignore;
};

constexpr uint32_t kMostNodes = 31;
constexpr uint32_t kMostReplicas = 9;

struct Servers {
  uint32_t nodes = 1;
  uint32_t replicas = 0;
  /// The timeouts that a ZooKeeper grants: 2 to 20 of its ticks, by default.
  Range session{4s, 40s};

  Duration granted_session(Duration asked) const { return std::clamp(asked, session.low, session.high); }
};

struct Network {
  Range latency{1ms, 50ms};
  Duration timeout = 3s;
};

enum class During : uint8_t { Any, AcquireReply, Work, Release };
constexpr auto names_of(During /*tag*/) { return spellings("any", "acquire-reply", "work", "release"); }

enum class Persistence : uint8_t { None, Snapshot, EverySecond, Always };
constexpr auto names_of(Persistence /*tag*/) { return spellings("none", "snapshot", "everysec", "always"); }

enum class Evictable : uint8_t { Volatile, All };
constexpr auto names_of(Evictable /*tag*/) { return spellings("volatile", "all"); }

enum class Promotion : uint8_t { Any, Freshest };
constexpr auto names_of(Promotion /*tag*/) { return spellings("any", "freshest"); }

enum class ClockScope : uint8_t { Both, Servers, Clients };
constexpr auto names_of(ClockScope /*tag*/) { return spellings("both", "servers", "clients"); }

enum class Direction : uint8_t { Both, Forward, Back };
constexpr auto names_of(Direction /*tag*/) { return spellings("both", "forward", "back"); }

/// The machine that a fault is pinned to, if any.
struct Pin {
  ProcessId process = kNo<ProcessId>;
  NodeId node = kNo<NodeId>;
  bool operator==(const Pin&) const = default;
};

/// Each kind of fault uses some of these fields; docs/scenarios.md says which.
struct Fault {
  uint32_t count = 0;
  std::optional<Range> at;
  Pin on;
  Duration min{};
  Duration max{};
  Duration gap{};
  During during = During::Any;
  Range lag{1ms, 100ms};
  Range down;
  Range stale;
  Persistence persistence = Persistence::None;
  Evictable keys = Evictable::Volatile;
  Promotion promotes = Promotion::Any;
  ClockScope clocks = ClockScope::Both;
  Direction direction = Direction::Both;
  uint32_t drift_ppm = 0;

  bool is_on() const { return count != 0; }
  bool may_hit(ProcessId process) const {
    return clocks != ClockScope::Servers && (on == Pin{} || on.process == process);
  }
  bool may_hit(NodeId node) const { return clocks != ClockScope::Clients && (on == Pin{} || on.node == node); }
};

enum class Guard : uint8_t { None, FenceWrites, FenceAll, Version, ConditionalUpdate, UniqueKey };
constexpr auto names_of(Guard /*tag*/) {
  return spellings("none", "fence-writes", "fence-all", "version", "conditional-update", "unique-key");
}

struct Resource {
  uint32_t stock = 100;
  Guard guard = Guard::None;
};

/// Ways to run a lock's code and its commands less often. None changes what happens.
struct Caches {
  /// What the code did on an input, and a command on some keys, is looked up the next time.
  bool memoise_code = true;
  bool memoise_commands = true;
  /// Processes whose memory is equal count as one, however they got there.
  bool merge_histories = true;
  /// A timer that the code can no longer reach is stopped.
  bool collect_timers = true;
  /// All processes run in one Lua.
  bool share_interpreter = true;

  static Caches none() { return {false, false, false, false, false}; }
  bool operator==(const Caches&) const = default;
};

/// All that the world needs to know of a scenario. The defaults are the reference world's.
struct Setup {
  Protocol protocol;
  Params params;
  Table<ProcessId, ClientSetup> clients;
  Workload workload;
  Servers servers;
  Network network;
  PerEach<FaultKind, Fault> faults{};
  std::optional<Resource> resource;
  Properties check;
  std::optional<Duration> recover_within;
  /// Goes before each lock's name, on a server that others use too.
  std::string key_prefix;

  Caches caches;
  /// It replays a trace of format 1, whose schedule was made for the rules that docs/results.md lists.
  bool is_format_1 = false;
  /// Tokens sort the other way round from their clients' names. It is for checking a pass, and is never saved.
  bool reverses_tokens = false;

  /// Reference mode: no cache, and so no reduction either.
  bool is_reference() const { return caches == Caches::none(); }
  size_t contenders() const { return clients.size() * workload.threads; }
  /// The extra client that tries the lock after all others have gone. It has a process of its own.
  ClientId probe() const { return id_at<ClientId>(contenders()); }
  /// The parameter "ttl", unless it is missing or zero.
  std::optional<Duration> lease() const;
  Duration recovery_time() const;
  /// How long a release, or a newcomer's acquire, may take before release-frees counts it as hung.
  Duration release_limit() const;
  /// The sum of the longest times for which the faults can hold anybody up.
  Duration fault_time() const;
  /// By a partition, or by a node that is down.
  bool can_delay_messages() const {
    return faults[FaultKind::Partition].is_on() || faults[FaultKind::Failover].is_on() ||
           faults[FaultKind::Restart].is_on();
  }
  /// Whether some fault is part of every run that lasts long enough.
  bool has_pinned_fault() const;
  /// Whether a property asks when an acquire waits.
  bool tracks_waiting() const { return check.has(Property::Fairness) || check.has(Property::ReleaseFrees); }
  /// The bit that stands for a parameter in a set of them. Those past the 64th share the last.
  uint64_t param_bit(const std::string& name) const;

  std::string name(ClientId client) const;
  std::string name(ProcessId process) const;
  /// `machine` 0 is the node's first primary; the others begin as its replicas.
  std::string name(NodeId node, uint32_t machine = 0) const;
  std::string lock_name(uint32_t lock) const;
};

/// "A" to "Z", then "AA".
std::string default_client_name(size_t position);

}  // namespace locklab
