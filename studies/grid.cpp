#include "studies/grid.hpp"

#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "checker/margin/margin.hpp"
#include "checker/search/search.hpp"
#include "scenarios/read.hpp"

namespace locklab {
namespace {

constexpr Duration kTimePerCell = 2s;
constexpr uint64_t kRunsPerCell = 20'000;

struct OpenCell {
  Cell cell;
  Document scenario;
  std::string vary;
};

std::vector<OpenCell> questions_of(const Grid& grid) {
  std::vector<OpenCell> questions;
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    for (size_t column = 0; column < grid.columns.size(); ++column) {
      Overrides overrides = grid.rows[row].overrides;
      const std::vector<std::string>& more = grid.columns[column].overrides.settings;
      overrides.settings.insert(overrides.settings.end(), more.begin(), more.end());
      Properties check;
      try {
        const Setup setup = read_scenario(with_overrides(grid.base, overrides)).setup;
        check = setup.check;
        if (grid.judges_release_once && std::ranges::any_of(setup.faults, &Fault::is_on))
          for (const Property property : with_need(&Needs::no_faults, check).list()) check.remove(property);
      } catch (const BadInput&) {
        continue;  // as when a fault is pinned to a node that this lock does not have
      }
      for (const Property property : check.list()) {
        overrides.checks = {name_of(property)};
        questions.push_back({{.row = row,
                              .column = column,
                              .property = property,
                              .command = "locklab verify" + grid.base_words + as_options(overrides)},
                             with_overrides(grid.base, overrides),
                             grid.columns[column].vary});
      }
    }
  }
  return questions;
}

void settle_cell(OpenCell& question, const GridOptions& options) {
  const Control control{.time = options.control.time.value_or(kTimePerCell),
                        .interrupt = options.control.interrupt};
  Scenario scenario = read_scenario(question.scenario);
  const bool is_alone = std::exchange(scenario.setup.check, {question.cell.property}).size() == 1;
  Result result = verify(scenario, {.control = control, .probes = false, .shrinks = options.keeps_traces});
  // A lock in Lua may read clocks, or loop in ways that no proof gets through.
  if (result.verdict() == Verdict::Inconclusive && scenario.setup.protocol.new_runtime) {
    const std::string reason = result.reason;
    result = search(scenario, {.runs = kRunsPerCell, .control = control});
    if (result.verdict() == Verdict::NotFound) result.summary += " of a search. There is no proof: " + reason;
  }
  Cell& cell = question.cell;
  cell.verdict = result.verdict();
  cell.summary = result.summary;
  cell.warnings = result.warnings;
  if (options.keeps_traces) cell.trace = std::move(result.trace);
  if (cell.verdict != Verdict::Violated || question.vary.empty() || !is_alone) return;
  const SweepParameter parameter(question.scenario, question.vary);
  try {
    const Result margin = find_margin(parameter, Range(parameter.usual_range().low, parameter.own()),
                                      {.control = control, .probes = false, .shrinks = false});
    if (margin.margin->safe && margin.margin->unsafe) cell.margin = margin.margin;
  } catch (const BadInput&) {
    return;  // the setting makes no difference to this lock, so there is no margin to show
  }
}

}  // namespace

Matrix settle(const Grid& grid, const GridOptions& options) {
  const Stopwatch stopwatch;
  std::vector<OpenCell> questions;
  size_t cells = 0;
  for (OpenCell& question : questions_of(grid)) {
    if (options.shard.value_or(Shard{}).has(cells++)) questions.push_back(std::move(question));
  }
  const Deadline deadline({.time = options.total_time, .interrupt = options.control.interrupt});
  std::atomic<size_t> next = 0;
  const auto work = [&](bool shows_progress) {
    for (size_t position = next++; position < questions.size(); position = next++) {
      if (shows_progress) {
        options.control.on_progress(
            fmt::format("cell {} of {}, {:.0f} s", position + 1, questions.size(), stopwatch.seconds()));
      }
      questions[position].cell.summary = "No answer: the matrix was interrupted";
      if (!deadline.has_passed()) settle_cell(questions[position], options);
    }
  };
  std::vector<std::future<void>> helpers;
  for (size_t job = 1; job < std::min<size_t>(options.control.jobs, questions.size()); ++job) {
    helpers.push_back(std::async(std::launch::async, work, false));
  }
  work(options.control.on_progress != nullptr);
  for (std::future<void>& helper : helpers) helper.get();

  Matrix matrix;
  Properties properties;
  for (const Variation& row : grid.rows) matrix.rows.push_back(row.heading);
  for (const Variation& column : grid.columns) matrix.columns.push_back(column.heading);
  for (OpenCell& question : questions) {
    properties.add(question.cell.property);
    matrix.cells.push_back(std::move(question.cell));
  }
  matrix.properties = properties.list();
  matrix.seconds = stopwatch.seconds();
  if (options.shard) {
    const Json job{{"cells", cells}, {"rows", grid.rows.size()}, {"scenario", grid.base.root()}};
    matrix.shard = {*options.shard, job.dump(-1, ' ', false, Json::error_handler_t::replace)};
  }
  return matrix;
}

std::string as_options(const Overrides& overrides) {
  std::string words = overrides.protocol.empty() ? "" : " --protocol " + shell_word(overrides.protocol);
  for (const std::string& setting : overrides.settings) words += " --set " + shell_word(setting);
  for (const std::string& check : overrides.checks) words += " --check " + shell_word(check);
  return words;
}

Document study_table(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{
#include "tables.inc"
  };
  return Document::parse(files.at(name), std::string(name));
}

std::vector<std::string> texts_in(const std::optional<Field>& list) {
  std::vector<std::string> texts;
  for (const Field& item : list ? list->items() : std::vector<Field>{}) texts.push_back(item.text());
  return texts;
}

}  // namespace locklab
