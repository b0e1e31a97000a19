#include "checker/search/generator.hpp"

#include "checker/search/horizon.hpp"

namespace locklab {
namespace {

/// Out of 16 draws, how many take the low end, take the high end, and float. The rest are uniform.
struct Leaning {
  uint8_t low;
  uint8_t high;
  uint8_t floating;
};
using Moods = std::array<Leaning, Gene::kMoods>;

constexpr Leaning kLow{16, 0, 0};
constexpr Leaning kHigh{0, 16, 0};
constexpr Leaning kEnds{8, 8, 0};
constexpr Leaning kUniform{0, 0, 0};
constexpr Leaning kFloating{0, 0, 16};
constexpr Leaning kMixed{5, 5, 2};
constexpr Leaning kMixedNoFloat{5, 5, 0};

constexpr Moods kStarts{kLow, kLow, kFloating, kFloating, kFloating, kUniform, kUniform, kMixed};
constexpr Moods kLengths{kHigh, kHigh, kHigh, kLow, kFloating, kUniform, kUniform, kMixed};
constexpr Moods kMessages{kLow, kLow, kHigh, kHigh, kEnds, kEnds, kUniform, kMixed};
constexpr Moods kNeverFloats{kLow, kLow, kHigh, kHigh, kEnds, kUniform, kUniform, kMixedNoFloat};
constexpr std::array<Moods, kTraits> kMoodsByTrait{kStarts,   kLengths,     kMessages, kMessages,
                                                   kMessages, kNeverFloats, kStarts,   kLengths};

/// Out of 256 occasions, how many a client's fault takes, by mood.
constexpr std::array<uint32_t, Gene::kMoods> kStrikeRates{0, 0, 16, 32, 64, 64, 128, 256};

constexpr std::array<Trait, kCountOf<Topic>> kTraitByTopic = [] {
  std::array<Trait, kCountOf<Topic>> traits{};
  for (size_t topic = 0; topic < traits.size(); ++topic) traits.at(topic) = trait_of(id_at<Topic>(topic));
  return traits;
}();

/// Each floater is looked at before each event, so their number is kept small.
constexpr size_t kMostFloaters = 6;

// One draw serves for several decisions, each from bits of its own.
uint32_t lean_in(uint64_t bits) { return bits & 15U; }
Agenda::Rank rank_in(uint64_t bits) { return 2 + (bits >> 4U & 7U); }
uint64_t below(uint64_t limit, uint64_t bits) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(bits) * limit >> 64U);
}

Duration uniform(Range range, uint64_t bits) {
  return range.low + Duration(below(static_cast<uint64_t>((range.high - range.low).count()) + 1, bits));
}

/// Written as arithmetic: a branch on a random number is mispredicted half the time.
Duration lean(Range range, Leaning leaning, uint64_t bits) {
  const uint64_t unless_low = -static_cast<uint64_t>(lean_in(bits) >= leaning.low);
  const uint64_t if_end = -static_cast<uint64_t>(lean_in(bits) < leaning.low + leaning.high);
  return uniform(range, (bits | if_end) & unless_low);
}

}  // namespace

Generator::Generator(const Setup& setup, const Pilot& pilot)
    : latency_(setup.network.latency),
      patience_bits_(static_cast<uint32_t>(std::bit_width(pilot.events_per_run))),
      usual_longest_wait_(pilot.longest_wait),
      busy_time_(busy_time_of(setup)),
      genome_(setup) {}

void Generator::express(const Genome& genome) {
  genome_ = genome;
  weather_ = genome_.weather().draw();
  agenda_.clear();
  floaters_.clear();
  now_ = {};
  longest_wait_ = usual_longest_wait_;
  least_slack_ = Duration::max();
}

void Generator::note_topic(EventId event, Topic topic) {
  if (index(event) >= topics_.size()) topics_.resize(index(event) + 1);
  topics_[event] = topic;
}

void Generator::add(EventId event, Range delay, const Label& label) {
  note_topic(event, label.topic);
  const Trait trait = kTraitByTopic[index(label.topic)];
  Gene& gene = genome_.gene_for(label, trait);
  const Leaning leaning = kMoodsByTrait[index(trait)][gene.mood()];
  const uint64_t bits = gene.draw();
  const bool floats =
      15 - lean_in(bits) < leaning.floating && !delay.is_fixed() && floaters_.size() < kMostFloaters;
  // An open range ends at the horizon. A floater may also wait for what a client does that started as late as that.
  if (delay.high == kForever) delay.high = (busy_time_ + longest_wait_) * (floats ? 2 : 1);
  if (delay.high > longest_wait_ &&
      (label.topic == Topic::Expiry || label.topic == Topic::Sleep || label.topic == Topic::Block)) {
    longest_wait_ = delay.high;
  }
  if (floats) {
    return set_afloat(event, now_ + delay.low, now_ + delay.high, bits,
                      std::array{Aim::Deadline, Aim::Deadline, Aim::EndOfWait, Aim::Anything}[bits >> 8U & 3U]);
  }
  agenda_.set(event, now_ + lean(delay, leaning, bits), rank_in(bits));
}

