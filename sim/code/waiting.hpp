#pragma once

#include "sim/code/process_state.hpp"

/// When an acquire waits: it, or a task that it has joined, sleeps, blocks on a mutex or a subscription, or sends
/// a command that it has sent before. These do nothing unless the process has `attempts`.
namespace locklab::waiting {

/// The acquire of a thread's own task begins or ends.
void note_attempt(ProcessState& process, Slot own, bool is_under_way);
void note_call(ProcessState& process, Slot sender, const Command& command, std::optional<uint32_t> node);
/// Once every task has stopped: adds the actions that tell the world what has changed.
void tell(ProcessState& process, std::vector<Action>& actions);

}  // namespace locklab::waiting
