#pragma once

#include <set>
#include <tuple>

#include "checker/concrete_scheduler.hpp"

namespace locklab {

/// The scheduler that follows a schedule. Events of one instant go by their ties, and then as they were made.
class ReplayScheduler : public QueueScheduler<__uint128_t> {
 public:
  /// Before each run. The schedule must outlive the run.
  void follow(const Schedule& schedule);

  void add(EventId event, Range delay, const ChoiceId& label) override;
  void allow(EventId event, const ChoiceId& label) override;
  Range shift(std::span<const EventId> events, Range by, const ChoiceId& label) override;
  bool injects(const ChoiceId& label) override;
  uint32_t choose(uint32_t options, const ChoiceId& label) override;

  /// The choices that the run asked for and that differ from the default, as they were taken.
  const Schedule& used() const { return used_; }
  /// The range of each used choice that is a length of time.
  const std::map<ChoiceId, Range>& ranges() const { return ranges_; }
  /// Choices whose values were outside their ranges, and were moved to the nearer end.
  size_t clamped() const { return clamped_; }

 private:
  Choice choice_for(const ChoiceId& label) const;
  Duration take(Range range, Duration by_default, const ChoiceId& label);

  const Schedule* schedule_ = nullptr;
  uint64_t made_ = 0;
  Schedule used_;
  std::map<ChoiceId, Range> ranges_;
  size_t clamped_ = 0;
};

}  // namespace locklab
