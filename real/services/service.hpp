#pragma once

#include <memory>
#include "real/connection.hpp"
#include "real/system/daemon.hpp"
#include "sim/setup.hpp"

namespace locklab {

/// How long a server that is slower to start than Redis may take.
constexpr Duration kTimeToStart = 30s;

/// Whose clock a server goes by.
enum class ClockMode : uint8_t {
  /// The schedule's. Nothing waits on the server, and leases end when locklab ends them.
  Scheduled,
  Real,
};

/// One real server with no replicas, which locklab has started. Threads may share it, but not its lines.
class Service {
 public:
  virtual ~Service() = default;

  /// "etcd 3.4.23"
  virtual std::string product() = 0;
  virtual std::unique_ptr<Connection> connect(ProcessId process) = 0;
  /// Before each run: nothing is left of the last.
  virtual void prepare() = 0;
  /// With SIGKILL.
  virtual void kill() = 0;
  /// With what it had saved.
  virtual void start() = 0;
  [[noreturn]] virtual void fail(const std::string& cause) const = 0;

  /// The process has died. Whatever the client library does for it by itself must stop.
  virtual void forsake(ProcessId /*process*/) {}
  /// A database: what NOW() gives from here on, and the time that a key of the model stands for; both since 1970.
  virtual void set_clock(Duration /*reading*/) {}
  virtual Duration time_in(const std::string& /*key*/) { invariant_broken("only a database stores times"); }
};

/// `program` is from --server-bin, or empty. Throws BadInput if the server or its client library is missing.
/// Start a service before any thread, and keep `setup` for as long as it.
std::unique_ptr<Service> start_service(const Setup& setup, const std::string& program, ClockMode mode);

// Each has the file of its name.
std::unique_ptr<Service> start_redis(const std::string& program);
std::unique_ptr<Service> start_mariadb(const Setup& setup, const std::string& program, ClockMode mode);
std::unique_ptr<Service> start_zookeeper(const Setup& setup, const std::string& jar, ClockMode mode);
std::unique_ptr<Service> start_etcd(const std::string& program);

}  // namespace locklab
