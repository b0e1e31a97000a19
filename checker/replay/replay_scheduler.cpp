#include "checker/replay/replay_scheduler.hpp"

namespace locklab {

void ReplayScheduler::follow(const Schedule& schedule) {
  restart();
  made_ = clamped_ = 0;
  used_.clear();
  ranges_.clear();
  schedule_ = &schedule;
}

Choice ReplayScheduler::choice_for(const ChoiceId& label) const {
  const auto found = schedule_->find(label);
  return found == schedule_->end() ? Choice{} : found->second;
}

Duration ReplayScheduler::take(Range range, Duration by_default, const ChoiceId& label) {
  const Duration wanted(choice_for(label).value.value_or(by_default.count()));
  const Duration taken = std::clamp(wanted, range.low, range.high);
  if (taken != wanted) ++clamped_;
  if (taken != by_default) {
    used_[label].value = taken.count();
    ranges_[label] = range;
  }
  return taken;
}

void ReplayScheduler::add(EventId event, Range delay, const ChoiceId& label) {
  const uint32_t tie = choice_for(label).tie;
  if (tie != 0) used_[label].tie = tie;
  constexpr unsigned kBitsOfMade = 36;
  queue.set(event, now() + take(delay, delay.low, label), Queue::Rank{tie} << kBitsOfMade | ++made_);
}

void ReplayScheduler::allow(EventId event, const ChoiceId& label) {
  if (injects(label)) return add(event, {0ms, Duration::max()}, label);
  queue.set(event, Queue::never(), 0);
}

Range ReplayScheduler::shift(std::span<const EventId> events, Range by, const ChoiceId& label) {
  return move_by(events, take(by, std::clamp(0ms, by.low, by.high), label), std::nullopt);
}

bool ReplayScheduler::injects(const ChoiceId& label) {
  if (!schedule_->contains(label)) return false;
  used_.try_emplace(label);
  return true;
}

uint32_t ReplayScheduler::choose(uint32_t options, const ChoiceId& label) {
  const int64_t wanted = choice_for(label).value.value_or(0);
  const int64_t taken = std::clamp<int64_t>(wanted, 0, options - 1);
  if (taken != wanted) ++clamped_;
  if (taken != 0) used_[label].value = taken;
  return static_cast<uint32_t>(taken);
}

}  // namespace locklab
