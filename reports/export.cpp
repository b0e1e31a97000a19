#include "reports/export.hpp"

#include "reports/html/pages.hpp"
#include "reports/junit.hpp"
#include "reports/markdown.hpp"
#include "reports/svg.hpp"
#include "results/files.hpp"
#include "results/json.hpp"

namespace locklab {

namespace {

template <class Figures>
std::string exported_figures(const Figures& figures, const Load& load, Format format) {
  if (format == Format::Data) return to_text(to_json(figures));
  if (format == Format::Csv) return csv_of(load);
  return format == Format::Html ? html_sheet(sheet_of(figures)) : markdown_sheet(sheet_of(figures));
}

/// A trace that would be too large to open again goes without its steps, which a replay works out anyway.
std::optional<std::string> saved_result(const Result& result) {
  if (!result.shard && !result.trace) return std::nullopt;
  Json json = result.shard ? to_json(result) : to_json(*result.trace);
  std::string text = to_text(json);
  if (text.size() <= kLargestFileMb << 20U) return text;
  (result.shard ? json["trace"] : json)["steps"] = Json::array();
  return to_text(json);
}

}  // namespace

std::string exported(const Load& load, Format format) { return exported_figures(load, load, format); }

std::string exported(const Survey& survey, Format format) { return exported_figures(survey, survey.load, format); }

Format format_of(const std::filesystem::path& file) {
  return parse_name<Format>("extension", file.extension().string());
}

std::optional<std::string> exported(const std::vector<Result>& results, Format format) {
  switch (format) {
    case Format::Html: return html::report_page(results);
    case Format::Svg: return svg_report(results);
    case Format::Markdown: return markdown_report(results);
    case Format::JUnit: return junit_report(results);
    case Format::Csv: invariant_broken("a verdict is not asked for as a table");
    case Format::Data: break;
  }
  return saved_result(results.front());
}

std::string exported(const Matrix& matrix, Format format) {
  switch (format) {
    case Format::Html: return html::matrix_page(matrix);
    case Format::Markdown: return markdown_matrix(matrix);
    case Format::JUnit: return junit_matrix(matrix);
    case Format::Data: return to_text(to_json(matrix));
    case Format::Csv:
    case Format::Svg: break;
  }
  invariant_broken("a matrix is not asked for as a picture");
}

}  // namespace locklab
