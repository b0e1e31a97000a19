#pragma once

#include "checker/replay/clockwork.hpp"
#include "checker/search/agenda.hpp"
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
/// draws take an end of their range, and some events are left to float: such an event waits, as long as its
/// range lets it, for some other event to come up, and then fires just before or just after that one.
class Generator final : public Clockwork {
 public:
  Generator(const Setup& setup, const Pilot& pilot);

  /// Before each run.
  void express(const Genome& genome);
  const Genome& spent() const { return genome_; }
  /// The least time that any deadline had left when it was cancelled.
  Duration least_slack() const { return least_slack_; }

  /// As the Pilot has it, or longer if this run has had a longer one.
  Duration longest_wait() const { return longest_wait_; }

  void add(EventId event, Range delay, const Label& label) override;
  void allow(EventId event, const Label& label) override;
  void cancel(EventId event) override;
  Range shift(std::span<const EventId> events, Range by, const Label& label) override;
  bool strikes(const Label& label) override;
  uint32_t choose(uint32_t options, const Label& label) override;
  Instant now() const override { return now_; }
  Instant due(EventId event) const override { return agenda_.due(event); }

  EventId next() override {
    if (!floaters_.empty()) land_floaters();
    if (agenda_.first_due() >= Agenda::never()) return kNo<EventId>;
    const EventId event = agenda_.first();
    now_ = agenda_.first_due();
    agenda_.remove(event);
    return event;
  }

 private:
  /// What a floater waits for. Each takes in the ones before it.
  enum class Aim : uint8_t { Deadline, EndOfWait, Anything };

  struct Floater {
    EventId event;
    Instant earliest;
    Aim aim;
    /// How many targets it lets pass.
    uint32_t patience;
    uint64_t bits;
  };

  void note_topic(EventId event, Topic topic);
  void set_afloat(EventId event, Instant earliest, Instant latest, uint64_t bits, Aim aim);
  void land_floaters();
  void land(const Floater& floater);
  bool is_on(FaultKind kind) const { return (weather_ >> (4 * index(kind)) & 3U) != 0; }

  const Range latency_;
  const uint32_t patience_bits_;
  const Duration usual_longest_wait_;
  /// The horizon, but for the longest wait.
  const Duration busy_time_;
  Duration longest_wait_{};
  Genome genome_;
  uint64_t weather_ = 0;
  Agenda agenda_;
  Instant now_;
  Table<EventId, Topic> topics_;
  std::vector<Floater> floaters_;
  Duration least_slack_{};
};

}  // namespace locklab
