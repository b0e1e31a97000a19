#pragma once

#include "checker/concrete_scheduler.hpp"

namespace locklab {

/// Stands between a world and another scheduler, and writes down the schedule that repeats the run.
class Recorder final : public ConcreteScheduler {
 public:
  explicit Recorder(ConcreteScheduler& inner) : inner_(inner) {}

  void add(EventId event, Range delay, const ChoiceId& label) override;
  void allow(EventId event, const ChoiceId& label) override;
  void cancel(EventId event) override;
  Range shift(std::span<const EventId> events, Range by, const ChoiceId& label) override;
  bool injects(const ChoiceId& label) override;
  uint32_t choose(uint32_t options, const ChoiceId& label) override;
  Instant now() const override { return inner_.now(); }
  EventId next() override;
  Instant due(EventId event) const override { return inner_.due(event); }

  /// After the run.
  Schedule finish();

 private:
  struct Pending {
    ChoiceId label;
    Instant added;
    bool is_optional = false;
  };

  void open(EventId event, const ChoiceId& label, bool is_optional);
  /// Keeps the first delay that it sees, since a shift is a choice of its own.
  Choice& settle(EventId event, Instant due);
  void close_unfired(EventId event);

  ConcreteScheduler& inner_;
  std::map<EventId, Pending> pending_;
  Schedule schedule_;
  /// Events that have fired at this instant.
  uint32_t fired_ = 0;
};

}  // namespace locklab
