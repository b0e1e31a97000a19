#pragma once

#include <map>

#include "sim/base/environment.hpp"
#include "sim/base/key_change.hpp"

namespace locklab::properties {

/// For a lock that keeps its deadlines as numbers in its keys: when each runs out. Only a run whose time is a
/// number has any, so they are no part of the state.
class WrittenDeadlines : private Environment {
 public:
  explicit WrittenDeadlines(const Environment& environment) : Environment(environment) {}

  void clear();
  void forget(ClientId client);
  void note_reading(ClientId client, Duration wall_time) { readings_[client] = {wall_time, kernel.now()}; }
  bool has_readings() const { return !readings_.empty(); }
  /// `changing` turns the parts `before` into those `after`.
  void note_write(const TraceEvent& changing, const std::vector<Part>& before, const std::vector<Part>& after);

  /// The deadline that the client wrote into this part, and the last that it wrote anywhere on the node.
  std::optional<Instant> in_part(ClientId client, NodeId node, KeyId key, const std::string& part) const;
  std::optional<Instant> last_of(ClientId client, NodeId node) const;

 private:
  struct Reading {
    Duration shown;
    Instant at;
  };

  /// Each contender's latest reading of a wall clock.
  std::map<ClientId, Reading> readings_;
  std::map<std::tuple<ClientId, NodeId, KeyId, std::string>, Instant> deadlines_;
};

}  // namespace locklab::properties
