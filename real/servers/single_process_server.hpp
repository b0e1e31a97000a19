#pragma once

#include <csignal>
#include "real/real_server.hpp"

namespace locklab {

/// A server with no replicas: one process, with its files in a folder of its own.
class SingleProcessServer : public RealServer {
 public:
  void kill() override { daemon_.kill(); }
  bool is_running() const final { return daemon_.is_running(); }
  [[noreturn]] void fail(const std::string& cause) const final { daemon_.fail(cause); }

 protected:
  explicit SingleProcessServer(std::string name) : daemon_(std::move(name), folder(), kTimeToStart) {
    // The client libraries write to a killed server's socket without MSG_NOSIGNAL.
    std::signal(SIGPIPE, SIG_IGN);
  }

  const std::filesystem::path& folder() const { return folder_.path(); }
  Daemon& daemon() { return daemon_; }

  /// Returns once the server `answers`, which may throw Unreachable until then.
  void launch(Command command, const std::function<bool()>& answers) {
    daemon_.start(std::move(command));
    const auto has_started = [&] {
      try {
        return answers();
      } catch (const Unreachable&) {
        return false;
      }
    };
    daemon_.wait_until("start", has_started, 5ms);
  }

 private:
  const PrivateFolder folder_;
  Daemon daemon_;
};

}  // namespace locklab
