#pragma once

#include "results/ids.hpp"

namespace locklab {

/// Something that may or may not happen in a run.
enum class Occurrence : uint8_t {
  // A property has a chance to fail only if some of these do.
  Contention,
  RecordWrite,
  StockWrite,
  StartBehindWaiter,
  NewcomerAfterRelease,
  // A setting makes a difference only if one of these does.
  Retry,
  InnerHold,
  ReportOfLoss,
  CountOfReplicas,
  // A reduction is sound only if one of these does not. Neither may CountOfReplicas, for another.
  OrderOfNames,
  UseOfScriptCache,
  /// A request that a proof repeats has a further effect each time.
  Accumulation,
};
using Occurrences = EnumSet<Occurrence>;

}  // namespace locklab
