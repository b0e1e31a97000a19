#include "checker/search/search_worker.hpp"

#include "checker/replay/recorder.hpp"

namespace locklab {
namespace {

constexpr uint32_t kEventsBetweenChecks = 32;
/// About 10 MB. A larger world needs room for what each round of each client does.
constexpr size_t kMostRemembered = 20'000;
constexpr size_t kRememberedPerRound = 16;
/// A block begins with fresh genomes only, so that it has a miss worth mutating.
constexpr uint64_t kFreshRuns = 64;

void count_run(SearchStats& stats, const RunStats& run_stats, uint64_t events) {
  ++stats.runs;
  stats.seen.add(run_stats);
  stats.events += events;
  stats.acquired += run_stats.holds_begun != 0 ? 1 : 0;
  stats.contended += run_stats.occurred.has(Occurrence::Contention) ? 1 : 0;
  if (run_stats.faults.empty()) return;
  for (const FaultKind kind : each<FaultKind>()) stats.faults[kind] += run_stats.faults.has(kind) ? 1U : 0U;
}

}  // namespace

void SearchStats::append(SearchStats later) {
  for (auto& [property, failing] : later.failing_runs) {
    failing_runs.try_emplace(property, FailingRun{runs + failing.run, std::move(failing.genome)});
  }
  runs += later.runs;
  seen.add(later.seen);
  events += later.events;
  acquired += later.acquired;
  contended += later.contended;
  for (const FaultKind kind : each<FaultKind>()) faults[kind] += later.faults[kind];
  if (later.nearest.is_nearer_than(nearest)) nearest = later.nearest;
}

SearchWorker::SearchWorker(const Setup& setup, const Pilot& pilot, OnRun on_run)
    : setup_(setup), on_run_(std::move(on_run)), scheduler_(setup, pilot) {}

void SearchWorker::bound_memory() {
  if (world_ &&
      world_->remembered() < kMostRemembered + kRememberedPerRound * setup_.contenders() * setup_.workload.rounds) {
    return;
  }
  world_.reset();
  symbols_ = std::make_unique<WorldSymbols>();
  world_ = std::make_unique<World>(setup_, *symbols_, scheduler_, shortcuts());
}

std::optional<uint64_t> SearchWorker::run(const Genome& genome, NearMiss& miss, const MustStop& must_stop) {
  bound_memory();
  scheduler_.start_run(genome);
  const RunStats& run_stats = world_->stats;
  uint32_t begun = 0;
  uint32_t ended = 0;
  Instant last_end;
  uint32_t unchecked = 0;
  bool has_stopped = false;
  const uint64_t events = play(*world_, scheduler_, [&](EventId) {
    if (++unchecked % kEventsBetweenChecks == 0 && must_stop()) {
      has_stopped = true;
      world_->kernel.stop();
    }
    last_end = run_stats.holds_ended != ended ? scheduler_.now() : last_end;
    if (run_stats.lapses != 0 && run_stats.holds_begun != begun && ended != 0) {
      miss.gap = std::min(miss.gap, scheduler_.now() - last_end);
    }
    begun = run_stats.holds_begun;
    ended = run_stats.holds_ended;
  });
  miss.slack = scheduler_.least_slack();
  miss.lapses = run_stats.lapses;
  return has_stopped ? std::nullopt : std::optional(events);
}

SearchStats SearchWorker::run_block(rc::Random random, uint64_t runs, const MustStop& must_stop) {
  SearchStats stats;
  Genome genome(setup_);
  Genome nearest(setup_);
  Genome nearest_spent(setup_);
  Properties sought = setup_.check;
  while (stats.runs < runs && (!sought.empty() || setup_.check.empty()) && !must_stop()) {
    if (stats.runs >= kFreshRuns && stats.runs % 2 == 0) {
      genome = nearest;
      genome.mutate(random.next(), nearest_spent);
    } else {
      genome.randomise(random.next());
    }
    if (on_run_) on_run_(write_out(genome));
    NearMiss miss;
    const std::optional<uint64_t> events = run(genome, miss, must_stop);
    if (!events) break;
    const RunStats& run_stats = world_->stats;
    for (const Property property : each<Property>()) {
      if (!run_stats.broken.has(property) || !sought.has(property)) continue;
      sought.remove(property);
      stats.failing_runs.try_emplace(property, FailingRun{stats.runs, genome});
    }
    // An equal miss is taken too, so that the search drifts across a plateau.
    if (!stats.nearest.is_nearer_than(miss)) {
      stats.nearest = miss;
      nearest = genome;
      nearest_spent = scheduler_.spent();
    }
    count_run(stats, run_stats, *events);
  }
  return stats;
}

Schedule SearchWorker::write_out(const Genome& genome) {
  WorldSymbols symbols;
  Recorder recorder(scheduler_);
  World world(setup_, symbols, recorder, shortcuts());
  scheduler_.start_run(genome);
  play(world, recorder, [](EventId) {});
  return recorder.finish();
}

Pilot run_pilot(const Setup& setup, const MustStop& must_stop) {
  constexpr uint64_t kEnoughEvents = 2'000;
  Pilot pilot{.longest_wait = setup.lease().value_or(0ms)};
  SearchWorker worker(setup, pilot);
  SearchStats stats;
  while (stats.events < kEnoughEvents && !must_stop()) {
    stats.append(worker.run_block(rc::Random(stats.runs), 1, must_stop));
    pilot.longest_wait = std::max(pilot.longest_wait, worker.longest_wait());
  }
  if (stats.runs != 0) pilot.events_per_run = stats.events / stats.runs;
  return pilot;
}

}  // namespace locklab
