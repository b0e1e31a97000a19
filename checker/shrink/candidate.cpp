#include "checker/shrink/candidate.hpp"

namespace locklab {
namespace {

constexpr Duration kBriefOverlap = 900ms;

/// Significant digits, one more for being there at all, and a few more for not being whole seconds.
size_t digits_in(int64_t value) {
  const std::string digits = std::to_string(std::abs(value));
  return digits.find_last_not_of('0') + 1 + (value % 1000 == 0 ? 1 : 4);
}

void weigh_choices(ShrinkCandidate& candidate) {
  Complexity& complexity = candidate.complexity;
  for (const auto& [label, choice] : candidate.schedule) {
    complexity.faults += label.kind == ChoiceKind::Inject ? 1 : 0;
    complexity.ties += choice.tie != 0 ? 1 : 0;
    if (!choice.value) continue;
    complexity.slow_messages += label.is_latency() ? 1 : 0;
    complexity.digits += digits_in(*choice.value);
    complexity.magnitude += std::abs(*choice.value);
  }
}

/// Follows a run, and weighs its story up to the violation.
class ComplexityObserver {
 public:
  ComplexityObserver(ReplayHarness& harness, Property property) : harness_(harness), property_(property) {}

  EventId next() {
    const Instant before = harness_.scheduler.now();
    const EventId id = harness_.scheduler.next();
    if (id == kNo<EventId> || broken_at_) return id;
    const Event& event = harness_.world.kernel.events()[id];
    if (complexity_.events++ > 0 && harness_.scheduler.now() == before && event.client != last_client_) {
      ++complexity_.coincidences;
    }
    if (event.kind == Event::Kind::Start && harness_.world.workload.contender(event.client).round == 0) {
      complexity_.starts_out_of_order |= index(event.client) != started_++;
    }
    last_client_ = event.client;
    return id;
  }

  void after_event() {
    const RunStats& run_stats = harness_.world.stats;
    if (!broken_at_ && run_stats.broken.has(property_)) {
      broken_at_ = harness_.scheduler.now();
      complexity_.is_unconvincing =
          property_ == Property::OwnerRelease && run_stats.holds_begun == run_stats.holds_ended;
      if (property_ == Property::MutualExclusion) holds_ended_ = run_stats.holds_ended;
    } else if (holds_ended_ && *holds_ended_ != run_stats.holds_ended) {
      holds_ended_.reset();
      complexity_.is_unconvincing = harness_.scheduler.now() == *broken_at_;
      complexity_.overlap_is_brief = harness_.scheduler.now() - *broken_at_ < kBriefOverlap;
    }
  }

  std::optional<Complexity> complexity() const { return broken_at_ ? std::optional(complexity_) : std::nullopt; }

 private:
  ReplayHarness& harness_;
  const Property property_;
  Complexity complexity_;
  std::optional<Instant> broken_at_;
  /// While an overlap lasts: how many holds had ended as it began.
  std::optional<uint32_t> holds_ended_;
  ClientId last_client_ = kNo<ClientId>;
  uint32_t started_ = 0;
};

}  // namespace

std::optional<ShrinkCandidate> examine(const std::shared_ptr<ReplayHarness>& harness, const Schedule& schedule,
                                       Property property, uint64_t& effort) {
  ComplexityObserver observer(*harness, property);
  harness->scheduler.follow(schedule);
  effort += schedule.size() + play(harness->world, observer, [&](EventId) { observer.after_event(); });
  if (!observer.complexity()) return std::nullopt;
  ShrinkCandidate candidate{harness, property, harness->scheduler.used(), harness->scheduler.ranges(),
                            *observer.complexity()};
  candidate.complexity.clients = harness->scenario.setup.contenders();
  candidate.complexity.rounds = harness->scenario.setup.workload.rounds;
  weigh_choices(candidate);
  return candidate;
}

}  // namespace locklab
