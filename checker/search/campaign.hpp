#pragma once

#include "checker/control.hpp"
#include "checker/search/search_worker.hpp"
#include "results/shard.hpp"

namespace locklab {

struct Budget {
  uint64_t seed = 1;
  /// Whichever is reached first.
  uint64_t runs = UINT64_MAX;
  uint64_t events = UINT64_MAX;
  /// The blocks of all those runs are dealt to the shards in turn.
  Shard shard{};
};

struct Finding {
  Property property{};
  uint64_t run = 0;
  Schedule schedule;
};

struct Campaign {
  SearchStats stats;
  /// The lowest failing run.
  std::optional<Finding> first;
  bool was_cut_short = false;
};

/// Hunts in blocks seeded by (seed, block), on several threads. The blocks are added up in order, so the number
/// of threads makes no difference unless time or an interrupt cuts the campaign short.
Campaign run_campaign(const Setup& setup, const Budget& budget, const Control& control = {},
                      const OnRun& on_run = {});

}  // namespace locklab
