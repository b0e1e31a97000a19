#pragma once

#include "results/names.hpp"

namespace locklab {

// Each fault: its enumerator, and its name, which is also the function in sim/faults/ that gives its FaultSpec.
// A new one goes last, since a search draws each kind from the random stream of its number.
#define LOCKLAB_FAULTS(X)      \
  X(Pause, pause)              \
  X(Crash, crash)              \
  X(LostRequest, lost_request) \
  X(LostReply, lost_reply)     \
  X(Error, error)              \
  X(Interrupt, interrupt)      \
  X(Partition, partition)      \
  X(Failover, failover)        \
  X(Restart, restart)          \
  X(Evict, evict)              \
  X(ClockJump, clock_jump)     \
  X(ClockDrift, clock_drift)   \
  X(ClockSkew, clock_skew)     \
  X(Disconnect, disconnect)

#define LOCKLAB_ENUMERATOR(Name, function) Name,
#define LOCKLAB_SPELLING(Name, function) std::string_view(#function),
enum class FaultKind : uint8_t { LOCKLAB_FAULTS(LOCKLAB_ENUMERATOR) };
constexpr auto names_of(FaultKind /*tag*/) { return std::array{LOCKLAB_FAULTS(LOCKLAB_SPELLING)}; }
#undef LOCKLAB_ENUMERATOR
#undef LOCKLAB_SPELLING

}  // namespace locklab
