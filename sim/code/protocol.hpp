#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include <functional>
#include "results/time.hpp"
#include "sim/code/async.hpp"
#include "sim/code/client_process.hpp"
#include "sim/code/script.hpp"
#include "sim/servers/server_model.hpp"

namespace locklab {

class Client;
struct Setup;

struct Param {
  std::string name;
  /// Gives the default, and so the type, from the parameters listed before this one.
  std::function<ParamValue(const Params&)> by_default;
  /// Of a duration.
  Duration least = 1ms;
};

/// What acquire returns.
struct Grant {
  // NOLINTNEXTLINE(google-explicit-constructor): so that a lock can say `co_return true;`
  Grant(bool is_held = false, int64_t token = 0) : held(is_held), fencing_token(token) {}
  bool held;
  int64_t fencing_token;
};

/// A lock. Its functions keep no state but `Client::state()` and `Client::shared()`, and take no input but
/// what the Client gives them: the engine runs them once for each history, and remembers what they did.
struct Protocol {
  std::string name;
  std::string summary;
  std::vector<Param> params;
  const ServerModel* server = &redis();
  uint32_t nodes = 1;
  uint32_t replicas = 0;
  /// For SQL: CREATE TABLE, and INSERT for rows that are there from the start.
  std::vector<std::string> schema{};
  /// The default for network.timeout, if its library has one.
  std::optional<Duration> timeout{};
  Async<Grant> (*acquire)(Client&) = nullptr;
  Async<> (*release)(Client&) = nullptr;
  /// Runs between the work and its write to the resource. False drops the write.
  Async<bool> (*confirm)(Client&) = nullptr;
  /// A promise that the code and its scripts compare ids and tokens only for equality with each other.
  bool treats_clients_alike = false;
  /// It may need the server to remember something of it: WATCH, MULTI, EVALSHA or a transaction. Without this, such
  /// a command is refused, and the others run a little faster.
  bool has_connections = false;
  /// The same for WAIT and INFO.
  bool counts_replicas = false;
  /// For `Client::keep_alive`: how late a heartbeat may leave, and after how long without an answer the client
  /// gives its session up. With no `patience` it never does.
  Duration heartbeat_lateness{};
  Range (*patience)(const Setup&) = nullptr;
  /// What the real thing does and this does not. A pass warns of it.
  std::string leaves_out{};

  // For a lock in another language: its file's name, its text, and what runs it.
  std::string file{};
  std::string source{};
  std::function<std::unique_ptr<ScriptRuntime>(const Setup&)> new_runtime{};
  /// For a lock whose code is neither coroutines nor a script. With this, `acquire` and `release` are not called.
  std::function<std::unique_ptr<ClientProcess>(const Setup&, Symbols&, ProcessId)> new_process{};

  /// "my-lock.lua:12", or the name if there is no source.
  std::string place(uint32_t line) const { return line == 0 ? name : file + ":" + std::to_string(line); }
};

}  // namespace locklab
