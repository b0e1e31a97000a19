#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "real/real_server.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// Stands in for a world's servers with real ones on their real clocks. Each task has a connection and a thread, so
/// that they all wait and work at once.
class RealTimeBackend final : private Backend, private Observer {
 public:
  RealTimeBackend(World& world, RealServers& servers);
  RealTimeBackend(const RealTimeBackend&) = delete;
  ~RealTimeBackend() override;

  /// Whether a reply or a message has come in that time.
  bool wait(std::chrono::nanoseconds patience);
  /// Hands that to the world.
  void deliver();

 private:
  /// Whose it is, and the name of its connection.
  using Owner = std::tuple<ClientId, Slot, NodeId, std::string>;
  struct Job {
    uint64_t ticket = 0;
    Command command;
    bool listens = false;
  };
  struct Arrival {
    Owner owner;
    /// Of its job; or for a message, of its worker's first.
    uint64_t ticket;
    bool is_message;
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

  ValueId serve(StoreId store, const Event& request, const ChoiceId& origin) override;
  void withdraw(ProcessId process, Slot slot, bool closes) override;
  void observe(const TraceEvent& event) override;
  void work(Worker& worker, const Owner& owner, ProcessId process);
  void dismiss(const std::function<bool(const Owner&)>& is_done);

  World& world_;
  RealServers& servers_;
  Mailbox<Arrival> arrivals_;
  std::optional<Arrival> arrival_;
  uint64_t tickets_ = 0;
  /// By ticket: the requests whose replies are wanted.
  std::map<uint64_t, std::pair<Event, ChoiceId>> awaited_;
  std::map<Owner, std::unique_ptr<Worker>> workers_;
  std::list<std::unique_ptr<Worker>> leaving_;
};

}  // namespace locklab
