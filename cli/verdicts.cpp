#include <iostream>

#include <nlohmann/json.hpp>
#include "checker/margin/margin.hpp"
#include "checker/replay/replay.hpp"
#include "cli/commands.hpp"
#include "reports/export.hpp"
#include "reports/terminal.hpp"
#include "results/files.hpp"
#include "results/json.hpp"
#include "studies/matrix.hpp"
#include "studies/shards.hpp"

namespace locklab {
namespace {

Exit exit_for(const Result& result, const Scenario& scenario, const Options& options) {
  if (result.verdict() == Verdict::Inconclusive) return Exit::Inconclusive;
  const bool has_passed =
      options.expect ? scenario.expects(result.properties) : result.verdict() != Verdict::Violated;
  return has_passed ? Exit::Passed : Exit::Violated;
}

/// A page for people also says what would fix the lock.
void add_remedies(Result& result, const Scenario& scenario, const Options& options, Console& console) {
  const auto is_for_people = [](const std::string& file) {
    return format_of(file) == Format::Html || format_of(file) == Format::Markdown;
  };
  if (result.shown() != nullptr && std::ranges::any_of(options.out, is_for_people)) {
    result.remedies = try_remedies(scenario, console.control(options));
  }
}

/// The files are written first, so that a closed pipe cannot cost them.
void present(std::vector<Result> results, const Options& options, Console& console) {
  console.clear_progress();
  results.front().repeat = options.as_typed;
  std::vector<std::string> notes;
  for (const std::string& file : options.out) {
    const std::optional<std::string> content = exported(results, format_of(file));
    if (content && format_of(file) == Format::Data && content->size() > kLargestFileMb << 20U) {
      notes.push_back("the trace is too large to be opened again, so " + file + " was not written");
      continue;
    }
    if (content) write_file(file, *content);
    notes.push_back(content ? "saved " + file : "there is no trace, so " + file + " was not written");
  }
  results.back().notes.insert(results.back().notes.end(), notes.begin(), notes.end());
  if (options.json) {
    std::cout << to_text(to_json(results.front()));
    return;
  }
  std::swap(results.front().repeat, results.back().repeat);
  for (const Result& result : results) {
    std::cout << (&result == results.data() ? "" : "\n") << terminal_report(result, console.style());
  }
}

Exit conclude(Result result, const Scenario& scenario, const Options& options, Console& console) {
  const bool is_unfinished = options.expect && console.control(options).is_interrupted();
  const Exit exit = is_unfinished ? Exit::Inconclusive : exit_for(result, scenario, options);
  if (is_unfinished) result.notes.emplace_back("it was interrupted, so --expect has no answer");
  if (options.expect && exit != Exit::Inconclusive) {
    result.notes.emplace_back(exit == Exit::Passed ? "this is what the scenario expects"
                                                   : "this is NOT what the scenario expects");
  }
  add_remedies(result, scenario, options, console);
  present({std::move(result)}, options, console);
  return exit;
}

/// Refuses what is wrong with the request before any work is done.
Scenario scenario_for(const Options& options) {
  refuse_to_replace_input(options);
  Scenario scenario = load_scenario(options.input, options.overrides);
  if (options.is_reference) scenario.setup.caches = Caches::none();
  if (options.expect) scenario.expects(blank_result(scenario, Verdict::Safe).properties);
  return scenario;
}

SearchOptions search_options(const Options& options, Console& console) {
  return {.seed = options.seed, .runs = options.runs, .control = console.control(options), .shard = options.shard};
}

Exit merge(const Shards& shards, const Options& options, Console& console) {
  const Overrides& changes = options.overrides;
  if (!changes.protocol.empty() || !changes.settings.empty() || !changes.checks.empty())
    throw BadInput("shards are merged as they are, with no --protocol, --set or --check");
  if (shards.is_matrix() && options.expect) throw BadInput("--expect: a matrix expects nothing");
  const Exit answered = shards.missing().empty() ? Exit::Passed : Exit::Inconclusive;
  if (shards.is_matrix()) {
    present_matrix(shards.matrix(), options, console);
    return answered;
  }
  const Exit exit = conclude(shards.search_result(), shards.scenario(), options, console);
  return options.expect || exit == Exit::Inconclusive ? exit : answered;
}

void note_old_false_alarm(Result& result, const SavedRun& run, const Overrides& changes) {
  const bool is_as_saved = changes.protocol.empty() && changes.settings.empty();
  if (run.scenario.setup.is_format_1 && is_as_saved && run.shown && result.properties.contains(*run.shown) &&
      result.reason.empty()) {
    note_if_no_longer_broken(result, run.scenario, run.schedule, *run.shown);
  }
}

VerifyOptions proof_options(const Options& options, Console& console) {
  return {
      .control = console.control(options), .memory_bytes = options.memory_bytes, .probes = !options.skips_probe};
}

}  // namespace

void refuse_to_replace_input(const Options& options) {
  std::vector<std::string> inputs = options.traces;
  inputs.insert(inputs.end(), {options.input, options.input + ".json"});
  for (const std::string& input : inputs) {
    for (const std::string& file : options.out) {
      std::error_code missing;
      if (std::filesystem::equivalent(input, file, missing)) {
        throw BadInput("--out: this would replace " + input + ", which is being read");
      }
    }
  }
}

Exit run_search(const Options& options, Console& console) {
  const Scenario scenario = scenario_for(options);
  const SearchOptions how = search_options(options, console);
  return conclude(options.is_live ? search_live(scenario, options.live, how) : search(scenario, how), scenario,
                  options, console);
}

Exit run_verify(const Options& options, Console& console) {
  const Scenario scenario = scenario_for(options);
  return conclude(verify(scenario, proof_options(options, console)), scenario, options, console);
}

Exit run_margin(const Options& options, Console& console) {
  refuse_to_replace_input(options);
  const SweepParameter parameter(load_document(options.input, options.overrides), options.vary);
  Result result = find_margin(parameter, options.range, proof_options(options, console));
  const Exit exit = result.verdict() == Verdict::Inconclusive ? Exit::Inconclusive : Exit::Passed;
  if (result.margin->unsafe) add_remedies(result, parameter.at(*result.margin->unsafe), options, console);
  present({std::move(result)}, options, console);
  return exit;
}

Exit run_replay(const Options& options, Console& console) {
  if (options.is_live && !is_trace(options.input)) {
    const Scenario scenario = scenario_for(options);
    return conclude(replay_live(scenario, options.live, search_options(options, console)), scenario, options,
                    console);
  }
  refuse_to_replace_input(options);
  const SavedRun saved = load_trace(options.input, options.overrides);
  Result result = options.is_live ? replay_live(saved, options.live, console.control(options))
                                  : replay(saved.scenario, saved.schedule, saved.shown);
  note_old_false_alarm(result, saved, options.overrides);
  return conclude(std::move(result), saved.scenario, options, console);
}

Exit run_report(const Options& options, Console& console) {
  refuse_to_replace_input(options);
  std::vector<Document> files;
  for (const std::string& file : options.traces) files.push_back(Document::read(file));
  if (std::ranges::any_of(files, Shards::is_shard)) return merge(Shards(std::move(files)), options, console);
  if (options.expect) throw BadInput("--expect: this is for shards; for a trace, use replay --expect");

  const Overrides& changes = options.overrides;
  std::vector<SavedRun> runs;
  for (const Document& file : files) {
    runs.push_back(read_trace(file, {.checks = changes.checks}));
    if (!changes.protocol.empty() || !changes.settings.empty()) runs.push_back(read_trace(file, changes));
  }
  std::vector<Result> results;
  results.reserve(runs.size());
  for (const SavedRun& run : runs) results.push_back(replay(run.scenario, run.schedule, run.shown));
  note_old_false_alarm(results.front(), runs.front(), {});
  if (results.size() == 1) add_remedies(results.front(), runs.front().scenario, options, console);
  present(std::move(results), options, console);
  return Exit::Passed;
}

}  // namespace locklab
