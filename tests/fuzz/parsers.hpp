#pragma once

#include "checker/replay/replay.hpp"
#include "reports/export.hpp"
#include "results/document.hpp"
#include "scenarios/load.hpp"
#include "scenarios/read.hpp"
#include "scenarios/write.hpp"
#include "sim/servers/sql/syntax.hpp"
#include "studies/shards.hpp"

namespace locklab::test {

inline bool is_small(const Setup& setup) {
  return setup.contenders() * setup.workload.rounds * setup.workload.depth *
                 setup.workload.attempts.value_or(1'000) <
             100 &&
         setup.workload.keys < 100 && setup.protocol.source.empty();
}

/// Only a small run is played, so that the time goes into reading. One with a short lease would take long too.
inline void play_if_small(const SavedRun& run) {
  const auto is_short = [](const auto& param) {
    return std::holds_alternative<Duration>(param.second) && std::get<Duration>(param.second) < 1s;
  };
  if (!is_small(run.scenario.setup) || std::ranges::any_of(run.scenario.setup.params, is_short) ||
      run.scenario.setup.workload.work.high > 10min)
    return;
  exported({replay(run.scenario, run.schedule, run.shown)}, Format::Html);
}

/// Gives any bytes to each reader. Each must take them or refuse them, and a scenario must survive being saved.
inline void feed_parsers(const std::string& bytes) {
  const auto attempt = [](auto read) {
    try {
      read();
    } catch (const BadInput&) {
    } catch (const Inconclusive&) {
    }
  };
  attempt([&] {
    invariant(parse_range(spell(parse_range(bytes))) == parse_range(bytes), "a range reads as it is spelt");
  });
  attempt([&] { sql_model::filled_in({bytes, "it's"}); });
  // A lock's name would be a file to open.
  if (lower_case(bytes).find(".lua") == std::string::npos)
    attempt([&] { load_scenario("", {.settings = {bytes}}); });

  std::optional<Document> document;
  attempt([&] { document = Document::parse(bytes, "fuzz"); });
  if (!document) return;
  std::string saved;
  attempt([&] { saved = write_scenario(read_scenario(*document)); });
  if (!saved.empty()) invariant(write_scenario(parse_scenario(saved)) == saved, "a saved scenario reads as it was");
  attempt([&] { play_if_small(read_trace(*document)); });
  attempt([&] {
    const Shards shards({*document});
    if (shards.is_matrix()) exported(shards.matrix(), Format::Html);
    if (!shards.is_matrix()) exported({shards.search_result()}, Format::Html);
  });
}

}  // namespace locklab::test
