#include "checker/search/fuzz_scheduler.hpp"

#include "checker/search/horizon.hpp"

namespace locklab {
namespace {

/// Out of 16 draws, how many take the low end, take the high end, and are targeted. The rest are uniform.
struct Bias {
  uint8_t low;
  uint8_t high;
  uint8_t targeted;
};
using Biases = std::array<Bias, Gene::kBiases>;

constexpr Bias kLow{16, 0, 0};
constexpr Bias kHigh{0, 16, 0};
constexpr Bias kEnds{8, 8, 0};
constexpr Bias kUniform{0, 0, 0};
constexpr Bias kTargeted{0, 0, 16};
constexpr Bias kMixed{5, 5, 2};
constexpr Bias kMixedUntargeted{5, 5, 0};

constexpr Biases kStarts{kLow, kLow, kTargeted, kTargeted, kTargeted, kUniform, kUniform, kMixed};
constexpr Biases kLengths{kHigh, kHigh, kHigh, kLow, kTargeted, kUniform, kUniform, kMixed};
constexpr Biases kMessages{kLow, kLow, kHigh, kHigh, kEnds, kEnds, kUniform, kMixed};
constexpr Biases kNeverTargeted{kLow, kLow, kHigh, kHigh, kEnds, kUniform, kUniform, kMixedUntargeted};
constexpr std::array<Biases, kStreams> kBiasesByStream{kStarts,   kLengths,       kMessages, kMessages,
                                                       kMessages, kNeverTargeted, kStarts,   kLengths};

/// Out of 256 occasions, how many a client's fault takes, by bias.
constexpr std::array<uint32_t, Gene::kBiases> kStrikeRates{0, 0, 16, 32, 64, 64, 128, 256};

constexpr std::array<Stream, kCountOf<ChoiceKind>> kStreamByKind = [] {
  std::array<Stream, kCountOf<ChoiceKind>> streams{};
  for (size_t kind = 0; kind < streams.size(); ++kind) streams.at(kind) = stream_of(id_at<ChoiceKind>(kind));
  return streams;
}();

constexpr uint64_t kLastRank = 15;
/// Each targeted event is looked at before each event, so their number is kept small.
constexpr size_t kMostTargeted = 6;

// One draw serves for several decisions, each from bits of its own.
uint32_t lean_in(uint64_t bits) { return bits & 15U; }
uint64_t rank_in(uint64_t bits) { return 2 + (bits >> 4U & 7U); }
uint64_t below(uint64_t limit, uint64_t bits) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(bits) * limit >> 64U);
}

Duration uniform(Range range, uint64_t bits) {
  return range.low + Duration(below(static_cast<uint64_t>((range.high - range.low).count()) + 1, bits));
}

/// Written as arithmetic: a branch on a random number is mispredicted half the time.
Duration lean(Range range, Bias bias, uint64_t bits) {
  const uint64_t unless_low = -static_cast<uint64_t>(lean_in(bits) >= bias.low);
  const uint64_t if_end = -static_cast<uint64_t>(lean_in(bits) < bias.low + bias.high);
  return uniform(range, (bits | if_end) & unless_low);
}

}  // namespace

FuzzScheduler::FuzzScheduler(const Setup& setup, const Pilot& pilot)
    : latency_(setup.network.latency),
      patience_bits_(static_cast<uint32_t>(std::bit_width(pilot.events_per_run))),
      usual_longest_wait_(pilot.longest_wait),
      busy_time_(busy_time_of(setup)),
      genome_(setup) {}

void FuzzScheduler::start_run(const Genome& genome) {
  genome_ = genome;
  fault_mask_ = genome_.fault_mask().draw();
  restart();
  targeted_.clear();
  longest_wait_ = usual_longest_wait_;
  least_slack_ = Duration::max();
}

void FuzzScheduler::note_kind(EventId event, ChoiceKind kind) {
  if (index(event) >= kinds_.size()) kinds_.resize(index(event) + 1);
  kinds_[event] = kind;
}

void FuzzScheduler::add(EventId event, Range delay, const ChoiceId& label) {
  note_kind(event, label.kind);
  const Stream stream = kStreamByKind[index(label.kind)];
  Gene& gene = genome_.gene_for(label, stream);
  const Bias bias = kBiasesByStream[index(stream)][gene.bias_number()];
  const uint64_t bits = gene.draw();
  const bool is_targeted =
      15 - lean_in(bits) < bias.targeted && !delay.is_fixed() && targeted_.size() < kMostTargeted;
  // An open range ends at the horizon. A targeted event may also wait for what a client does that started as late
  // as that.
  if (delay.high == kForever) delay.high = (busy_time_ + longest_wait_) * (is_targeted ? 2 : 1);
  if (delay.high > longest_wait_ &&
      (label.kind == ChoiceKind::Expiry || label.kind == ChoiceKind::Sleep || label.kind == ChoiceKind::Block)) {
    longest_wait_ = delay.high;
  }
  if (is_targeted) {
    return await_target(event, now() + delay.low, now() + delay.high, bits,
                        std::array{Aim::Deadline, Aim::Deadline, Aim::EndOfWait, Aim::Anything}[bits >> 8U & 3U]);
  }
  queue.set(event, now() + lean(delay, bias, bits), rank_in(bits));
}

