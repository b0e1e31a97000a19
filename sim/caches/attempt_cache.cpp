#include "sim/caches/attempt_cache.hpp"

#include <span>

namespace locklab {

void AttemptCache::note_attempt(Input input) {
  // Most rounds end sooner, and to copy the process would slow them down.
  constexpr uint32_t kRepeatsBeforeLooking = 2;
  repeats_ = std::exchange(last_attempt_, input.bits()) == input.bits() ? repeats_ + 1 : 0;
  const ProcessState* now = repeats_ < kRepeatsBeforeLooking ? nullptr : snapshot();
  if (now == nullptr) {
    loop_.reset();
  } else if (loop_ && loop_->start == *now) {
    loop_->is_closed = true;
  } else {
    loop_ = std::make_unique<Loop>(Loop{*now});
  }
}

const std::vector<Action>& AttemptCache::react(Input input) {
  constexpr size_t kLongestLoop = 16;
  if (input.kind == Input::Kind::Acquire && !(loop_ && loop_->is_closed)) note_attempt(input);
  if (loop_ && loop_->is_closed) {
    if (const auto& [expected, actions] = loop_->steps[loop_->taken]; expected.bits() == input.bits()) {
      loop_->taken = (loop_->taken + 1) % loop_->steps.size();
      return actions;
    }
    for (const auto& step : std::span(loop_->steps).first(loop_->taken)) CoroutineProcess::react(step.first);
    loop_.reset();
  }
  const std::vector<Action>& actions = CoroutineProcess::react(input);
  if (loop_) loop_->steps.emplace_back(input, actions);
  if (loop_ && loop_->steps.size() > kLongestLoop) loop_.reset();
  return actions;
}

void AttemptCache::mark(SymbolMarks& marks) {
  if (!loop_) return;
  for (auto& [input, actions] : loop_->steps) {
    visit_references(input, marks);
    for (Action& action : actions) visit_references(action, marks);
  }
}

}  // namespace locklab
