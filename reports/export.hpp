#pragma once

#include <filesystem>

#include "results/cost.hpp"
#include "results/matrix.hpp"

namespace locklab {

enum class Format : uint8_t { Data, Html, Svg, Markdown, JUnit, Csv };
constexpr auto names_of(Format /*tag*/) { return spellings(".json", ".html", ".svg", ".md", ".xml", ".csv"); }

/// By the file's extension. Throws BadInput.
Format format_of(const std::filesystem::path& file);

/// As JSON, this is the first result's trace, or nothing if it has none; but all of a shard's result.
std::optional<std::string> exported(const std::vector<Result>& results, Format format);
/// Any format but SVG and CSV.
std::string exported(const Matrix& matrix, Format format);
/// Any format but SVG and JUnit.
std::string exported(const Load& load, Format format);
std::string exported(const Survey& survey, Format format);

}  // namespace locklab
