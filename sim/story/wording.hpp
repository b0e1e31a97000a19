#pragma once

#include <map>
#include <string>

#include <set>
#include "sim/world/world.hpp"

namespace locklab {

/// Facts in plain words. Each function reads the world as it is just after the fact.
class Wording {
 public:
  explicit Wording(const World& world) : world_(world) {}

  void note_task(const Fact& began);
  void note_call(const Fact& sent);

  std::string name(StoreId store) const;
  std::string sentence(const Fact& fact) const;
  std::string answer(const Fact& answered, bool has_reply) const;
  /// What a client concludes, without its name: "holds the lock".
  std::string outcome(const Fact& fact) const;
  /// A word or two for a picture.
  std::string label(const Fact& fact) const;
  std::string violation(const Fact& broken) const;

  /// How `fact` cost `owner` its key.
  std::string cause(const Fact& fact, ClientId owner, bool has_clock_jumped) const;
  std::string cause_without_loss() const;
  std::string overlap(ClientId first, ClientId second, Duration length, const std::string& cause) const;

 private:
  std::string name(ClientId client) const { return world_.setup.name(client); }
  std::string process(ClientId client) const { return world_.setup.name(world_.process_of(client)); }
  std::string primary(NodeId node) const { return name(world_.store(node, world_.state.nodes[node].primary)); }
  std::string caller(const Fact& fact) const;
  std::string nickname(const Fact& fact) const;
  std::string key_of(const Fact& fact) const;
  std::string ends_of_cut(const Fact& fact) const;
  std::string about_call(const Fact& fact) const;
  std::string about_client(const Fact& fact) const;
  std::string about_server(const Fact& fact) const;
  std::string deposition(const Fact& fact) const;
  std::string deadlock(const Fact& broken) const;
  std::string failed_release(const Fact& broken) const;
  /// ": A's key has no TTL", or nothing.
  std::string what_is_left(const Fact& broken) const;

  const World& world_;
  std::map<std::pair<ClientId, Slot>, std::string> tasks_;
  /// The tasks whose last call went to every node.
  std::set<std::pair<ClientId, Slot>> fan_outs_;
};

}  // namespace locklab
