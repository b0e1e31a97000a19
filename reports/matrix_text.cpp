#include "reports/matrix_text.hpp"

#include <fmt/format.h>

#include "reports/terminal.hpp"

namespace locklab {
namespace {

/// A heading is broken at its spaces, so that its column is no wider than its longest word.
std::string table_text(const Matrix& matrix, Property property, const Style& style) {
  size_t first_width = columns_of(name_of(property));
  for (const Heading& row : matrix.rows) first_width = std::max(first_width, columns_of(row.name));
  std::vector<std::string> lines(2 + matrix.rows.size());
  lines[0] = fmt::format("{:{}}", "", first_width);
  lines[1] = style(Ink::Strong, fmt::format("{:{}}", name_of(property), first_width));
  for (size_t row = 0; row < matrix.rows.size(); ++row) {
    lines[2 + row] = fmt::format("{:{}}", matrix.rows[row].name, first_width);
  }

  for (size_t column = 0; column < matrix.columns.size(); ++column) {
    const std::string& name = matrix.columns[column].name;
    const size_t space = name.rfind(' ');
    std::vector<std::pair<std::string, Ink>> texts{
        {space == std::string::npos ? "" : name.substr(0, space), Ink::Strong},
        {name.substr(space + 1), Ink::Strong}};
    for (size_t row = 0; row < matrix.rows.size(); ++row) {
      const Cell* cell = matrix.find(row, column, property);
      texts.emplace_back(cell != nullptr ? cell_text(*cell) : "",
                         cell != nullptr ? ink_of(cell->verdict) : Ink::Plain);
    }
    size_t width = 0;
    for (const auto& text : texts) width = std::max(width, columns_of(text.first));
    for (size_t line = 0; line < lines.size(); ++line) {
      lines[line] += "  " + style(texts[line].second, fmt::format("{:^{}}", texts[line].first, width));
    }
  }
  std::string table;
  for (const std::string& line : lines) table += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return table + "\n";
}

}  // namespace

std::string cell_text(const Cell& cell) {
  std::string sign(cell.verdict == Verdict::NotFound ? "○" : sign_of(cell.verdict));
  if (!cell.margin || !cell.margin->safe || !cell.margin->unsafe) return sign;
  return fmt::format("{} {} {}", sign, *cell.margin->safe < *cell.margin->unsafe ? "≥" : "≤",
                     in_words(*cell.margin->unsafe));
}

std::string terminal_matrix(const Matrix& matrix, const Style& style) {
  std::string page =
      printable(matrix.title) + "\n\n" + style(Ink::Strong, wrapped(printable(matrix.summary), 110)) + "\n";
  for (const Property property : matrix.properties) page += table_text(matrix, property, style);
  page += style(Ink::Faint, std::string(kMatrixKey)) + "\n\n";
  for (const auto* headings : {&matrix.rows, &matrix.columns}) {
    for (const Heading& heading : *headings) {
      page += fmt::format("  {:<22}{}\n", heading.name, printable(heading.about));
    }
    page += "\n";
  }
  for (const std::string& warning : matrix.warnings())
    page += style(Ink::Warning, wrapped("warning: " + printable(warning), 110, "  "));
  for (const std::string& note : matrix.notes) page += wrapped(printable(note), 110, "  ");
  return page + fmt::format("  {} in {:.1f} s. With --out FILE.html, each broken one links to its timeline.\n",
                            counted(matrix.cells.size(), "cell"), matrix.seconds);
}

}  // namespace locklab
