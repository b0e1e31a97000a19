#pragma once

#include "sim/base/config.hpp"

namespace locklab {

/// Whether a task's next call may overtake one that has failed.
enum class CallOrder : uint8_t {
  Overtakes,
  /// It may after a disconnect. After a timeout, that depends on whether the client turns to another member.
  Either,
  Kept,
};

/// How a kind of server fails. The defaults are those of Redis.
struct FailureModel {
  /// What a restart keeps, unless the scenario says otherwise.
  Persistence persistence = Persistence::None;
  bool evicts = true;
  /// A jump of the wall clock moves its deadlines.
  bool expires_by_wall_clock = true;
  /// Its members are one consistent service. An election loses nothing, and there is no split brain.
  bool is_one_service = false;
  /// A session outlives its connection. Its client sets its watches again.
  bool resumes_sessions = false;
  CallOrder call_order = CallOrder::Overtakes;
  /// A connection can hold locks, which go when it closes. Any write may have to wait for one.
  bool has_connection_locks = false;
};

}  // namespace locklab
