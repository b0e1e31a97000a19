#pragma once

#include <optional>
#include "results/time.hpp"
#include "sim/server_request.hpp"
#include "sim/value.hpp"

namespace locklab {

class Keyspace;
struct Setup;

/// A field, a member or an element of a key, or with no name the whole of it.
struct Part {
  enum class Kind : uint8_t {
    /// It lasts as long as a session or a lease does, so it is somebody's record whatever the key is called.
    Lease,
    Data,
    /// A place in a list or a ranking, which others may move or clear.
    Place,
  };
  Kind kind = Kind::Data;
  std::string name{};
  std::string content{};

  bool operator==(const Part&) const = default;
};

/// How faults take a server.
enum class Nature : uint8_t {
  /// It may evict keys, and saves nothing unless it is told to.
  Cache,
  /// It saves each write, and its replicas lag.
  Database,
  /// A cluster that is one consistent service. It loses nothing, times its leases by a monotonic clock, and gives
  /// each its whole time again after a restart or an election.
  Consensus,
};

/// A kind of server. Expiry, replication and faults are the world's.
struct ServerModel {
  std::string name;
  /// Runs one command, atomically. It must depend on nothing but what the Keyspace gives it.
  /// A command that is not modelled throws BadInput.
  Value (*execute)(const Command& command, Keyspace& keys);
  /// For a command that may block: for how long.
  std::optional<Duration> (*own_wait)(const ServerRequest& order);
  /// Whether a key that is not named as the lock is could be one all the same, and is no queue of waiters.
  bool (*may_be_lock)(const Value& value, bool expires);
  /// What in a stored value can be somebody's. No two have one name.
  std::vector<Part> (*parts)(const Value& value);

  /// The command, short enough for a timeline, and what to call it in a sentence.
  std::string (*describe)(const Command& command);
  std::string (*nickname)(const Command& command);
  /// What to write on its arrow.
  std::string (*caption)(const Command& command);
  /// A stored value, for a reader.
  std::string (*show)(const Value& value);

  Nature nature = Nature::Cache;
  /// What a reader calls the thing that expires.
  std::string lease = "key";
  /// Where other keys go with a key named "`lease` NAME": the commands that take NAME to end it, and to renew it.
  std::string ends_lease{};
  std::string renews_lease{};
  /// The commands that have been run before a run begins.
  std::vector<Command> (*preparation)(const Setup& setup) = nullptr;
  /// What the server does for a connection that has closed, if anything.
  Command goodbye{};
  /// Whether the command needs the server to remember its connection.
  bool (*needs_connection)(const Command& command) = [](const Command& /*command*/) { return false; };
  /// Any write may have to wait for another connection's transaction.
  bool has_row_locks = false;
  /// The lock's parameters that the model reads, and its code need not.
  std::vector<std::string> own_params{};
  /// How the errors begin that are a lock's own mistake, and no answer to what it asked.
  std::vector<std::string> mistakes{};
  /// The command as the server's own console takes it, if that is not word by word.
  std::string (*as_typed)(const Command& command) = nullptr;
};

const ServerModel& redis();
const ServerModel& sql();
const ServerModel& zookeeper();
const ServerModel& etcd();
inline std::vector<const ServerModel*> server_models() { return {&redis(), &sql(), &zookeeper(), &etcd()}; }

/// What a call gives that finds its connection closed by a server that went down.
constexpr std::string_view kConnectionLost = "ERR the connection was lost";

}  // namespace locklab
