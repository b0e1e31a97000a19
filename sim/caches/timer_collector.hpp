#pragma once

#include "sim/code/coroutine_process.hpp"

namespace locklab {

/// A scripted process that stops each timer which its code can no longer reach, so that a loop which starts one in
/// each turn has few states.
class TimerCollector final : public CoroutineProcess {
 public:
  using CoroutineProcess::CoroutineProcess;

  const std::vector<Action>& react(Input input) override {
    const std::vector<Action>& actions = CoroutineProcess::react(input);
    const auto timers = std::ranges::count(slots(), SlotUse::Kind::Timer, &SlotUse::kind);
    // To look for them is slow, so it waits until a body ends or they pile up.
    const auto is_a_reason = [&](const Action& action) {
      return action.kind == Action::Kind::Return || action.kind == Action::Kind::Rest ||
             action.kind == Action::Kind::Close || (action.kind == Action::Kind::StartTimer && timers > 1);
    };
    if (timers == 0 || std::ranges::none_of(actions, is_a_reason)) return actions;
    const std::optional<std::vector<Slot>> kept = script().timers();
    for (size_t position = 0; kept && position < slots().size(); ++position) {
      const auto slot = id_at<Slot>(position);
      if (slots()[slot].kind == SlotUse::Kind::Timer && std::ranges::count(*kept, slot) == 0) close(slot);
    }
    return actions;
  }
};

}  // namespace locklab
