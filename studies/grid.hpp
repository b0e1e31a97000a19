#pragma once

#include "checker/control.hpp"
#include "results/document.hpp"
#include "results/matrix.hpp"
#include "scenarios/load.hpp"

namespace locklab {

/// A row or a column of a matrix: what it changes in the scenario.
struct Variation {
  Heading heading;
  Overrides overrides;
  /// A column: the duration whose margin a broken cell gives, if any.
  std::string vary{};
};

struct Grid {
  Document base;
  /// How the command line names `base`.
  std::string base_words;
  std::vector<Variation> rows;
  std::vector<Variation> columns;
  /// Release-frees, which no fault bears on, has cells only in the columns without one.
  bool judges_release_once = false;
};

struct GridOptions {
  /// Its time is for each cell.
  Control control{};
  /// Shrink and keep the trace of each broken cell.
  bool keeps_traces = false;
  /// Only this part of the cells.
  std::optional<Shard> shard{};
  /// No cell is begun after this long.
  std::optional<Duration> total_time{};
};

/// Proves or breaks each cell, several at a time. A row and a column that make no valid scenario have no cell.
Matrix settle(const Grid& grid, const GridOptions& options);

/// "--protocol redlock --set servers.nodes=3", after a space. Empty if there is nothing to say.
std::string as_options(const Overrides& overrides);

/// A file of tables/.
Document study_table(std::string_view name);
/// The texts of a list that may be missing.
std::vector<std::string> texts_in(const std::optional<Field>& list);

}  // namespace locklab
