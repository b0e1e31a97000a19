#pragma once

#include "real/connection.hpp"
#include "real/system/daemon.hpp"
#include "sim/code/setup.hpp"

namespace locklab {

/// How long a server that is slower to start than Redis may take.
constexpr Duration kTimeToStart = 30s;

/// Whose clock a server goes by.
enum class ClockMode : uint8_t {
  /// The schedule's. Nothing waits on the server, and leases end when locklab ends them.
  Scheduled,
  Real,
};

/// What can be done to a server whose replicas, disk and memory locklab controls. Machines are numbered as in the
/// model.
class ReplicaControl {
 public:
  /// After each command on the primary. One that `has_written` ends a batch for the copies.
  virtual void on_command(bool has_written) = 0;
  virtual void deliver_to_replica(uint32_t machine) = 0;
  virtual void deliver_to_disk() = 0;
  /// Has the primary know how far its replicas have got.
  virtual void acknowledge() = 0;
  /// Whether its WAIT awaits the writes of other connections too.
  virtual bool awaits_all_writes() = 0;
  virtual void take_snapshot() = 0;
  /// The primary is lost to its replicas, and perhaps lives on.
  virtual void depose(bool lives_on) = 0;
  virtual void promote(uint32_t machine) = 0;
  /// A lost primary is killed, if it still runs. If it `returns`, that is empty and as a replica, which is linked
  /// to the primary at once or else by `resync`.
  virtual void retire(uint32_t machine, bool returns, bool is_linked) = 0;
  /// Once there is a primary again.
  virtual void resync() = 0;
  /// Runs the primary short of memory, so that it drops `key` and none of the `spared`.
  virtual void evict(const std::string& key, const std::vector<std::string>& spared) = 0;

 protected:
  ~ReplicaControl() = default;
};

/// One node on real servers, which locklab has started. Threads may share it, but not its connections.
class RealServer {
 public:
  virtual ~RealServer() = default;

  /// "etcd 3.4.23"
  virtual std::string product() = 0;
  virtual std::unique_ptr<Connection> connect(ProcessId process, uint32_t machine) = 0;
  /// Before each run: nothing is left of the last.
  virtual void prepare() = 0;
  /// With SIGKILL.
  virtual void kill() = 0;
  /// With what it had saved.
  virtual void start() = 0;
  virtual bool is_running() const = 0;
  [[noreturn]] virtual void fail(const std::string& cause) const = 0;
  /// The process has died. Whatever the client library does for it by itself must stop.
  virtual void on_client_death(ProcessId /*process*/) {}

  // On the schedule's clock, as far as the kind of server allows. Times are since 1970.
  virtual void set_clock(Duration /*reading*/) {}
  /// Returns once the machine shows that reading.
  virtual void await_clock(uint32_t /*machine*/) {}
  /// None if it cannot show its keys as the model has them.
  virtual std::optional<RealKey> inspect(uint32_t /*machine*/, const std::string& /*key*/) { return std::nullopt; }
  /// For one that can: has it drop a key whose deadline was then. Its clock may go back afterwards.
  virtual void drop_expired(uint32_t /*machine*/, const std::string& /*key*/, Duration /*deadline*/) {}
  /// For one that stores times in rows: the time that a key of the model stands for. Its clock must never go back.
  virtual std::optional<Duration> time_in(const std::string& /*key*/) { return std::nullopt; }
  /// Null if it has no replicas, and saves each write.
  virtual ReplicaControl* replicas() { return nullptr; }
};

using RealServers = Table<NodeId, std::unique_ptr<RealServer>>;

/// One for each node. `program` is from --server-bin, or empty. Throws BadInput if the server or its client library
/// is missing, or cannot do what the scenario needs. Start them before any thread, and keep `setup` for as long.
RealServers start_servers(const Setup& setup, const std::string& program, ClockMode mode);

// Each has the file of its name.
std::unique_ptr<RealServer> start_mariadb(const Setup& setup, const std::string& program, ClockMode mode);
std::unique_ptr<RealServer> start_zookeeper(const Setup& setup, const std::string& jar, ClockMode mode);
std::unique_ptr<RealServer> start_etcd(const std::string& program);

}  // namespace locklab
