#include "cli/options.hpp"

#include <sched.h>

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "checker/verify/limits.hpp"
#include "cli/commands.hpp"
#include "cli/examples.hpp"
#include "reports/export.hpp"
#include "results/files.hpp"

namespace locklab {
namespace {

constexpr uint32_t kMostJobs = 1024;

uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<uint32_t>(CPU_COUNT(&cores)) : 1;
}

/// Takes plain decimal digits only: CLI11 would read "010" as 8, and "-1" as a very large number.
uint64_t parse_count(const std::string& text, uint64_t least, uint64_t most) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most) {
    throw BadInput("expected a whole number from " + std::to_string(least) + " to " + std::to_string(most) +
                   ", found \"" + text + "\"");
  }
  return number;
}

/// An option whose text `take` reads. What it throws gets the option's name.
template <class Take>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& type,
                        const std::string& help, Take take) {
  const auto take_or_explain = [name, take](const std::string& text) {
    try {
      take(text);
    } catch (const BadInput& error) {
      throw BadInput(name + ": " + error.what());
    }
  };
  return command.add_option_function<std::string>(name, take_or_explain, help)->type_name(type);
}

void add_settings(CLI::App& command, Options& options) {
  command
      .add_option("--set", options.overrides.settings, "Change one value, as in faults.pause.max=10s; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_overrides(CLI::App& command, Options& options) {
  Overrides& overrides = options.overrides;
  command
      .add_option("--protocol", overrides.protocol,
                  "Use this lock instead: a name from locklab list, or a .lua file")
      ->type_name("LOCK");
  add_settings(command, options);
  command
      .add_option("--check", overrides.checks,
                  fmt::format("Check this instead of the scenario's list; repeatable. One of: {}",
                              fmt::join(names_of(Property{}), ", ")))
      ->type_name("PROPERTY")
      ->allow_extra_args(false)
      ->delimiter(',');
}

void add_out(CLI::App& command, Options& options, const std::string& help,
             const std::vector<std::string>& extensions) {
  const auto take = [&options, extensions](const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      try {
        if (std::ranges::count(extensions, lower_case(std::filesystem::path(file).extension().string())) == 0) {
          throw BadInput(file + ": the extension must be " + listed(extensions, "or"));
        }
        check_writable(file);
      } catch (const BadInput& error) {
        throw BadInput(std::string("--out: ") + error.what());
      }
    }
    options.out = files;
  };
  command.add_option_function<std::vector<std::string>>("--out", take, help + "; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void add_json(CLI::App& command, Options& options) {
  command.add_flag("--json", options.json, "Print the result as one JSON object");
}

void add_output(CLI::App& command, Options& options) {
  add_out(command, options, "Save the trace (.json) or a report (.html, .svg, .md, .xml)",
          {".json", ".html", ".svg", ".md", ".xml"});
  add_json(command, options);
}

void add_expect(CLI::App& command, Options& options) {
  command.add_flag("--expect", options.expect, "Exit 0 if the scenario's \"expect\" comes true, and 1 if not");
}

void add_effort(CLI::App& command, Options& options,
                const std::string& time_help = "Stop after this long, as in 30s") {
  add_parsed(command, "--time", "DURATION", time_help,
             [&](const std::string& text) { options.time = parse_duration(text); });
  add_parsed(command, "--jobs", "N", "Threads (default: all cores)", [&](const std::string& text) {
    options.jobs = static_cast<uint32_t>(parse_count(text, 1, kMostJobs));
  });
}

CLI::App& add_command(CLI::App& app, Options& options, Options::Runs which, const std::string& name,
                      const std::string& help, const std::string& examples) {
  return *app.add_subcommand(name, help)->footer(examples)->callback([&options, which] {
    options.command = which;
  });
}

void add_scenario(CLI::App& command, Options& options) {
  command.add_option("scenario", options.input, "A file or a bundled name; without one, the reference world")
      ->type_name("");
  add_overrides(command, options);
}

void add_search_options(CLI::App& command, Options& options, const std::string& runs_help) {
  add_parsed(command, "--runs", "N", runs_help,
             [&](const std::string& text) { options.runs = parse_count(text, 1, INT64_MAX); });
  add_parsed(command, "--seed", "N", "The same seed gives the same result (default: 1)",
             [&](const std::string& text) { options.seed = parse_count(text, 0, UINT64_MAX); });
}

CLI::Option* add_live(CLI::App& command, Options& options, const std::string& help) {
  CLI::Option* live = command.add_flag("--live", options.is_live, help);
  return command
      .add_option("--server-bin", options.live.server_program,
                  "The server to start (default: redis-server, mariadbd or etcd on the PATH; for ZooKeeper, a jar)")
      ->type_name("PROGRAM")
      ->needs(live);
}

CLI::Option* add_shard(CLI::App& command, Options& options, const std::string& things) {
  return add_parsed(
      command, "--shard", "I/N",
      "Take only part I, from 1, of N parts of the " + things + "; report merges what --out FILE.json saves",
      [&](const std::string& text) {
        const size_t slash = text.find('/');
        if (slash == std::string::npos) throw BadInput("expected I/N, as in 1/4, found \"" + text + "\"");
        const uint64_t count = parse_count(text.substr(slash + 1), 1, kMostShards);
        options.shard = {static_cast<uint32_t>(parse_count(text.substr(0, slash), 1, count)),
                         static_cast<uint32_t>(count)};
      });
}

void add_reference(CLI::App& command, Options& options) {
  command.add_flag("--reference", options.is_reference,
                   "Use no cache and no reduction: far slower, and a check on locklab itself");
}

void add_search(CLI::App& app, Options& options) {
  CLI::App& search = add_command(app, options, run_search, "search",
                                 "Look for a schedule that breaks the lock, and shrink it", kSearchExamples);
  add_scenario(search, options);
  add_search_options(search, options, "Stop after this many schedules (default: a few seconds' worth)");
  add_effort(search, options);
  add_live(search, options, "Play each schedule on real servers, and compare every reply with the model's");
  add_shard(search, options, "runs")->excludes("--live");
  add_reference(search, options);
  add_output(search, options);
  add_expect(search, options);
}

void add_proof_options(CLI::App& command, Options& options) {
  add_effort(command, options);
  add_parsed(command, "--memory", "SIZE", "Stop at this much, as in 2GB (default: 3/4 of what is free)",
             [&](const std::string& text) { options.memory_bytes = parse_bytes(text); });
  command.add_flag("--no-probe", options.skips_probe, "Do not try one more client, round and fault after \"safe\"");
  add_output(command, options);
}

void add_verify(CLI::App& app, Options& options) {
  CLI::App& verify =
      add_command(app, options, run_verify, "verify",
                  "Prove the lock safe for every schedule within the scenario's bounds", kVerifyExamples);
  add_scenario(verify, options);
  add_proof_options(verify, options);
  add_reference(verify, options);
  add_expect(verify, options);
}

void add_margin(CLI::App& app, Options& options) {
  CLI::App& margin = add_command(app, options, run_margin, "margin",
                                 "Find the value of a duration at which the lock turns unsafe", kMarginExamples);
  add_scenario(margin, options);
  margin
      .add_option("--vary", options.vary, "The duration, as in faults.pause.max; of a range, the upper end varies")
      ->type_name("KEY")
      ->required();
  add_parsed(margin, "--range", "LOW..HIGH", "The values to try (default: up to two leases)",
             [&](const std::string& text) { options.range = parse_range(text); });
  add_proof_options(margin, options);
}

void add_replay(CLI::App& app, Options& options) {
  CLI::App& replay = add_command(app, options, run_replay, "replay",
                                 "Run a saved schedule again, on the same lock or another", kReplayExamples);
  replay.add_option("trace", options.input, "A file that --out saved; with --live, a scenario will do")
      ->type_name("")
      ->required();
  add_overrides(replay, options);
  CLI::Option* server_bin = add_live(replay, options, "Play it on real servers that locklab starts");
  add_parsed(replay, "--url", "redis://...", "Play it on a server that you run, with keys under a fresh prefix",
             [&](const std::string& url) {
               if (url.empty()) throw BadInput("it is empty");
               options.live.url = url;
               options.is_live = true;
             })
      ->excludes(server_bin);
  add_search_options(replay, options, "For a scenario: how many schedules to search first (default: 50000)");
  add_output(replay, options);
  add_expect(replay, options);
}

void add_report(CLI::App& app, Options& options) {
  CLI::App& report = add_command(
      app, options, run_report, "report",
      "Draw traces, with --protocol or --set beside the same schedule after that change; or merge shards",
      kReportExamples);
  report.add_option("traces", options.traces, "Files that --out saved")->type_name("")->required();
  add_overrides(report, options);
  add_output(report, options);
  report.add_flag("--expect", options.expect,
                  "Of a search's shards: exit 0 if the scenario's \"expect\" comes true, and 1 if not");
}

void add_matrix(CLI::App& app, Options& options) {
  CLI::App& matrix = add_command(app, options, run_matrix, "matrix",
                                 "Each lock against each fault; or your lock and the usual remedies against yours",
                                 kMatrixExamples);
  add_scenario(matrix, options);
  matrix
      .add_flag("--libraries", options.has_libraries,
                "The models of client libraries, in place of the built-in locks")
      ->excludes("scenario")
      ->excludes("--protocol");
  add_effort(matrix, options, "The time for each cell's proof, and for its margin (default: 2s)");
  add_out(matrix, options, "Save it as .html, .md, .xml or .json", {".html", ".md", ".xml", ".json"});
  add_shard(matrix, options, "cells");
  add_json(matrix, options);
}

void add_load_options(CLI::App& command, Options& options) {
  add_search_options(command, options, "How many runs to add up (default: enough for 10,000 rounds)");
  add_effort(command, options, "The most time for each measurement (default: 1min)");
  add_out(command, options, "Save it as .html with plots, or as .csv, .json or .md",
          {".html", ".csv", ".json", ".md"});
  add_json(command, options);
}

void add_load(CLI::App& app, Options& options) {
  CLI::App& load =
      add_command(app, options, run_load, "load",
                  "What the lock costs with many clients: waiting, failures, throughput, recovery", kLoadExamples);
  add_scenario(load, options);
  load.add_option("--vary", options.vary, "Measure at each value of a setting; with no values, around its own")
      ->type_name("KEY[=A,B,...]");
  add_live(load, options, "Measure in real time, with concurrent connections to a real server");
  add_load_options(load, options);

  CLI::App& which = add_command(app, options, run_which, "which",
                                "Which lock? What each survives, and what it costs", kWhichExamples);
  which.add_option("scenario", options.input, "The load to measure under (default: flash-sale)")->type_name("");
  add_settings(which, options);
  which.add_flag("--live", options.is_live, "Measure the costs on real servers, which takes some minutes");
  add_load_options(which, options);
}

void add_learn(CLI::App& app, Options& options) {
  CLI::App& learn = add_command(app, options, run_learn, "learn",
                                "Lessons on how locks break, from the three fatal pitfalls on", kLearnExamples);
  learn.add_option("lesson", options.input, "A name or a number; without one, the list")->type_name("");
  learn.add_option("--out", options.site, "Save the lessons as a small web site")->type_name("FOLDER");
}

void add_new(CLI::App& app, Options& options) {
  CLI::App& starter = add_command(app, options, run_new, "new",
                                  "Write a lock in Lua and its scenario, to make your own", kNewExamples);
  starter.add_option("name", options.input, "It writes NAME.lua and NAME.json")->type_name("")->required();
  starter.add_option("--from", options.from, "Start from this bundled Lua lock (see: locklab list)")
      ->type_name("LOCK");
}

void refuse_unknown_command(CLI::App& app, const std::string& word) {
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  if (!word.starts_with('-') && std::ranges::count(known, word) == 0) {
    throw BadInput(unknown_name("command", word, known));
  }
}

}  // namespace