void FuzzScheduler::allow(EventId event, const ChoiceId& label) {
  note_kind(event, label.kind);
  const uint64_t bits = genome_.gene_for(label, Stream::Inject).draw();
  // Of several faults of a kind, some runs should have only a few.
  const bool is_left_out = !is_on(label.fault) || (label.number > 1 && lean_in(bits) < 4);
  if (is_left_out) return queue.set(event, Queue::never(), 0);
  await_target(event, now(), Queue::never(), bits, (bits >> 8U & 7U) == 0 ? Aim::Deadline : Aim::Anything);
}

void FuzzScheduler::await_target(EventId event, Instant earliest, Instant latest, uint64_t bits, Aim aim) {
  // Small counts are likely, and any up to the length of a run is possible.
  const uint64_t scale = aim != Aim::Anything ? (bits >> 12U & 3U) : 1 + below(patience_bits_, bits << 44U);
  targeted_.push_back({event, earliest, aim, static_cast<uint32_t>(below(uint64_t{1} << scale, bits)), bits});
  queue.set(event, latest, rank_in(bits));
}

void FuzzScheduler::place_targeted() {
  const EventId target = queue.first();
  const Instant at = queue.first_due();
  const ChoiceKind kind = kinds_[target];
  const bool is_wait = kind == ChoiceKind::Work || kind == ChoiceKind::Sleep || kind == ChoiceKind::Length;
  const Aim sort = kind == ChoiceKind::Expiry ? Aim::Deadline : is_wait ? Aim::EndOfWait : Aim::Anything;
  for (TargetedEvent& targeted : targeted_) {
    const bool is_target = sort <= targeted.aim && at >= targeted.earliest;
    if (targeted.event != target && !(is_target && targeted.patience-- == 0)) continue;
    const TargetedEvent placed = std::exchange(targeted, targeted_.back());
    targeted_.pop_back();
    if (placed.event == target) return;
    place_at_target(placed);
    // Another targeted event may be first now, and must not stay in the list when it fires.
    std::erase_if(targeted_, [&](const TargetedEvent& other) { return other.event == queue.first(); });
    return;
  }
}

void FuzzScheduler::place_at_target(const TargetedEvent& targeted) {
  const uint64_t bits = scramble(targeted.bits);
  const Instant target = queue.first_due();
  const Range open(std::max(now(), targeted.earliest).time_since_epoch(),
                   queue.due(targeted.event).time_since_epoch());
  // A message that it sends then arrives with the target, if it leads by one latency.
  const std::array<Duration, 8> leads{0ms,
                                      0ms,
                                      latency_.low,
                                      latency_.low,
                                      latency_.high,
                                      uniform({-latency_.high, 2 * latency_.high}, bits),
                                      uniform({0ms, target - now()}, bits),
                                      target - now()};
  const Duration at = std::clamp(target.time_since_epoch() - leads.at(bits & 7U), open.low, open.high);
  queue.set(targeted.event, Instant(at), (bits & 8U) != 0 ? 1 : kLastRank);
}

void FuzzScheduler::cancel(EventId event) {
  if (kinds_[event] == ChoiceKind::Expiry) {
    least_slack_ = std::min(least_slack_, queue.due(event) - now());
  } else if (kinds_[event] != ChoiceKind::Recovery) {
    std::erase_if(targeted_, [&](const TargetedEvent& targeted) { return targeted.event == event; });
  }
  queue.remove(event);
}

Range FuzzScheduler::shift(std::span<const EventId> events, Range by, const ChoiceId& label) {
  Gene& gene = genome_.gene_for(label, Stream::Fault);
  const uint64_t bits = gene.draw();
  return move_by(events, lean(by, kMixedUntargeted, bits), rank_in(bits));
}

bool FuzzScheduler::injects(const ChoiceId& label) {
  Gene& gene = genome_.gene_for(label, Stream::Inject);
  // A lower rate saves the fault for later in a long run.
  const uint64_t thrift = (mask_of(label.fault) >> 2U & 3U) == 0 ? below(patience_bits_, fault_mask_) : 0;
  return (gene.draw() >> 32U) < (uint64_t{kStrikeRates[gene.bias_number()]} << 24U >> thrift) && is_on(label.fault);
}

uint32_t FuzzScheduler::choose(uint32_t options, const ChoiceId& label) {
  return static_cast<uint32_t>(below(options, genome_.gene_for(label, Stream::Fault).draw()));
}

}  // namespace locklab