void Generator::allow(EventId event, const Label& label) {
  note_topic(event, label.topic);
  const uint64_t bits = genome_.gene_for(label, Trait::Strike).draw();
  // Of several faults of a kind, some runs should have only a few.
  const bool is_left_out = !is_on(label.fault) || (label.number > 1 && lean_in(bits) < 4);
  if (is_left_out) return agenda_.set(event, Agenda::never(), 0);
  set_afloat(event, now_, Agenda::never(), bits, (bits >> 8U & 7U) == 0 ? Aim::Deadline : Aim::Anything);
}

void Generator::set_afloat(EventId event, Instant earliest, Instant latest, uint64_t bits, Aim aim) {
  // Small counts are likely, and any up to the length of a run is possible.
  const uint64_t scale = aim != Aim::Anything ? (bits >> 12U & 3U) : 1 + below(patience_bits_, bits << 44U);
  floaters_.push_back({event, earliest, aim, static_cast<uint32_t>(below(uint64_t{1} << scale, bits)), bits});
  agenda_.set(event, latest, rank_in(bits));
}

void Generator::land_floaters() {
  const EventId target = agenda_.first();
  const Instant at = agenda_.first_due();
  const Topic topic = topics_[target];
  const bool is_wait = topic == Topic::Work || topic == Topic::Sleep || topic == Topic::Length;
  const Aim sort = topic == Topic::Expiry ? Aim::Deadline : is_wait ? Aim::EndOfWait : Aim::Anything;
  for (Floater& floater : floaters_) {
    const bool is_target = sort <= floater.aim && at >= floater.earliest;
    if (floater.event != target && !(is_target && floater.patience-- == 0)) continue;
    const Floater landing = std::exchange(floater, floaters_.back());
    floaters_.pop_back();
    if (landing.event == target) return;
    land(landing);
    // Another floater may be first now, and must not stay in the list when it fires.
    std::erase_if(floaters_, [&](const Floater& other) { return other.event == agenda_.first(); });
    return;
  }
}

void Generator::land(const Floater& floater) {
  const uint64_t bits = scramble(floater.bits);
  const Instant target = agenda_.first_due();
  const Range open(std::max(now_, floater.earliest).time_since_epoch(),
                   agenda_.due(floater.event).time_since_epoch());
  // A message that it sends then arrives with the target, if it leads by one latency.
  const std::array<Duration, 8> leads{0ms,
                                      0ms,
                                      latency_.low,
                                      latency_.low,
                                      latency_.high,
                                      uniform({-latency_.high, 2 * latency_.high}, bits),
                                      uniform({0ms, target - now_}, bits),
                                      target - now_};
  const Duration at = std::clamp(target.time_since_epoch() - leads.at(bits & 7U), open.low, open.high);
  agenda_.set(floater.event, Instant(at), (bits & 8U) != 0 ? 1 : Agenda::kLastRank);
}

void Generator::cancel(EventId event) {
  if (topics_[event] == Topic::Expiry) {
    least_slack_ = std::min(least_slack_, agenda_.due(event) - now_);
  } else if (topics_[event] != Topic::Recovery) {
    std::erase_if(floaters_, [&](const Floater& floater) { return floater.event == event; });
  }
  agenda_.remove(event);
}

Range Generator::shift(std::span<const EventId> events, Range by, const Label& label) {
  Gene& gene = genome_.gene_for(label, Trait::Fault);
  const uint64_t bits = gene.draw();
  const Duration amount = lean(by, kMixedNoFloat, bits);
  for (const EventId event : events) {
    const Instant due = agenda_.due(event) + amount;
    agenda_.set(event, std::max(due, now_), due < now_ ? 0 : rank_in(bits));
  }
  return Range(amount);
}

bool Generator::strikes(const Label& label) {
  Gene& gene = genome_.gene_for(label, Trait::Strike);
  // A lower rate saves the fault for later in a long run.
  const uint64_t thrift =
      (weather_ >> (4 * index(label.fault) + 2) & 3U) == 0 ? below(patience_bits_, weather_) : 0;
  return (gene.draw() >> 32U) < (uint64_t{kStrikeRates[gene.mood()]} << 24U >> thrift) && is_on(label.fault);
}

uint32_t Generator::choose(uint32_t options, const Label& label) {
  return static_cast<uint32_t>(below(options, genome_.gene_for(label, Trait::Fault).draw()));
}

}  // namespace locklab
