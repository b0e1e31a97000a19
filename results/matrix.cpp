#include "results/matrix.hpp"

#include <fmt/format.h>

#include <set>

namespace locklab {

std::vector<std::string> Matrix::warnings_of(size_t row) const {
  std::set<size_t> passing;
  size_t in_row = 0;
  std::map<std::string, std::multiset<size_t>> columns_by_warning;
  for (const Cell& cell : cells) {
    if (cell.row != row) continue;
    ++in_row;
    if (cell.verdict >= Verdict::Inconclusive) continue;
    passing.insert(cell.column);
    for (const std::string& warning : cell.warnings) columns_by_warning[warning].insert(cell.column);
  }
  std::vector<std::string> texts;
  for (const auto& [warning, its_cells] : columns_by_warning) {
    // Each cell has one property and one fault, and so has no use for the settings of the others.
    if (its_cells.size() < in_row && warning.find(kMakesNoDifference) != std::string::npos) continue;
    const std::set<size_t> its_columns(its_cells.begin(), its_cells.end());
    std::vector<std::string> names;
    names.reserve(its_columns.size());
    for (const size_t column : its_columns) names.push_back(columns[column].name);
    texts.push_back(its_columns == passing ? warning : fmt::format("{} (under {})", warning, listed(names)));
  }
  return texts;
}

std::vector<std::string> Matrix::warnings() const {
  std::vector<std::string> texts;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const std::string& warning : warnings_of(row)) texts.push_back(rows[row].name + ": " + warning);
  }
  return texts;
}

}  // namespace locklab
