#pragma once

#include "sim/base/symbols.hpp"
#include "sim/code/actions.hpp"
#include "sim/kernel/references.hpp"

namespace locklab {

struct ProcessState;

/// One client's code. It must be a function of its inputs, since it may be made anew and given them again.
class ClientProcess {
 public:
  virtual ~ClientProcess() = default;
  /// Runs until every task waits. The actions last until the next input.
  virtual const std::vector<Action>& react(Input input) = 0;
  /// Two processes with equal snapshots do the same from here on. Null if that cannot be told now; a proof of a
  /// process that never has one ends only if the process does.
  virtual const ProcessState* snapshot() { return nullptr; }
  /// The parameters that the code read on its latest input, as `Config::param_bit` has them.
  virtual uint64_t params_read() const { return ~uint64_t{0}; }
  /// Before a garbage collection: the ids that it keeps from one input to the next.
  virtual void mark(SymbolMarks& /*marks*/) {}
};

/// The processes of one world, run directly or through a cache.
class ClientProcesses {
 public:
  virtual ~ClientProcesses() = default;
  /// The actions last until the next input to any process.
  virtual const std::vector<Action>& react(ProcessId process, Input input) = 0;
  /// It gets no more input.
  virtual void end(ProcessId process) = 0;
};

}  // namespace locklab
