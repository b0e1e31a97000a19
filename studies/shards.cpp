#include "studies/shards.hpp"
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include "checker/replay/replay.hpp"
#include "checker/search/search.hpp"
#include "scenarios/load.hpp"
#include "scenarios/read.hpp"
#include "studies/matrix.hpp"

namespace locklab {
namespace {

uint64_t count_at(const Field& object, const char* key) {
  return static_cast<uint64_t>(object.require(key).integer(0, int64_t{1} << 53));
}
Field note_of(const Document& file) { return Field(file).require("shard"); }

double seconds_at(const Field& object) {
  const Field seconds = object.require("seconds");
  if (!seconds.json().is_number()) seconds.fail("expected a number");
  return seconds.json();
}

std::string missing_among(const std::set<int64_t>& present, int64_t count) {
  constexpr size_t kMostNamed = 20;
  std::vector<std::string> numbers;
  for (int64_t number = 1; number <= count; ++number) {
    if (!present.contains(number)) numbers.push_back(std::to_string(number));
  }
  if (numbers.empty()) return "";
  if (const size_t all = numbers.size(); all > kMostNamed) {
    numbers.resize(kMostNamed);
    numbers.push_back(counted(all - kMostNamed, "other"));
  }
  return fmt::format(
      fmt::runtime(numbers.size() == 1 ? "shard {} of {} is missing" : "shards {} of {} are missing"),
      listed(numbers), count);
}

void add_figures(Result& result, const Field& shard) {
  const Field stats = shard.require("stats");
  result.stats = {result.stats.runs + count_at(stats, "runs"), result.stats.events + count_at(stats, "events"), 0,
                  std::max(result.stats.seconds, seconds_at(stats))};
  const std::optional<Field> coverage = shard.find("coverage");
  if (!coverage) return;
  result.coverage->acquired += count_at(*coverage, "acquired");
  result.coverage->contended += count_at(*coverage, "contended");
  for (const FaultKind kind : each<FaultKind>()) {
    if (coverage->require("faults").find(name_of(kind)))
      result.coverage->faults[kind] += count_at(coverage->require("faults"), name_of(kind).c_str());
  }
}

/// A shard that was dealt no runs has nothing to say.
bool is_idle(const Field& shard) {
  return shard.find("reason") && shard.require("reason").text() == kNoRunsForTheShard;
}

Result replayed(const Document& file) {
  const SavedRun run = read_trace(file);
  return replay(run.scenario, run.schedule, run.shown);
}

std::vector<Heading> headings_in(const Field& list) {
  std::vector<Heading> headings;
  for (const Field& item : list.items())
    headings.push_back({item.require("name").text(), item.require("about").text()});
  if (headings.empty()) list.fail("the list is empty");
  return headings;
}

Cell cell_in(const Field& saved, const Matrix& matrix) {
  const auto position = [&](const char* key, const std::vector<Heading>& headings) {
    const auto found = std::ranges::find(headings, saved.require(key).text(), &Heading::name);
    if (found == headings.end()) saved.require(key).fail("the matrix has none of this name");
    return static_cast<size_t>(found - headings.begin());
  };
  Cell cell{.row = position("row", matrix.rows),
            .column = position("column", matrix.columns),
            .property = saved.require("property").name<Property>("property"),
            .verdict = saved.require("verdict").name<Verdict>("verdict"),
            .summary = saved.require("summary").text(),
            .warnings = texts_in(saved.find("warnings")),
            .command = saved.require("command").text()};
  if (saved.find("vary"))
    cell.margin = Margin{
        saved.require("vary").text(), {}, Duration(count_at(saved, "safe")), Duration(count_at(saved, "unsafe"))};
  if (saved.find("trace")) cell.trace = replayed(Document::parse(saved.json().dump(), "a cell")).trace;
  return cell;
}

}  // namespace

Shards::Shards(std::vector<Document> files) : files_(std::move(files)) {
  std::set<int64_t> present;
  int64_t count = 0;
  for (const Document& file : files_) {
    if (!is_shard(file)) Field(file).fail("this is no shard's result, and others are");
    const Field note = note_of(file);
    const auto differs = [&](const char* key) {
      return note.require(key).json() != note_of(files_.front()).require(key).json();
    };
    if (differs("job") || differs("count"))
      note.fail(
          "this is a shard of another job than the first file's: the scenario, --seed, --runs or the number of "
          "shards differs");
    count = note.require("count").integer(1, kMostShards);
    if (!present.insert(note.require("number").integer(1, count)).second)
      note.require("number").fail("this shard is given twice");
  }
  missing_ = missing_among(present, count);
}

Scenario Shards::scenario() const {
  return read_scenario(files_.front().part("shard").part("job").part("scenario"));
}

Result Shards::search_result() const {
  Result result = blank_result(scenario(), Verdict::NotFound);
  result.coverage.emplace();
  const Document* earliest = nullptr;
  for (const Document& file : files_) {
    const Field shard(file);
    if (is_idle(shard)) continue;
    add_figures(result, shard);
    for (auto& [property, verdict] : result.properties)
      verdict = std::max(verdict, shard.require("properties").require(name_of(property)).name<Verdict>("verdict"));
    if (const auto reason = shard.find("reason")) result.reason = reason->text();
    for (const std::string& warning : texts_in(shard.find("warnings"))) {
      if (std::ranges::count(result.warnings, warning) == 0) result.warnings.push_back(warning);
    }
    if (shard.find("trace") && (earliest == nullptr || count_at(note_of(file), "first_break") <
                                                           count_at(note_of(*earliest), "first_break")))
      earliest = &file;
  }

  result.summary = result.verdict() == Verdict::Inconclusive
                       ? "No answer: " + result.reason
                       : "No violation in " + counted(result.stats.runs, "run");
  if (result.verdict() == Verdict::Violated) {
    Result shown = earliest != nullptr ? replayed(*earliest) : Result{};
    if (shown.shown() == nullptr)
      Field(earliest != nullptr ? *earliest : files_.front())
          .fail("a shard tells of a violation, and no trace shows it");
    std::tie(result.summary, result.trace) = std::tie(shown.summary, shown.trace);
  }
  result.notes.push_back("merged from " + counted(files_.size(), "shard"));
  if (!missing_.empty()) withhold_passes(result, missing_);
  if (!missing_.empty() && result.verdict() == Verdict::Violated) result.warnings.push_back(missing_);
  return result;
}

Matrix Shards::matrix() const {
  const Field first(files_.front());
  Matrix matrix{.title = first.require("title").text(),
                .rows = headings_in(first.require("rows")),
                .columns = headings_in(first.require("columns")),
                .notes = texts_in(first.find("notes"))};
  Properties properties;
  for (const Document& file : files_) {
    if (Field(file).require("rows").json() != first.require("rows").json())
      Field(file).require("rows").fail("these are not the first file's rows");
    for (const Field& saved : Field(file).require("cells").items())
      properties.add(matrix.cells.emplace_back(cell_in(saved, matrix)).property);
    matrix.seconds = std::max(matrix.seconds, seconds_at(Field(file)));
  }
  std::ranges::sort(matrix.cells, {},
                    [](const Cell& cell) { return std::tuple(cell.row, cell.column, cell.property); });
  matrix.properties = properties.list();
  matrix.summary = missing_.empty() ? summary_of(matrix) : "No answer: " + missing_ + ", and so are its cells.";
  return matrix;
}

}  // namespace locklab
