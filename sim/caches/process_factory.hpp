#pragma once

#include "sim/code/client_process.hpp"
#include "sim/code/setup.hpp"

namespace locklab {

/// Makes the client processes of one world, on one thread. It outlives them.
class ProcessFactory {
 public:
  ProcessFactory(const Setup& setup, Symbols& symbols, bool tracks_waiting, bool runs_directly);

  ProcessState first_state(ProcessId process) const;
  /// Whether `make` takes any snapshot, and not only a first state.
  bool resumes_snapshots() const { return !setup_.protocol.new_runtime && !setup_.protocol.new_process; }
  std::unique_ptr<ClientProcess> make(ProcessState from);

 private:
  const Setup& setup_;
  Symbols& symbols_;
  const bool tracks_waiting_;
  const bool memoises_attempts_;
  Table<ProcessId, std::unique_ptr<ScriptRuntime>> runtimes_;
};

}  // namespace locklab
