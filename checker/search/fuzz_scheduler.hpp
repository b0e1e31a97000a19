#pragma once

#include "checker/concrete_scheduler.hpp"
#include "checker/search/genome.hpp"

namespace locklab {

/// Rough figures from a few runs.
struct Pilot {
  /// This spreads faults over a run.
  uint64_t events_per_run = 32;
  /// The longest lease, sleep or blocking command. A client that may start at any time must be able to outwait it.
  Duration longest_wait{};
};

/// The scheduler of a search: it makes a genome's choices as the world asks for them.
///
/// Lock bugs sit at the edges of ranges and next to deadlines, where uniform draws almost never land. So most
/// draws take an end of their range, and some events are targeted: such an event waits, as long as its range lets
/// it, for some other event to come up, and then fires just before or just after that one.
class FuzzScheduler final : public QueueScheduler<uint64_t> {
 public:
  FuzzScheduler(const Setup& setup, const Pilot& pilot);

  /// Before each run.
  void start_run(const Genome& genome);
  const Genome& spent() const { return genome_; }
  /// The least time that any deadline had left when it was cancelled.
  Duration least_slack() const { return least_slack_; }

  /// As the Pilot has it, or longer if this run has had a longer one.
  Duration longest_wait() const { return longest_wait_; }

  void add(EventId event, Range delay, const ChoiceId& label) override;
  void allow(EventId event, const ChoiceId& label) override;
  void cancel(EventId event) override;
  Range shift(std::span<const EventId> events, Range by, const ChoiceId& label) override;
  bool injects(const ChoiceId& label) override;
  uint32_t choose(uint32_t options, const ChoiceId& label) override;

  EventId next() override {
    if (!targeted_.empty()) place_targeted();
    return QueueScheduler::next();
  }

 private:
  /// What a targeted event waits for. Each takes in the ones before it.
  enum class Aim : uint8_t { Deadline, EndOfWait, Anything };

  struct TargetedEvent {
    EventId event;
    Instant earliest;
    Aim aim;
    /// How many targets it lets pass.
    uint32_t patience;
    uint64_t bits;
  };

  void note_kind(EventId event, ChoiceKind kind);
  void await_target(EventId event, Instant earliest, Instant latest, uint64_t bits, Aim aim);
  void place_targeted();
  void place_at_target(const TargetedEvent& targeted);
  /// Swarm testing: each run leaves some kinds of fault out, and has others strike less readily.
  uint64_t mask_of(FaultKind kind) const { return fault_mask_ >> (4 * Genome::stream_of(kind)); }
  bool is_on(FaultKind kind) const { return (mask_of(kind) & 3U) != 0; }

  const Range latency_;
  const uint32_t patience_bits_;
  const Duration usual_longest_wait_;
  /// The horizon, but for the longest wait.
  const Duration busy_time_;
  Duration longest_wait_{};
  Genome genome_;
  uint64_t fault_mask_ = 0;
  Table<EventId, ChoiceKind> kinds_;
  std::vector<TargetedEvent> targeted_;
  Duration least_slack_{};
};

}  // namespace locklab
