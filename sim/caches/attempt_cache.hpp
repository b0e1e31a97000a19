#pragma once

#include "sim/code/coroutine_process.hpp"

namespace locklab {

/// A process that runs directly, and memoises one thing only: a failed attempt that leaves the process as it
/// found it, which clients that poll go through again and again.
class AttemptCache final : public CoroutineProcess {
 public:
  using CoroutineProcess::CoroutineProcess;

  const std::vector<Action>& react(Input input) override;
  void mark(SymbolMarks& marks) override;

 private:
  struct Loop {
    ProcessState start;
    std::vector<std::pair<Input, std::vector<Action>>> steps{};
    bool is_closed = false;
    /// While it is closed, the code stands at its start, and the process has taken so many of its steps.
    size_t taken = 0;
  };

  void note_attempt(Input input);

  uint64_t last_attempt_ = 0;
  uint32_t repeats_ = 0;
  std::unique_ptr<Loop> loop_;
};

}  // namespace locklab
