#include "sim/code/executor.hpp"

namespace locklab {

void Executor::note_attempt(Input input) {
  // Most rounds end sooner, and to copy the process would slow them down.
  constexpr uint32_t kRepeatsBeforeLooking = 2;
  repeats_ = std::exchange(last_attempt_, input.bits()) == input.bits() ? repeats_ + 1 : 0;
  const ProcessState* now = program_.lasting();
  if (now == nullptr || repeats_ < kRepeatsBeforeLooking) {
    loop_.reset();
  } else if (loop_ && loop_->start == *now) {
    loop_->is_closed = true;
  } else {
    loop_ = std::make_unique<Loop>(Loop{*now});
  }
}

const std::vector<Action>& Executor::react(Input input) {
  constexpr size_t kLongestLoop = 16;
  if (input.kind == Input::Kind::Acquire && !(loop_ && loop_->is_closed)) note_attempt(input);
  if (loop_ && loop_->is_closed) {
    const Step& expected = loop_->steps[loop_->taken];
    if (expected.input.bits() == input.bits()) {
      loop_->taken = (loop_->taken + 1) % loop_->steps.size();
      return expected.actions;
    }
    for (const Step& step : std::span(loop_->steps).first(loop_->taken)) program_.react(step.input, false);
    loop_.reset();
  }

  latest_ = program_.react(input, false);
  if (loop_) loop_->steps.push_back({input, latest_});
  if (loop_ && loop_->steps.size() > kLongestLoop) loop_.reset();
  return latest_;
}

}  // namespace locklab
