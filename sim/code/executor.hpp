#pragma once

#include <memory>
#include <span>
#include "sim/code/program.hpp"
#include "sim/setup.hpp"

namespace locklab {

/// Runs one process's code on each input, where Reactions would look it up. It remembers one thing only: a failed
/// attempt that leaves the process as it found it, which clients that poll go through again and again.
class Executor {
 public:
  Executor(const Setup& setup, Symbols& symbols, ProcessId process, ScriptRuntime* host)
      : program_(setup, symbols, Program::fresh(setup, process), host != nullptr ? host->new_process() : nullptr) {}

  /// The actions last until the next input.
  const std::vector<Action>& react(Input input);

  struct Step {
    Input input;
    std::vector<Action> actions;
  };
  /// What it may yet use again.
  std::span<const Step> remembered() const { return loop_ ? std::span(loop_->steps) : std::span<const Step>(); }

 private:
  struct Loop {
    ProcessState start;
    std::vector<Step> steps{};
    bool is_closed = false;
    /// While it is closed, the program stands at its start, and the process has taken so many of its steps.
    size_t taken = 0;
  };

  void note_attempt(Input input);

  Program program_;
  std::vector<Action> latest_;
  uint64_t last_attempt_ = 0;
  uint32_t repeats_ = 0;
  std::unique_ptr<Loop> loop_;
};

}  // namespace locklab
