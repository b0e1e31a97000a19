#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "results/shard.hpp"
#include "results/trace.hpp"

namespace locklab {

struct Stats {
  uint64_t runs = 0;
  uint64_t events = 0;
  uint64_t states = 0;
  double seconds = 0;
};

/// What a search saw, so that "not found" can be weighed. Counts are of runs.
struct SearchCoverage {
  uint64_t acquired = 0;
  uint64_t contended = 0;
  std::map<FaultKind, uint64_t> faults;
  std::string nearest_miss;
};

/// Where a scenario turns unsafe as one of its durations varies.
struct Margin {
  std::string vary;
  Range range;
  /// Neighbours, 1 ms apart. A side that does not occur in the range is missing.
  std::optional<Duration> safe{};
  std::optional<Duration> unsafe{};
};

/// A line of a live run's transcript: a real command with its reply, a remark, or both.
struct Exchange {
  Instant at;
  std::string client;
  std::string server;
  std::string command;
  std::string reply;
  std::string remark;
};

struct Mismatch {
  Instant at;
  std::string server;
  std::string subject;
  std::string model;
  std::string real;
};

/// What real servers said.
struct Live {
  /// "redis 7.0.15"
  std::string server;
  /// The clients' commands, whose replies were compared with the model's.
  uint64_t commands = 0;
  std::vector<Exchange> transcript;
  /// A run stops at the first.
  std::optional<Mismatch> mismatch;
};

/// The warning about a setting that a run does not read has these words.
constexpr const char* kMakesNoDifference = "makes no difference";

/// A usual fix, and how it fared in the same world.
struct Remedy {
  std::string name;
  std::string about;
  std::map<Property, Verdict> properties;
  std::vector<std::string> warnings{};
};

struct Result {
  /// The scenario's title and lock.
  std::string title;
  std::string protocol;
  std::map<Property, Verdict> properties;
  /// One sentence.
  std::string summary;
  /// Why a verdict is inconclusive, and what to try.
  std::string reason;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  /// The world that the result is about, in words.
  std::vector<std::string> bounds;
  std::optional<Margin> margin;
  std::optional<Live> live;
  std::vector<Remedy> remedies;
  std::optional<Trace> trace;
  std::optional<SearchCoverage> coverage;
  std::optional<ShardNote> shard;
  Stats stats;
  /// The command that gives this result again.
  std::string repeat;

  Verdict verdict() const {
    Verdict worst = Verdict::Safe;
    for (const auto& [property, verdict] : properties) worst = std::max(worst, verdict);
    return worst;
  }
  /// Those that are safe, or were not found broken.
  Properties passes() const {
    Properties passed;
    for (const auto& [property, verdict] : properties) {
      if (verdict < Verdict::Inconclusive) passed.add(property);
    }
    return passed;
  }
  bool has_proof() const {
    return margin
               ? margin->safe.has_value()
               : std::ranges::any_of(properties, [](const auto& entry) { return entry.second == Verdict::Safe; });
  }
  /// The violation that the trace shows, if any.
  const Violation* shown() const {
    return verdict() == Verdict::Violated && trace && !trace->violations.empty() ? trace->violations.data()
                                                                                 : nullptr;
  }
};

}  // namespace locklab
