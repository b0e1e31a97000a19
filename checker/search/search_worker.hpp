#pragma once

#include <rapidcheck/Random.h>

#include <functional>
#include <memory>

#include "checker/coverage.hpp"
#include "checker/search/fuzz_scheduler.hpp"

namespace locklab {

/// How near a run came to breaking the lock.
struct NearMiss {
  /// The least time that a key had left when it was renewed or removed.
  Duration slack = Duration::max();
  /// Keys that expired under their holders.
  uint32_t lapses = 0;
  /// After a lapse: the least time from one hold's end to the next one's beginning.
  Duration gap = Duration::max();

  bool is_nearer_than(const NearMiss& other) const {
    const auto distance = [](const NearMiss& miss) {
      return std::tuple(miss.lapses == 0, miss.gap, -int64_t{miss.lapses}, miss.slack);
    };
    return distance(*this) < distance(other);
  }
};

struct FailingRun {
  uint64_t run = 0;
  Genome genome;
};

/// What some runs saw.
struct SearchStats {
  uint64_t runs = 0;
  uint64_t events = 0;
  uint64_t acquired = 0;
  uint64_t contended = 0;
  PerEach<FaultKind, uint64_t> faults{};
  Coverage seen;
  NearMiss nearest;
  /// The first run that broke each property.
  std::map<Property, FailingRun> failing_runs;

  /// Adds runs that came after these.
  void append(SearchStats later);
};

/// Is asked every few events.
using MustStop = std::function<bool()>;
using OnRun = std::function<void(const Schedule&)>;

/// Plays generated schedules of one scenario on one thread.
class SearchWorker {
 public:
  SearchWorker(const Setup& setup, const Pilot& pilot, OnRun on_run = {});

  /// A block of runs: fresh genomes, and mutations of the block's nearest miss. What it sees depends on its
  /// arguments alone. It ends early once every property is broken, or in mid-run when it `must_stop`.
  SearchStats run_block(rc::Random random, uint64_t runs, const MustStop& must_stop);
  Duration longest_wait() const { return scheduler_.longest_wait(); }

  /// The genome's run, choice by choice.
  Schedule write_out(const Genome& genome);

 private:
  /// Returns the number of events; none if it had to stop.
  std::optional<uint64_t> run(const Genome& genome, NearMiss& miss, const MustStop& must_stop);
  Shortcuts shortcuts() const { return {.merge_replies = !setup_.is_reference()}; }
  void bound_memory();

  const Setup& setup_;
  const OnRun on_run_;
  FuzzScheduler scheduler_;
  std::unique_ptr<WorldSymbols> symbols_;
  std::unique_ptr<World> world_;
};

/// It is the same every time, unless it `must_stop`.
Pilot run_pilot(const Setup& setup, const MustStop& must_stop);

}  // namespace locklab
