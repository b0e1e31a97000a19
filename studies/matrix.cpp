#include "studies/matrix.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocols/bundled.hpp"
#include "protocols/protocols.hpp"
#include "scenarios/bounds.hpp"
#include "scenarios/form.hpp"
#include "scenarios/read.hpp"
#include "scenarios/sweep_parameter.hpp"
#include "scenarios/write.hpp"

namespace locklab {
namespace {

constexpr Duration kTimePerRemedy = 300ms;
constexpr Duration kLeastTimeForRemedies = 2s;
constexpr const char* kStock = "resource.stock=100";
constexpr const char* kYourLock = "your lock";

std::vector<FaultKind> faults_in(const Setup& setup) {
  std::vector<FaultKind> kinds;
  for (const FaultKind kind : each<FaultKind>()) {
    if (setup.faults[kind].is_on()) kinds.push_back(kind);
  }
  return kinds;
}

/// Its bounds from the one at `first` on, without its faults.
std::string world_in_words(const Setup& setup, ptrdiff_t first = 0) {
  const std::vector<std::string> bounds = bounds_in_words(setup);
  return fmt::format("{}",
                     fmt::join(bounds.begin() + first, bounds.end() - 1 - std::ssize(faults_in(setup)), ". "));
}

std::vector<Variation> rows_for(const Field& table, const Overrides& overrides, const Setup& setup,
                                bool of_libraries) {
  const auto row = [&](const std::string& name, const std::string& protocol) {
    return Variation{{name, ""}, {protocol, texts_in(table.require("settings").find(protocol))}};
  };
  if (!overrides.protocol.empty())
    return {row(setup.protocol.name, is_lua_file(overrides.protocol) ? overrides.protocol : setup.protocol.name)};
  std::vector<Variation> rows;
  if (!of_libraries) {
    for (const Protocol& protocol : protocols::built_in()) rows.push_back(row(protocol.name, protocol.name));
    return rows;
  }
  for (const protocols::BundledLock& lock : protocols::bundled_locks()) {
    if (lock.shelf != protocols::BundledLock::Shelf::Library) continue;
    rows.push_back(row(lock.name, lock.name));
    // Where the default lease is not the others', the same again with theirs.
    if (load_scenario("", {lock.name}).setup.lease() == setup.lease()) continue;
    rows.push_back(row(lock.name + ", " + in_words(*setup.lease()), lock.name));
    rows.back().overrides.settings.push_back("params.ttl=" + spell(*setup.lease()));
  }
  return rows;
}

bool suits(const Field& remedy, const Setup& setup) {
  const auto lists_it = [&](const char* key) {
    return std::ranges::count(texts_in(remedy.find(key)), setup.protocol.name) != 0;
  };
  return (!remedy.find("for") || lists_it("for")) && !lists_it("not_for") &&
         (!remedy.find("triple") || setup.lease());
}

std::vector<Variation> remedies_for(const Document& base) {
  const Scenario scenario = read_scenario(base);
  const Document table = study_table("remedies");
  std::vector<Variation> rows;
  for (const Field& remedy : Field(table).items()) {
    Overrides overrides{.settings = texts_in(remedy.find("set"))};
    const bool guards_data = std::ranges::any_of(
        overrides.settings, [](const std::string& setting) { return setting.starts_with("resource."); });
    if (!suits(remedy, scenario.setup) || (guards_data && !scenario.setup.check.has(Property::NoLostUpdate))) {
      continue;
    }
    Heading heading{remedy.find("name") ? remedy.require("name").text() : "", remedy.require("about").text()};
    if (const auto protocol = remedy.find("protocol")) {
      overrides.protocol = protocol->text();
      // The replicas may have been the old lock's default, or its servers may have had no need of any.
      if (scenario.setup.faults[FaultKind::Failover].is_on())
        overrides.settings.push_back(
            fmt::format("servers.replicas={}", std::max(scenario.setup.servers.replicas, 1U)));
      heading = {"switching to " + overrides.protocol,
                 fmt::format("replaces your lock with this built-in Redis lock: {}", heading.about)};
    }
    if (const auto key = remedy.find("triple")) {
      overrides.settings.push_back(key->text() + "=" +
                                   spell(std::min(3 * SweepParameter(base, key->text()).own(), kLongestDuration)));
    }
    rows.push_back({heading, overrides});
  }
  return rows;
}

/// Some remedies protect the data and not the lock, which shows only if there is data.
Overrides with_stock(const Setup& setup) {
  if (setup.check.has(Property::NoLostUpdate) || !setup.check.has(Property::MutualExclusion)) return {};
  Overrides overrides;
  if (!setup.resource) overrides.settings = {kStock};
  for (const Property property : setup.check.list()) overrides.checks.push_back(name_of(property));
  overrides.checks.push_back(name_of(Property::NoLostUpdate));
  return overrides;
}

std::vector<Variation> own_faults(const Setup& setup) {
  const std::vector<FaultKind> kinds = faults_in(setup);
  const auto without_all_but = [&](std::optional<FaultKind> kept) {
    Overrides overrides;
    for (const FaultKind kind : kinds) {
      if (kind != kept) overrides.settings.push_back("faults." + name_of(kind) + ".count=0");
    }
    return overrides;
  };
  const bool work_varies =
      !setup.workload.work.is_fixed() &&
      std::ranges::none_of(setup.clients, [](const ClientSetup& client) { return client.work.has_value(); });
  std::vector<Variation> columns{{{"no fault", "work of " + in_words(setup.workload.work)},
                                  without_all_but(std::nullopt),
                                  work_varies ? "workload.work" : ""}};
  if (!work_varies) columns.front().heading.about = "the workload alone";
  for (const FaultKind kind : kinds) {
    columns.push_back({{name_of(kind), fault_in_words(setup, kind)},
                       without_all_but(kind),
                       spec_of(kind).fields.has(FaultField::Length) ? "faults." + name_of(kind) + ".max" : ""});
  }
  if (kinds.size() > 1) columns.push_back({{"all together", "all of these in one run"}, {}});
  return columns;
}

/// The last column has all the faults.
std::map<Property, Verdict> verdicts_of(const Matrix& matrix, size_t row) {
  std::map<Property, Verdict> verdicts;
  for (const Property property : matrix.properties) {
    if (const Cell* cell = matrix.find(row, matrix.columns.size() - 1, property)) {
      verdicts[property] = cell->verdict;
    }
  }
  return verdicts;
}

/// What breaks a property of the first row, and which of the other rows keep it.
std::string advice_on(const Matrix& matrix, Property property) {
  const auto is_broken = [&](size_t column) {
    return matrix.find(0, column, property)->verdict == Verdict::Violated;
  };
  std::vector<std::string> causes;
  for (size_t column = 1; column < matrix.columns.size() && !is_broken(0); ++column) {
    if (is_broken(column) && (causes.empty() || !matrix.columns[column].name.starts_with("all "))) {
      causes.push_back(matrix.columns[column].name);
    }
  }
  std::vector<std::string> keepers;
  for (size_t row = 1; row < matrix.rows.size(); ++row) {
    if (const auto verdicts = verdicts_of(matrix, row);
        verdicts.contains(property) && verdicts.at(property) == Verdict::Safe) {
      keepers.push_back(matrix.rows[row].name + (matrix.warnings_of(row).empty() ? "" : " (with a warning)"));
    }
  }
  const std::string how = causes.empty()                       ? "with no fault at all"
                          : causes.front().starts_with("all ") ? "when the faults come together"
                                                               : "under " + listed(causes, "or");
  return fmt::format(
      " It loses {} {}; {}.", name_of(property), how,
      keepers.empty() ? "none of the remedies is proved to keep it" : listed(keepers, "or") + " would keep it");
}

std::string answer_of(const Matrix& matrix) {
  std::string advice;
  bool is_settled = true;
  for (const auto& [property, verdict] : verdicts_of(matrix, 0)) {
    const Property asked = property;
    const bool is_broken = std::ranges::any_of(matrix.cells, [&](const Cell& cell) {
      return cell.row == 0 && cell.property == asked && cell.verdict == Verdict::Violated;
    });
    if (is_broken) advice += advice_on(matrix, property);
    is_settled &= verdict == Verdict::Safe;
  }
  if (!advice.empty()) return "Your lock is not safe." + advice;
  if (is_settled) return "Your lock is proved safe against these faults, alone and together.";
  const auto open = std::ranges::find_if(
      matrix.cells, [](const Cell& cell) { return cell.row == 0 && cell.verdict != Verdict::Safe; });
  return fmt::format("Your lock was not broken, but not everything is settled. {}.", open->summary);
}

}  // namespace

std::string summary_of(const Matrix& matrix) {
  const auto has_own_row = [&](Property property) {
    for (size_t column = 0; column < matrix.columns.size(); ++column) {
      if (matrix.find(0, column, property) == nullptr) return false;
    }
    return true;
  };
  if (!matrix.shard && matrix.rows.at(0).name == kYourLock && std::ranges::all_of(matrix.properties, has_own_row))
    return answer_of(matrix);
  const auto count = [&](Verdict verdict) { return std::ranges::count(matrix.cells, verdict, &Cell::verdict); };
  return fmt::format("{} cells are proved safe, {} are broken, and {} are not settled.", count(Verdict::Safe),
                     count(Verdict::Violated), count(Verdict::Inconclusive) + count(Verdict::NotFound));
}

std::vector<Variation> fault_columns(const Document& base) {
  const Document table = study_table("faults");
  const Setup setup = read_scenario(base).setup;
  std::vector<Variation> columns;
  for (const Field& column : Field(table).require("columns").items()) {
    const Overrides own{.settings = texts_in(column.find("set"))};
    const Setup with_it = read_scenario(with_overrides(base, own)).setup;
    std::vector<std::string> about;
    for (const FaultKind kind : faults_in(with_it)) about.push_back(fault_in_words(with_it, kind));
    if (about.empty() || with_it.workload.work != setup.workload.work) {
      about.push_back("work of " + in_words(with_it.workload.work));
    }
    if (const auto note = column.find("note")) about.push_back(note->text());
    columns.push_back({{column.require("name").text(), fmt::format("{}", fmt::join(about, "; "))},
                       own,
                       column.find("vary") ? column.require("vary").text() : ""});
  }
  return columns;
}

Matrix matrix_of_all(const Overrides& overrides, const GridOptions& options, bool of_libraries) {
  const Document table = study_table("faults");
  const Setup setup = load_scenario("", overrides).setup;
  Grid grid{load_document("", overrides), as_options({.settings = overrides.settings}), {}, {}};
  for (Variation row : rows_for(Field(table), overrides, setup, of_libraries)) {
    std::vector<std::string>& settings = row.overrides.settings;
    // What the user sets has the last word.
    std::erase_if(settings, [&](const std::string& setting) {
      return grid.base_words.find(setting.substr(0, setting.find('=') + 1)) != std::string::npos;
    });
    const Setup own = read_scenario(with_overrides(grid.base, row.overrides)).setup;
    row.heading.about = own.protocol.summary + (own.lease() ? "; a lease of " + in_words(*own.lease()) : "") +
                        (settings.empty() ? "" : fmt::format("; here {}", fmt::join(settings, ", ")));
    grid.rows.push_back(std::move(row));
  }
  grid.columns = fault_columns(grid.base);
  grid.judges_release_once = true;
  Matrix matrix = settle(grid, options);
  matrix.title = "Each lock against each fault";
  matrix.summary = summary_of(matrix);
  matrix.notes = {"The world: " + world_in_words(setup, 1) + "."};
  return matrix;
}

Matrix matrix_of(const std::string& scenario, const Overrides& overrides, const GridOptions& options) {
  const Scenario own = load_scenario(scenario, overrides);
  const Overrides stock = with_stock(own.setup);
  Grid grid{with_overrides(load_document(scenario, overrides), stock), "", {}, own_faults(own.setup)};
  grid.base_words = " " + shell_word(scenario) + as_options({overrides.protocol, overrides.settings}) +
                    as_options({.settings = stock.settings});
  grid.rows = remedies_for(grid.base);
  grid.rows.insert(grid.rows.begin(),
                   Variation{{kYourLock, own.setup.protocol.name + ": " + own.setup.protocol.summary}, {}});
  Matrix matrix = settle(grid, options);
  matrix.title = own.title.empty() ? scenario : own.title;
  matrix.summary = summary_of(matrix);
  matrix.notes = {"The world: " + world_in_words(own.setup) + "."};
  if (!stock.settings.empty()) {
    matrix.notes.emplace_back(
        "The work was given a stock to sell from, since some remedies protect the data and not the lock.");
  }
  return matrix;
}

std::vector<Remedy> try_remedies(const Scenario& scenario, const Control& control) {
  Grid grid{with_overrides(Document::parse(write_scenario(scenario), "scenario"), with_stock(scenario.setup)),
            "",
            {},
            {Variation{}}};
  grid.rows = remedies_for(grid.base);
  GridOptions options{{.jobs = control.jobs, .time = kTimePerRemedy, .interrupt = control.interrupt}};
  options.total_time = with_at_least(kLeastTimeForRemedies, control).time;
  const Matrix matrix = settle(grid, options);
  std::vector<Remedy> remedies;
  for (size_t row = 0; row < matrix.rows.size(); ++row) {
    if (auto verdicts = verdicts_of(matrix, row); !verdicts.empty()) {
      remedies.push_back(
          {matrix.rows[row].name, matrix.rows[row].about, std::move(verdicts), matrix.warnings_of(row)});
    }
  }
  return remedies;
}

}  // namespace locklab
