#pragma once

#include "sim/kernel/event_loop.hpp"

namespace locklab {

/// Something that a process is to handle, and that waits while the process is paused.
struct PendingInput {
  enum class Kind : uint8_t {
    // From the workload.
    Start,
    Retry,
    WorkEnd,
    Acquire,
    Release,
    // For a task.
    Tick,
    Wake,
    Reply,
    Reading,
    Message,
    Silence,
  };

  Kind kind = Kind::Start;
  uint8_t unused = 0;
  Slot slot{};
  ClientId client{};
  ValueId value = kNo<ValueId>;

  void for_each_reference(auto& visit) { visit(value); }
};

/// Whether each process runs, and the inputs that it has yet to handle.
class Inbox {
 public:
  using Handler = std::function<void(const PendingInput&)>;

  explicit Inbox(EventLoop& loop);

  void on(PendingInput::Kind kind, Handler handler) { handlers_[index(kind)] = std::move(handler); }
  /// While `budget` is not zero, `interceptor` is shown each input of these kinds first, and may pause the process.
  void intercept(EnumSet<PendingInput::Kind> kinds, const uint8_t& budget, Handler interceptor);
  bool is_intercepted(PendingInput::Kind kind) const { return intercepted_.has(kind); }

  /// Has the process handle the input now, unless it is paused or pauses.
  void offer(const PendingInput& input) {
    const ProcessId process = loop_.process_of(input.client);
    if (is_paused(process) || pauses_before(input)) return enqueue(inputs_.end(), input);
    handlers_[index(input.kind)](input);
    if (processes_[process].inputs != 0) drain(process);
  }
  /// Has the process handle the input as soon as the code that is running now waits.
  void follow_with(const PendingInput& input) { enqueue(inputs_.begin(), input); }
  void withdraw(ProcessId process, Slot slot);
  /// Handles the process's inputs in order, until none is left or it pauses.
  void drain(ProcessId process);
  const std::vector<PendingInput>& inputs() const { return inputs_; }

  bool is_paused(ProcessId process) const { return processes_[process].is_paused; }
  void set_paused(ProcessId process, bool is_paused) { processes_[process].is_paused = is_paused; }
  /// False once nothing more can run in it.
  bool is_alive(ProcessId process) const { return processes_[process].is_alive; }
  void end(ProcessId process) { processes_[process].is_alive = false; }

 private:
  struct Process {
    bool is_alive = true;
    bool is_paused = false;
    uint16_t inputs = 0;
  };

  void enqueue(std::vector<PendingInput>::iterator before, const PendingInput& input) {
    inputs_.insert(before, input);
    ++processes_[loop_.process_of(input.client)].inputs;
  }
  bool pauses_before(const PendingInput& input) {
    if (!is_intercepted(input.kind) || *budget_ == 0) return false;
    interceptor_(input);
    return is_paused(loop_.process_of(input.client));
  }

  EventLoop& loop_;
  std::array<Handler, index(PendingInput::Kind::Silence) + 1> handlers_;
  EnumSet<PendingInput::Kind> intercepted_;
  const uint8_t* budget_ = nullptr;
  Handler interceptor_;
  Records<ProcessId, Process> processes_;
  std::vector<PendingInput> inputs_;
};

}  // namespace locklab
