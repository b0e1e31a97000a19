#pragma once

#include <optional>

#include "real/redis/connection.hpp"
#include "real/system/child.hpp"
#include "real/system/daemon.hpp"
#include "real/system/fake_clock.hpp"
#include "real/system/socket.hpp"
#include "sim/code/setup.hpp"

namespace locklab {

/// The program to start, and a private place for its files.
class ServerSite {
 public:
  /// With no name, the redis-server on the PATH. Throws BadInput, with the install command, if there is none.
  explicit ServerSite(const std::string& program = "");

  const std::filesystem::path& program() const { return program_; }
  /// The servers allow DEBUG, so other users of the machine must be kept out.
  const std::string& password() const { return password_; }
  std::filesystem::path new_folder();

 private:
  std::filesystem::path program_;
  std::string password_ = random_word();
  PrivateFolder folder_;
  uint64_t folders_ = 0;
};

/// One real server on the loopback address, on a clock that locklab sets, if it is given one. Whatever goes wrong
/// with it is thrown with the end of its log.
class RedisServer {
 public:
  /// It begins to start. The first command waits for that, so that several can start at once.
  RedisServer(ServerSite& site, const FakeClock* clock, Persistence persistence, std::string name);
  RedisServer(const RedisServer&) = delete;
  RedisServer& operator=(const RedisServer&) = delete;
  ~RedisServer();

  const std::string& name() const { return name_; }
  const Port& port() const { return port_; }
  /// Having seen that it is on the clock's present reading.
  std::vector<Value> run_all(const std::vector<Command>& commands);
  Value run(const Command& command) { return run_all({command}).front(); }
  /// For a command that must work.
  Value order(const Command& command);
  std::string info(const std::string& section, const std::string& field) {
    return info_field(order({"INFO", section}), field);
  }

  /// For a client of its own.
  RedisConnection new_connection(Duration patience = kPatience) const;
  [[noreturn]] void fail(const std::string& cause) const { daemon_.fail(cause); }

  /// With SIGKILL. Its files stay.
  void kill();
  /// With the bytes of a snapshot, it loads that.
  void start(const std::optional<std::string>& snapshot = {});
  /// Has it save a snapshot, and gives that.
  std::string save();
  void start_empty();
  bool is_running() const { return daemon_.is_running(); }

  /// The part of the append-only file that writes are added to.
  std::filesystem::path journal() const;

  /// Tries `is_done` until it holds; fails if this server dies or takes too long.
  void wait_until(const std::string& what, const std::function<bool()>& is_done) {
    daemon_.wait_until(what, is_done);
  }

 private:
  void connect();
  void follow_clock();

  const ServerSite& site_;
  const FakeClock* clock_;
  const std::string name_;
  const std::filesystem::path folder_;
  Port port_;
  Daemon daemon_;
  std::optional<RedisConnection> connection_;
  std::optional<Duration> clock_seen_;
};

}  // namespace locklab
