#pragma once

#include <variant>

#include "results/property.hpp"
#include "results/schedule.hpp"
#include "sim/kernel/ids.hpp"

namespace locklab {

using ParamValue = std::variant<Duration, bool, double, std::string>;
using Params = std::map<std::string, ParamValue>;

struct ClientSetup {
  std::string name;
  /// These replace the workload's.
  std::optional<Range> start;
  std::optional<Range> work;
};

enum class OnLost : uint8_t { Ignore, Abort };
constexpr auto names_of(OnLost /*tag*/) { return spellings("ignore", "abort"); }

struct WorkloadSettings {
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

/// A fault as a scenario has it. Each kind uses the fields that its FaultSpec lists.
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

/// A scenario without its lock: all that the workload, the faults and the properties need to know of it. The
/// defaults are the reference world's.
struct Config {
  Params params;
  Table<ProcessId, ClientSetup> clients;
  WorkloadSettings workload;
  Servers servers;
  Network network;
  PerEach<FaultKind, Fault> faults{};
  std::optional<Resource> resource;
  Properties check;
  /// Those of the scenario's properties that steer the workload. They do so even when `check` is narrowed.
  Properties steering;
  std::optional<Duration> recover_within;
  /// Goes before each lock's name, on a server that others use too.
  std::string key_prefix;
  /// It replays a trace of format 1, whose schedule was made for the rules that docs/results.md lists.
  bool is_format_1 = false;

  size_t contenders() const { return clients.size() * workload.threads; }
  /// The extra client that tries the lock after all others have gone. It has a process of its own.
  ClientId recovery_client() const { return id_at<ClientId>(contenders()); }

  /// The parameter "ttl", unless it is missing or zero.
  std::optional<Duration> lease() const;
  Duration recovery_time() const;
  /// How long a release, or an acquire of a free lock, may take before it counts as hung.
  Duration release_limit() const;
  /// Whether some fault is part of every run that lasts long enough.
  bool has_pinned_fault() const;
  /// The bit that stands for a parameter in a set of them. Those past the 64th share the last.
  uint64_t param_bit(const std::string& name) const;

  std::string name(ClientId client) const;
  std::string name(ProcessId process) const;
  std::string lock_name(uint32_t lock) const;
};

/// "A" to "Z", then "AA".
std::string default_client_name(size_t position);

}  // namespace locklab
