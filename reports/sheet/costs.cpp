#include <fmt/format.h>
#include <cmath>
#include "reports/matrix_text.hpp"
#include "reports/sheet/sheet.hpp"
#include "results/text.hpp"

namespace locklab {
namespace {

using Row = std::vector<Sheet::Entry>;

std::string amount(double number) {
  return number >= 99.95 ? with_commas(static_cast<uint64_t>(std::llround(number)))
                         : fmt::format("{:.{}f}", number, number < 1 ? 2 : 1);
}
std::string share(double part) { return fmt::format("{:.1f}%", 100 * part); }
std::string time_at(const Spread& spread, size_t percentile) {
  return spread.count == 0 ? "-" : in_words(spread.percentiles[percentile]);
}
std::string mean_of(const Spread& spread) {
  return spread.count == 0      ? "-"
         : spread.mean_ms < 100 ? fmt::format("{:.1f} ms", spread.mean_ms)
                                : in_words(Duration(std::llround(spread.mean_ms)));
}
std::string worst_recovery(const Cost& cost) {
  return cost.never_recovered != 0 ? "never" : time_at(cost.recovery, 100);
}

struct Measure {
  const char* name;
  double (*of)(const Cost&);
  std::string (*text)(double);
};

constexpr std::array kMeasures{
    Measure{"sections/s", [](const Cost& cost) { return cost.sections_per_second; }, amount},
    Measure{"failed", [](const Cost& cost) { return cost.failure_rate(); }, share},
    Measure{"commands", [](const Cost& cost) { return cost.commands_per_section; }, amount},
    Measure{"wake-ups", [](const Cost& cost) { return cost.wake_ups_per_section; }, amount},
    Measure{"in turn", [](const Cost& cost) { return cost.in_turn; }, share}};

Sheet::Part rates_of(const Load& load) {
  Sheet::Part part{"Throughput and cost",
                   "Commands and wake-ups are for each section. A hold is in turn if it passes nobody who began to "
                   "wait earlier.",
                   {{{load.vary}}}};
  for (const Cost& cost : load.costs) part.rows.push_back({{cost.name}});
  for (const Measure& measure : kMeasures) {
    part.rows[0].push_back({measure.name});
    Sheet::Plot plot{measure.name, {}};
    for (const Cost& cost : load.costs) {
      plot.series.push_back({cost.name, {measure.of(cost)}, measure.text(measure.of(cost))});
      part.rows[plot.series.size()].push_back({plot.series.back().label});
    }
    if (load.costs.size() > 1) part.plots.push_back(std::move(plot));
  }
  return part;
}

Sheet::Part times_of(const Load& load, std::string title, std::string about, Spread Cost::*which) {
  Sheet::Part part{std::move(title),
                   std::move(about),
                   {{{load.vary}, {"count"}, {"mean"}, {"median"}, {"90%"}, {"99%"}, {"most"}}},
                   {{"", {}}}};
  for (const Cost& cost : load.costs) {
    const Spread& spread = cost.*which;
    part.rows.push_back({{cost.name},
                         {with_commas(spread.count)},
                         {mean_of(spread)},
                         {time_at(spread, 50)},
                         {time_at(spread, 90)},
                         {time_at(spread, 99)},
                         {which == &Cost::recovery ? worst_recovery(cost) : time_at(spread, 100)}});
    Sheet::Series& curve = part.plots[0].series.emplace_back(Sheet::Series{cost.name, {}});
    for (const Duration length : spread.percentiles) curve.values.push_back(static_cast<double>(length.count()));
  }
  if (std::ranges::none_of(load.costs, [&](const Cost& cost) { return (cost.*which).count > 1; }))
    part.plots.clear();
  return part;
}

std::string summary_of(const Load& load) {
  const Cost& first = load.costs.front();
  if (load.costs.size() == 1 && first.waiting.count == 0) return "Nobody got the lock.";
  if (load.costs.size() == 1) {
    return fmt::format(
        "{} sections a second; half of them wait {} or less, 99% wait {} or less, and {} of the rounds fail.",
        amount(first.sections_per_second), time_at(first.waiting, 50), time_at(first.waiting, 99),
        share(first.failure_rate()));
  }
  const auto [slowest, fastest] = std::ranges::minmax_element(load.costs, {}, &Cost::sections_per_second);
  const auto [surest, weakest] = std::ranges::minmax_element(load.costs, {}, &Cost::failure_rate);
  return fmt::format("As {} varies: {} to {} sections a second, and {} to {} of the rounds fail.", load.vary,
                     amount(slowest->sections_per_second), amount(fastest->sections_per_second),
                     share(surest->failure_rate()), share(weakest->failure_rate()));
}

Sheet::Part faults_of(const Matrix& matrix) {
  Sheet::Part part{"Does the stock stay right?", std::string(kMatrixKey), {{{""}}}};
  for (const Heading& column : matrix.columns) part.rows[0].push_back({column.name, {}, column.about});
  for (const Heading& lock : matrix.rows) {
    Row row{{lock.name, {}, lock.about}};
    while (row.size() <= matrix.columns.size()) {
      const Cell* cell = matrix.find(part.rows.size() - 1, row.size() - 1, Property::NoLostUpdate);
      row.push_back(cell != nullptr ? Sheet::Entry{cell_text(*cell), cell->verdict, cell->summary}
                                    : Sheet::Entry{});
    }
    part.rows.push_back(std::move(row));
  }
  return part;
}

std::string sentences(const std::vector<std::string>& bounds) {
  return fmt::format("{}.", fmt::join(bounds, ". "));
}

/// A spreadsheet would run a cell that begins like a formula.
std::string csv_text(const std::string& text) {
  std::string quoted = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : printable(text)) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

Sheet sheet_of(const Load& load) {
  const std::string where = load.server.empty() ? "simulated" : "on " + load.server;
  Sheet sheet{
      fmt::format("{} ({}{})", load.title.empty() ? "Under load" : load.title,
                  load.vary == "protocol" ? "" : load.protocol + ", ", where),
      summary_of(load),
      {rates_of(load),
       times_of(load, "Waiting", "From the start of a round until it holds the lock.", &Cost::waiting),
       times_of(load, "Holding", "From then until its work ends.", &Cost::holding),
       times_of(load, "Recovery",
                "From a holder's crash until a client that keeps trying holds the lock, in trials of their own.",
                &Cost::recovery)},
      {},
      load.notes,
      load.repeat};
  sheet.notes.push_back("The world: " + sentences(load.bounds));
  return sheet;
}

Sheet sheet_of(const Survey& survey) {
  const Matrix& matrix = survey.matrix;
  std::vector<std::string> survivors;
  for (size_t row = 0; row < matrix.rows.size(); ++row) {
    const auto holds = [&](const Cell& cell) { return cell.row != row || cell.verdict == Verdict::Safe; };
    if (std::ranges::all_of(matrix.cells, holds)) survivors.push_back(matrix.rows[row].name);
  }
  Sheet::Part costs = rates_of(survey.load);
  costs.title = "What does it cost?";
  costs.about += " The wait is the 99th percentile, and the recovery from a holder's crash is the longest seen.";
  costs.rows[0].insert(costs.rows[0].end(), {{"wait"}, {"recovery"}});
  for (size_t row = 1; row < costs.rows.size(); ++row) {
    const Cost& cost = survey.load.costs[row - 1];
    costs.rows[row].insert(costs.rows[row].end(), {{time_at(cost.waiting, 99)}, {worst_recovery(cost)}});
  }
  Sheet sheet{"Which lock?",
              fmt::format("{} of these {} are proved to keep the stock right under each fault{}{}.",
                          survivors.size(), matrix.rows.size(), survivors.empty() ? "" : ": ", listed(survivors)),
              {faults_of(matrix), costs},
              matrix.rows,
              survey.load.notes,
              survey.load.repeat};
  sheet.glossary.insert(sheet.glossary.end(), matrix.columns.begin(), matrix.columns.end());
  for (const std::string& warning : matrix.warnings()) sheet.notes.push_back("Warning: " + warning);
  sheet.notes.push_back("The proofs: " + sentences(matrix.notes));
  sheet.notes.push_back(fmt::format("The load, {}: {}",
                                    survey.load.server.empty() ? "simulated" : "on real servers",
                                    sentences(survey.load.bounds)));
  sheet.notes.emplace_back(
      "A guard needs a resource that can check it. The stock's own store takes no time here, and never fails.");
  return sheet;
}

std::string csv_of(const Load& load) {
  std::string csv = csv_text(load.vary.empty() ? "protocol" : load.vary) +
                    ",rounds,sections,failure_rate,sections_per_second,commands_per_section,wake_ups_per_section,"
                    "in_turn,overlaps,never_recovered";
  for (const char* name : {"waiting", "holding", "recovery"})
    csv += fmt::format(",{0}_mean_ms,{0}_p50_ms,{0}_p90_ms,{0}_p99_ms,{0}_max_ms", name);
  for (const Cost& cost : load.costs) {
    csv += fmt::format("\n{},{},{},{:.6g},{:.6g},{:.6g},{:.6g},{:.6g},{},{}", csv_text(cost.name), cost.rounds,
                       cost.sections, cost.failure_rate(), cost.sections_per_second, cost.commands_per_section,
                       cost.wake_ups_per_section, cost.in_turn, cost.overlaps, cost.never_recovered);
    for (const Spread* spread : {&cost.waiting, &cost.holding, &cost.recovery}) {
      const std::vector<Duration>& at = spread->percentiles;
      csv += at.empty() ? ",,,,,"
                        : fmt::format(",{:.3f},{},{},{},{}", spread->mean_ms, at[50].count(), at[90].count(),
                                      at[99].count(), at[100].count());
    }
  }
  return csv + "\n";
}

}  // namespace locklab
