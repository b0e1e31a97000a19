#pragma once

#include <map>
#include <set>
#include "real/lockstep/comparison.hpp"
#include "real/redis/connection.hpp"

namespace locklab {

/// The real connections of a run's clients: one for each task and server, and one for each subscription. It sends
/// each command on the right one, and hands the reply to `Comparison`.
class ConnectionPool {
 public:
  ConnectionPool(World& world, Comparison& comparison, std::function<std::unique_ptr<Connection>(StoreId)> connect)
      : world_(world), comparison_(comparison), connect_(std::move(connect)) {}

  void observe(const TraceEvent& event);
  /// Sends `command` in place of the one that the model has just run, and gives the real reply. Throws Disagreement
  /// if that, or a message that the command publishes, is not the model's.
  Value run(const TraceEvent& executed, const Command& command);
  /// The same for the messages alone.
  void check_messages(StoreId store);
  /// The connection of the task that the event is about.
  Connection& connection_of(const TraceEvent& event);
  /// Whether that connection has done nothing yet but sign in.
  bool is_unused(const TraceEvent& event) { return unused_.contains(&connection_of(event)); }

 private:
  struct Subscriber {
    StoreId store;
    std::unique_ptr<Connection> connection;
  };

  std::tuple<StoreId, ClientId, Slot, std::string> whose(const TraceEvent& event) const;
  Value send(const TraceEvent& executed, const Command& command);
  Value subscribe(const TraceEvent& executed, const Command& command);

  World& world_;
  Comparison& comparison_;
  std::function<std::unique_ptr<Connection>(StoreId)> connect_;
  std::map<std::tuple<StoreId, ClientId, Slot, std::string>, std::unique_ptr<Connection>> connections_;
  std::set<const Connection*> unused_;
  std::map<std::pair<ClientId, Slot>, Subscriber> subscribers_;
  /// What the model has published, and the real server is about to.
  std::vector<TraceEvent> pushes_;
};

}  // namespace locklab
