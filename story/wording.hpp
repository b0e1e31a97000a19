#pragma once

#include <map>
#include <string>

#include <set>
#include "sim/world/world.hpp"

namespace locklab {

/// Facts in plain words. Each function reads the world as it is just after the event.
class Wording {
 public:
  explicit Wording(const World& world) : world_(world) {}

  void note_task(const TraceEvent& began);
  void note_call(const TraceEvent& sent);

  std::string name(StoreId store) const;
  std::string sentence(const TraceEvent& event) const;
  std::string answer(const TraceEvent& answered, bool has_reply) const;
  /// What a client concludes, without its name: "holds the lock".
  std::string outcome(const TraceEvent& event) const;
  /// A word or two for a picture.
  std::string label(const TraceEvent& event) const;
  Explanation violation(const TraceEvent& broken) const;

  /// How `event` cost `owner` its key.
  std::string cause(const TraceEvent& event, ClientId owner, bool has_clock_jumped) const;
  std::string cause_without_loss() const;
  std::string overlap(ClientId first, ClientId second, Duration length, const std::string& cause) const;

 private:
  std::string name(ClientId client) const { return world_.setup.name(client); }
  std::string process(ClientId client) const { return world_.setup.name(world_.kernel.process_of(client)); }
  std::string primary(NodeId node) const { return name(world_.stores.primary_of(node)); }
  std::string caller(const TraceEvent& event) const;
  std::string nickname(const TraceEvent& event) const;
  std::string key_of(const TraceEvent& event) const;
  std::string ends_of_cut(const TraceEvent& event) const;
  std::string about_call(const TraceEvent& event) const;
  std::string about_client(const TraceEvent& event) const;
  std::string about_server(const TraceEvent& event) const;
  std::string deposition(const TraceEvent& event) const;
  /// ": A's key has no TTL", or nothing.
  std::string what_is_left(const TraceEvent& broken) const;

  const World& world_;
  std::map<std::pair<ClientId, Slot>, std::string> tasks_;
  /// The tasks whose last call went to every node.
  std::set<std::pair<ClientId, Slot>> fan_outs_;
};

}  // namespace locklab
