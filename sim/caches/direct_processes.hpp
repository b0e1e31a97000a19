#pragma once

#include "sim/caches/process_factory.hpp"

namespace locklab {

/// Runs each process's code on each input. That suits one long run, in which no client repeats another and the
/// state is never copied.
class DirectProcesses final : public ClientProcesses {
 public:
  DirectProcesses(ProcessFactory& factory, size_t processes) : factory_(factory), processes_(processes) {}

  const std::vector<Action>& react(ProcessId process, Input input) override {
    std::unique_ptr<ClientProcess>& code = processes_[process];
    if (!code) code = factory_.make(factory_.first_state(process));
    return code->react(input);
  }
  /// Its last actions may be under way, so it is kept until another ends.
  void end(ProcessId process) override {
    if (processes_[process]) ended_ = std::move(processes_[process]);
  }
  void mark(SymbolMarks& marks) {
    for (const auto& code : processes_) {
      if (code) code->mark(marks);
    }
  }

 private:
  ProcessFactory& factory_;
  Table<ProcessId, std::unique_ptr<ClientProcess>> processes_;
  std::unique_ptr<ClientProcess> ended_;
};

}  // namespace locklab
