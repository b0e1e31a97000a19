#include "checker/search/hunter.hpp"

#include "checker/replay/recorder.hpp"

namespace locklab {
namespace {

constexpr uint32_t kEventsBetweenChecks = 32;
/// About 10 MB. A larger world needs room for what each round of each client does.
constexpr size_t kMostRemembered = 20'000;
constexpr size_t kRememberedPerRound = 16;
/// A block begins with fresh genomes only, so that it has a miss worth mutating.
constexpr uint64_t kFreshRuns = 64;

void count_run(Haul& haul, const Tally& tally, uint64_t events) {
  ++haul.runs;
  haul.seen.add(tally);
  haul.events += events;
  haul.acquired += tally.holds_begun != 0 ? 1 : 0;
  haul.contended += tally.occurred.has(Occurrence::Contention) ? 1 : 0;
  for (uint32_t faults = tally.faults; faults != 0; faults &= faults - 1) {
    ++haul.faults[static_cast<FaultKind>(std::countr_zero(faults))];
  }
}

}  // namespace

void Haul::append(Haul later) {
  for (auto& [property, prize] : later.prizes) {
    prizes.try_emplace(property, Prize{runs + prize.run, std::move(prize.genome)});
  }
  runs += later.runs;
  seen.add(later.seen);
  events += later.events;
  acquired += later.acquired;
  contended += later.contended;
  for (const FaultKind kind : each<FaultKind>()) faults[kind] += later.faults[kind];
  if (later.nearest.is_nearer_than(nearest)) nearest = later.nearest;
}

Hunter::Hunter(const Setup& setup, const Pilot& pilot, OnRun on_run)
    : setup_(setup), on_run_(std::move(on_run)), generator_(setup, pilot) {}

void Hunter::bound_memory() {
  if (world_ &&
      world_->remembered() < kMostRemembered + kRememberedPerRound * setup_.contenders() * setup_.workload.rounds) {
    return;
  }
  world_.reset();
  symbols_ = std::make_unique<Symbols>();
  world_ = std::make_unique<World>(setup_, *symbols_, generator_, shortcuts());
}

std::optional<uint64_t> Hunter::run(const Genome& genome, Miss& miss, const MustStop& must_stop) {
  bound_memory();
  generator_.express(genome);
  const Tally& tally = world_->tally;
  uint32_t begun = 0;
  uint32_t ended = 0;
  Instant last_end;
  uint32_t unchecked = 0;
  bool has_stopped = false;
  const uint64_t events = play(*world_, generator_, [&](EventId) {
    if (++unchecked % kEventsBetweenChecks == 0 && must_stop()) has_stopped = world_->state.progress.is_over = true;
    last_end = tally.holds_ended != ended ? generator_.now() : last_end;
    if (tally.lapses != 0 && tally.holds_begun != begun && ended != 0) {
      miss.gap = std::min(miss.gap, generator_.now() - last_end);
    }
    begun = tally.holds_begun;
    ended = tally.holds_ended;
  });
  miss.slack = generator_.least_slack();
  miss.lapses = tally.lapses;
  return has_stopped ? std::nullopt : std::optional(events);
}

Haul Hunter::hunt(rc::Random random, uint64_t runs, const MustStop& must_stop) {
  Haul haul;
  Genome genome(setup_);
  Genome nearest(setup_);
  Genome nearest_spent(setup_);
  Properties sought = setup_.check;
  while (haul.runs < runs && (!sought.empty() || setup_.check.empty()) && !must_stop()) {
    if (haul.runs >= kFreshRuns && haul.runs % 2 == 0) {
      genome = nearest;
      genome.mutate(random.next(), nearest_spent);
    } else {
      genome.randomise(random.next());
    }
    if (on_run_) on_run_(write_out(genome));
    Miss miss;
    const std::optional<uint64_t> events = run(genome, miss, must_stop);
    if (!events) break;
    const Tally& tally = world_->tally;
    for (const Property property : each<Property>()) {
      if (!tally.broken.has(property) || !sought.has(property)) continue;
      sought.remove(property);
      haul.prizes.try_emplace(property, Prize{haul.runs, genome});
    }
    // An equal miss is taken too, so that the search drifts across a plateau.
    if (!haul.nearest.is_nearer_than(miss)) {
      haul.nearest = miss;
      nearest = genome;
      nearest_spent = generator_.spent();
    }
    count_run(haul, tally, *events);
  }
  return haul;
}

Schedule Hunter::write_out(const Genome& genome) {
  Symbols symbols;
  Recorder recorder(generator_);
  World world(setup_, symbols, recorder, shortcuts());
  generator_.express(genome);
  play(world, recorder, [](EventId) {});
  return recorder.finish();
}

Pilot fly_pilot(const Setup& setup, const MustStop& must_stop) {
  constexpr uint64_t kEnoughEvents = 2'000;
  Pilot pilot{.longest_wait = setup.lease().value_or(0ms)};
  Hunter hunter(setup, pilot);
  Haul haul;
  while (haul.events < kEnoughEvents && !must_stop()) {
    haul.append(hunter.hunt(rc::Random(haul.runs), 1, must_stop));
    pilot.longest_wait = std::max(pilot.longest_wait, hunter.longest_wait());
  }
  if (haul.runs != 0) pilot.events_per_run = haul.events / haul.runs;
  return pilot;
}

}  // namespace locklab
