#pragma once

#include "sim/code/protocol.hpp"

namespace locklab {

/// Ways to run a lock's code and its commands less often. None changes what happens.
struct Caches {
  /// What the code did on an input, and a command on some keys, is looked up the next time.
  bool memoise_code = true;
  bool memoise_commands = true;
  /// Processes whose memory is equal count as one, however they got there.
  bool merge_histories = true;
  /// A timer that the code can no longer reach is stopped.
  bool collect_timers = true;
  /// All processes run in one Lua.
  bool share_interpreter = true;

  static Caches none() { return {false, false, false, false, false}; }
  bool operator==(const Caches&) const = default;
};

/// A scenario with its lock: all that a modelled world needs.
struct Setup : Config {
  Protocol protocol;
  Caches caches;
  /// Tokens sort the other way round from their clients' names. It is for checking a pass, and is never saved.
  bool reverses_tokens = false;

  /// Reference mode: no cache, and so no reduction either.
  bool is_reference() const { return caches == Caches::none(); }
  const ServerModel& server() const { return *protocol.server; }

  using Config::name;
  /// `machine` 0 is the node's first primary; the others begin as its replicas.
  std::string name(NodeId node, uint32_t machine = 0) const;
};

}  // namespace locklab
