#pragma once

#include "sim/base/failure_model.hpp"
#include "sim/base/key.hpp"
#include "sim/base/key_change.hpp"
#include "sim/base/server_request.hpp"

namespace locklab {

class Keyspace;

/// What a server model may know of its scenario.
struct ServerSetup {
  const Config& config;
  const std::vector<std::string>& schema;
  /// As the lock's Protocol has it.
  bool has_connections = true;
  /// Whether it is worth remembering which scripts the server has seen.
  bool keeps_scripts = true;
  /// The sum of the longest times for which the faults can hold anybody up.
  Duration fault_time{};
};

/// How stories and bounds speak of a kind of server. Nothing in a run depends on it.
struct ServerWording {
  /// The command, short enough for a timeline; what to call it in a sentence; and what to write on its arrow.
  std::string (*describe)(const Command& command);
  std::string (*nickname)(const Command& command);
  std::string (*caption)(const Command& command);
  /// The command as the server's own console takes it, if that is not word by word.
  std::string (*as_typed)(const Command& command) = nullptr;
  std::string (*show)(const Value& value) = in_words;
  /// Whether a key that is not named as the lock is could be one all the same, and is no queue of waiters.
  bool (*may_be_lock)(const Value& value, bool expires) = [](const Value& /*value*/, bool /*expires*/) {
    return true;
  };
  /// What a reader calls the thing that expires.
  std::string lease = "key";
  /// A lock is one key with a TTL, as a reader knows it; and an acquire is one long wait in a queue.
  bool lock_is_one_key = false;
  bool acquire_is_one_wait = false;
  /// What a pass takes for granted: ", with one time zone for all connections".
  std::string (*assumption)(const Config& config) = [](const Config& /*config*/) { return std::string(); };
};

/// A kind of server: what its commands do to keys, and what its failures do. Expiry, replication and the order of
/// messages are the same for all, and are in sim/cluster/.
struct ServerModel {
  std::string name;
  /// Runs one command, atomically. It must depend on nothing but what the Keyspace gives it. A command that is not
  /// modelled throws BadInput.
  Value (*execute)(const Command& command, Keyspace& keys);
  /// For a command that may block: for how long.
  std::optional<Duration> (*own_wait)(const ServerRequest& request) = [](const ServerRequest& /*request*/) {
    return std::optional<Duration>();
  };
  /// The commands that have been run before a run begins.
  std::vector<Command> (*preparation)(const ServerSetup& setup) = nullptr;
  /// Whether the command needs the server to remember its connection. Null if none does.
  bool (*needs_connection)(const Command& command) = nullptr;
  /// It has a command that counts its replicas.
  bool counts_replicas = false;

  /// What in a stored value can be somebody's record. No two parts have one name.
  std::vector<Part> (*parts)(const Value& value);
  /// A lock may be released by a write, and what that leaves is nobody's.
  bool releases_by_writing = false;

  FailureModel failure{};
  /// What the server runs by itself when a connection closes, if anything.
  Command on_disconnect{};
  /// The same when a lease runs out; and for each lease after a restart or an election. With `on_recover`, leases
  /// do not run while the server is down.
  Command (*on_expire)(const std::string& lease) = nullptr;
  Command (*on_recover)(const std::string& lease) = nullptr;

  /// The settings that it reads, and the lock's code need not: "params.found_rows", "servers.session".
  std::vector<std::string> own_settings{};
  /// How the errors begin that are a lock's own mistake, and no answer to what it asked.
  std::vector<std::string> mistakes{};
  ServerWording wording;

  bool reads(const std::string& setting) const { return std::ranges::count(own_settings, setting) != 0; }
  std::string name_of(const Key& key) const {
    return key.scope == Key::Scope::Lease ? wording.lease + " " + key.name : key.name;
  }
};

// Each kind of server: the function in its folder that gives its model.
#define LOCKLAB_SERVER_MODELS(X) X(redis) X(sql) X(zookeeper) X(etcd)

#define LOCKLAB_DECLARE(function) const ServerModel& function();
#define LOCKLAB_ADDRESS(function) &function(),
LOCKLAB_SERVER_MODELS(LOCKLAB_DECLARE)
inline std::vector<const ServerModel*> server_models() { return {LOCKLAB_SERVER_MODELS(LOCKLAB_ADDRESS)}; }
#undef LOCKLAB_DECLARE
#undef LOCKLAB_ADDRESS

/// What a call gives that finds its connection closed.
constexpr std::string_view kConnectionLost = "ERR the connection was lost";

}  // namespace locklab
