#include "sim/kernel/inbox.hpp"

namespace locklab {

Inbox::Inbox(EventLoop& loop)
    : loop_(loop), processes_(loop.state().allocate<ProcessId, Process>(loop.topology().processes + 1)) {
  loop.state().add(inputs_, [this] {
    const auto process_of = [this](const PendingInput& input) { return loop_.process_of(input.client); };
    if (inputs_.size() > 1 && process_of(inputs_.front()) != process_of(inputs_.back()))
      std::ranges::stable_sort(inputs_, {}, process_of);
  });
}

void Inbox::intercept(EnumSet<PendingInput::Kind> kinds, const uint8_t& budget, Handler interceptor) {
  invariant(!interceptor_, "inputs have one interceptor");
  intercepted_ = kinds;
  budget_ = &budget;
  interceptor_ = std::move(interceptor);
}

void Inbox::withdraw(ProcessId process, Slot slot) {
  uint16_t& inputs = processes_[process].inputs;
  if (inputs == 0) return;
  inputs -= static_cast<uint16_t>(
      std::erase_if(inputs_, [&](const PendingInput& input) { return loop_.is_of(input, process, slot); }));
}

void Inbox::drain(ProcessId process) {
  Process& me = processes_[process];
  while (me.inputs != 0 && !me.is_paused) {
    const auto first = std::ranges::find_if(
        inputs_, [&](const PendingInput& input) { return loop_.process_of(input.client) == process; });
    const PendingInput input = *first;
    if (pauses_before(input)) return;
    inputs_.erase(first);
    --me.inputs;
    handlers_[index(input.kind)](input);
  }
}

}  // namespace locklab
