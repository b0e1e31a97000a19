#pragma once

#include "results/result.hpp"
#include "results/shard.hpp"

namespace locklab {

struct Heading {
  std::string name;
  std::string about;
};

/// One lock, under one fault, for one property.
struct Cell {
  size_t row = 0;
  size_t column = 0;
  Property property{};
  Verdict verdict = Verdict::Inconclusive;
  /// What breaks, or why it is not settled.
  std::string summary{};
  std::vector<std::string> warnings{};
  std::optional<Margin> margin{};
  std::optional<Trace> trace{};
  /// The command that looks into it.
  std::string command{};
};

/// Locks down the side and faults along the top, with a table for each property.
struct Matrix {
  std::string title;
  std::string summary;
  std::vector<Heading> rows;
  std::vector<Heading> columns;
  std::vector<Property> properties;
  /// A lock that cannot meet a fault has no cell for it.
  std::vector<Cell> cells;
  std::vector<std::string> notes;
  double seconds = 0;
  std::optional<ShardNote> shard;
  std::string repeat;

  /// The warnings of a row's cells, each once, with its columns unless it holds for all that pass.
  std::vector<std::string> warnings_of(size_t row) const;
  /// The same for all rows, each after its row's name.
  std::vector<std::string> warnings() const;

  const Cell* find(size_t row, size_t column, Property property) const {
    const auto cell = std::ranges::find_if(cells, [&](const Cell& other) {
      return other.row == row && other.column == column && other.property == property;
    });
    return cell == cells.end() ? nullptr : &*cell;
  }
};

}  // namespace locklab
