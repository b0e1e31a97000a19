#pragma once

#include <list>
#include <thread>
#include "real/services/service.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// Stands in for a world's servers with real ones on their real clocks. Each task has a connection and a thread, so
/// that they all wait and work at once.
class RealTimeBackend final : public Remote, public Observer {
 public:
  RealTimeBackend(World& world, Table<NodeId, std::unique_ptr<Service>>& services)
      : world_(world), services_(services) {}
  RealTimeBackend(const RealTimeBackend&) = delete;
  ~RealTimeBackend() override;

  void send(const Event& request, const ServerRequest& order) override;
  void observe(const TraceEvent& fact) override;

  /// Whether a reply or a message has come in that time.
  bool wait(std::chrono::nanoseconds patience);
  /// Hands that to the world.
  void deliver();

 private:
  /// Whose it is, and the name of its connection.
  using Owner = std::tuple<ClientId, Slot, NodeId, std::string>;

  struct Job {
    uint64_t ticket = 0;
    Slot caller{};
    Command command;
    bool listens = false;
  };

  struct Arrival {
    Owner owner;
    uint64_t ticket;
    /// None for a message.
    Slot caller;
    Value value;
    std::exception_ptr failure{};
  };

  struct Worker {
    /// A job with no command ends it.
    Mailbox<Job> jobs;
    uint64_t first_ticket = 0;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void work(Worker& worker, const Owner& owner, ProcessId process);
  void dismiss(const std::function<bool(const Owner&)>& is_done);

  World& world_;
  Table<NodeId, std::unique_ptr<Service>>& services_;
  Mailbox<Arrival> arrivals_;
  std::optional<Arrival> arrival_;
  uint64_t tickets_ = 0;
  /// The call that each task waits for.
  std::map<std::tuple<ClientId, Slot, NodeId>, uint64_t> awaited_;
  std::map<Owner, std::unique_ptr<Worker>> workers_;
  std::list<std::unique_ptr<Worker>> leaving_;
};

}  // namespace locklab
