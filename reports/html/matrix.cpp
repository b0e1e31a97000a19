#include <fmt/format.h>

#include "reports/html/pages.hpp"
#include "reports/html/parts.hpp"
#include "reports/markup.hpp"
#include "reports/matrix_text.hpp"

namespace locklab::html {
namespace {

std::string anchor_of(const Cell& cell) {
  return fmt::format("{}-{}-{}", name_of(cell.property), cell.row, cell.column);
}

std::string cell_html(const Cell* cell) {
  if (cell == nullptr) return "<td>";
  const std::string text = escaped(cell_text(*cell));
  return fmt::format(R"(<td class="{}" title="{}">{})", name_of(cell->verdict), escaped(cell->summary),
                     cell->trace ? fmt::format(R"(<a href="#{}">{}</a>)", anchor_of(*cell), text) : text);
}

std::string table_of(const Matrix& matrix, Property property) {
  std::string html = fmt::format(
      R"(<h2 id="{0}">{0}</h2><div class="scroll"><table class="matrix"><thead><tr><th>)", name_of(property));
  for (const Heading& column : matrix.columns) {
    html += fmt::format(R"(<th title="{}">{})", escaped(column.about), escaped(column.name));
  }
  html += "</thead>\n";
  for (size_t row = 0; row < matrix.rows.size(); ++row) {
    html +=
        fmt::format(R"(<tr><th title="{}">{})", escaped(matrix.rows[row].about), escaped(matrix.rows[row].name));
    for (size_t column = 0; column < matrix.columns.size(); ++column) {
      html += cell_html(matrix.find(row, column, property));
    }
    html += "\n";
  }
  return html + "</table></div>\n";
}

/// It shows only while its link is followed, which needs no script.
std::string timeline_of(const Matrix& matrix, const Cell& cell) {
  return fmt::format(
      R"(<section class="cell" id="{}"><h2>{}.</h2><p class="soft">{} {}, {}. <a href="#{}">Back to the table</a></p>{}{}{}</section>)"
      "\n",
      anchor_of(cell), escaped(cell.summary), badge(cell.verdict, name_of(cell.property)),
      escaped(matrix.rows[cell.row].name), escaped(matrix.columns[cell.column].name), name_of(cell.property),
      picture(*cell.trace, kWholeWidth), legend(*cell.trace), command(cell.command));
}

}  // namespace

std::string matrix_page(const Matrix& matrix) {
  std::string html = paragraph(matrix.title, "eyebrow") + "<h1>" + escaped(matrix.summary) + "</h1>\n" +
                     paragraph(std::string(kMatrixKey) + " Each broken cell links to its timeline.", "soft");
  for (const Property property : matrix.properties) html += table_of(matrix, property);
  for (const std::string& warning : matrix.warnings()) html += paragraph("Warning: " + warning, "soft");
  html += glossary("The locks", matrix.rows) + glossary("The faults", matrix.columns);
  for (const std::string& note : matrix.notes) html += paragraph(note, "soft");
  html += "<h2>Run it again</h2>" + command(matrix.repeat);
  for (const Cell& cell : matrix.cells) {
    if (cell.trace) html += timeline_of(matrix, cell);
  }
  return page(matrix.title, html, matrix.columns.size() > 8);
}

}  // namespace locklab::html