std::string without_urls(const std::string& text, int argc, const char* const* argv) {
  std::string hidden = text;
  for (int position = 1; position < argc; ++position) {
    const std::string_view word = argv[position];
    const std::string_view value = word.starts_with("--") ? word.substr(word.find('=') + 1) : word;
    const bool is_url = word.starts_with("--url=") || argv[position - 1] == std::string_view("--url") ||
                        lower_case(value).starts_with("redis://") || lower_case(value).starts_with("rediss://");
    if (is_url && value.find_first_of(":@/") != std::string_view::npos) boost::replace_all(hidden, value, "URL");
  }
  return hidden;
}

std::variant<Options, Exit> parse_options(int argc, const char* const* argv) {
  Options options;
  options.jobs = usable_cores();
  const std::vector<std::string> words(argv, argv + argc);
  for (const std::string& word : words) {
    options.as_typed += (options.as_typed.empty() ? "" : " ") + shell_word(without_urls(word, argc, argv));
  }

  CLI::App app("Is my distributed lock safe? locklab simulates it, breaks it, and shows how.", "locklab");
  app.set_version_flag("--version", "locklab " LOCKLAB_VERSION);
  app.require_subcommand(1)->footer(kExamples);
  add_command(app, options, run_list, "list", "The built-in locks and the bundled scenarios", "")
      .add_flag("--json", options.json, "Print one JSON object");
  add_search(app, options);
  add_verify(app, options);
  add_margin(app, options);
  add_matrix(app, options);
  add_replay(app, options);
  add_report(app, options);
  add_load(app, options);
  add_learn(app, options);
  add_new(app, options);
  add_command(app, options, run_schema, "schema", "Print the JSON Schema of scenario files, for editors", "");
  add_command(app, options, run_tour, "demo", "Break each flawed lock, and try its fix", "");
  if (words.size() < 2) {
    std::cerr << app.help();
    return Exit::BadInput;
  }
  refuse_unknown_command(app, words[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::Passed;
  } catch (const CLI::ParseError& error) {
    throw BadInput(std::string(error.what()) + "; see --help");
  }
  return options;
}

}  // namespace locklab
