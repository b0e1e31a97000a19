#pragma once

#include "reports/style.hpp"
#include "results/matrix.hpp"

namespace locklab {

constexpr std::string_view kMatrixKey =
    "✓ proved safe. ✗ broken. ✗ ≥ 10 s: broken from that length on, and proved safe below it. "
    "○ not proved, and a search found no break. ? not settled: time ran out, or nothing could have failed.";

/// "✓", "✗ ≥ 9.951 s"
std::string cell_text(const Cell& cell);

std::string terminal_matrix(const Matrix& matrix, const Style& style);

}  // namespace locklab
