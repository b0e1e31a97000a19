#include "studies/lessons.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include "checker/margin/margin.hpp"
#include "checker/replay/replay.hpp"
#include "checker/search/search.hpp"
#include "scenarios/catalogue.hpp"
#include "scenarios/read.hpp"
#include "studies/grid.hpp"

namespace locklab {
namespace {

constexpr int64_t kFramesPerSide = 4;

const std::vector<Bundled>& lesson_files() {
  static const std::vector<Bundled> files{
#include "lessons.inc"
  };
  return files;
}

/// The `protocol`, `set` and `check` of a part of a lesson.
Overrides overrides_in(const Field& part) {
  return {part.find("protocol") ? part.require("protocol").text() : "", texts_in(part.find("set")),
          texts_in(part.find("check"))};
}

std::string code_in(const Field& lines) {
  std::string code;
  for (const std::string& line : texts_in(lines)) code += line + "\n";
  return code;
}

/// Fills in {ttl}, {work} and their like from the scenario that was run, and {safe} and {unsafe} from a margin.
std::string with_figures(const Field& text, const Setup& setup, const std::optional<Margin>& margin = {}) {
  fmt::dynamic_format_arg_store<fmt::format_context> figures;
  for (const auto& [name, value] : setup.params) {
    if (const auto* duration = std::get_if<Duration>(&value)) {
      figures.push_back(fmt::arg(name.c_str(), in_words(*duration)));
    }
  }
  figures.push_back(fmt::arg("work", in_words(setup.workload.work.high)));
  figures.push_back(fmt::arg("pause", in_words(setup.faults[FaultKind::Pause].max)));
  figures.push_back(fmt::arg("jump", in_words(setup.faults[FaultKind::ClockJump].max)));
  figures.push_back(fmt::arg("failover", in_words(setup.faults[FaultKind::Failover].down.low)));
  figures.push_back(fmt::arg("down", in_words(setup.faults[FaultKind::Restart].down.low)));
  figures.push_back(fmt::arg("clients", setup.clients.size()));
  figures.push_back(fmt::arg("nodes", setup.servers.nodes));
  if (setup.resource) figures.push_back(fmt::arg("stock", setup.resource->stock));
  if (margin) {
    figures.push_back(fmt::arg("safe", in_words(margin->safe.value())));
    figures.push_back(fmt::arg("unsafe", in_words(margin->unsafe.value())));
  }
  return fmt::vformat(text.text(), figures);
}

/// The text says what comes out, so a lesson must not be shown if something else does.
Result as_claimed(Result result, Verdict claimed) {
  invariant(result.verdict() == claimed, "a lesson's runs bear out its text");
  return result;
}

/// The run that breaks at the margin, with the parameter at another value. What was at the parameter's limit
/// follows it.
Frame frame_at(const SweepParameter& parameter, const Result& tipping, Duration value) {
  Schedule schedule = tipping.trace->schedule;
  for (auto& [label, choice] : schedule) {
    if (choice.value == tipping.margin->unsafe->count() &&
        (label.kind == ChoiceKind::Work || label.kind == ChoiceKind::Length)) {
      choice.value = value.count();
    }
  }
  Scenario scenario = parameter.at(value);
  scenario.setup.clients = parse_scenario(tipping.trace->scenario).setup.clients;
  Result run = replay(scenario, schedule);
  const bool is_unsafe = value >= *tipping.margin->unsafe;
  if (is_unsafe && run.verdict() != Verdict::Violated) run = verify(scenario, {.probes = false});
  invariant(is_unsafe == (run.verdict() == Verdict::Violated), "a slider tips at its margin");
  return {value, std::move(run)};
}

std::vector<Frame> frames_around(const SweepParameter& parameter, const Result& tipping) {
  const Margin& margin = *tipping.margin;
  const Duration step =
      std::max<Duration>(std::chrono::floor<std::chrono::seconds>(*margin.safe / (2 * kFramesPerSide)), 1s);
  const Duration middle = std::chrono::round<std::chrono::seconds>(*margin.safe);
  std::vector<Frame> frames;
  for (int64_t steps = kFramesPerSide; steps > 0; --steps) {
    frames.push_back(frame_at(parameter, tipping, middle - steps * step));
  }
  for (const Duration value : {*margin.safe, *margin.unsafe}) frames.push_back(frame_at(parameter, tipping, value));
  for (int64_t steps = 1; steps <= kFramesPerSide; ++steps) {
    frames.push_back(frame_at(parameter, tipping, middle + steps * step));
  }
  return frames;
}

void add_margin(Lesson& lesson, const Field& part, const Document& flawed, bool with_slider) {
  const SweepParameter parameter(with_overrides(flawed, overrides_in(part)), part.require("vary").text());
  const Result tipping = find_margin(parameter, std::nullopt, {.probes = false, .shrinks = with_slider});
  lesson.margin = tipping.margin;
  lesson.margin_about =
      with_figures(part.require("text"), parameter.at(tipping.margin->safe.value()).setup, lesson.margin);
  if (with_slider) lesson.frames = frames_around(parameter, tipping);
}

void add_fix(Lesson& lesson, const Field& part, const Document& flawed) {
  const Document mended = with_overrides(flawed, overrides_in(part));
  const Scenario fixed =
      read_scenario(part.find("proof") ? with_overrides(mended, overrides_in(part.require("proof"))) : mended);
  const Trace& trace = *lesson.broken.trace;
  lesson.fix = with_figures(part.require("text"), fixed.setup);
  lesson.fixed_code = code_in(part.require("code"));
  lesson.left_open = with_figures(part.require("leaves_open"), fixed.setup);
  lesson.fixed =
      as_claimed(replay(parse_scenario(trace.scenario, overrides_in(part)), trace.schedule), Verdict::NotFound);
  lesson.proof = as_claimed(verify(fixed, {.probes = false}), Verdict::Safe);
}

std::vector<std::string> names_in(Properties properties) {
  std::vector<std::string> names;
  for (const Property property : properties.list()) names.push_back(name_of(property));
  return names;
}

Lesson prepare(const Bundled& file, bool with_slider) {
  const Document document = Document::parse(file.json, std::string(file.name));
  const Field root(document);
  const std::string scenario_name = root.require("scenario").text();
  const Document flawed = load_document(scenario_name, overrides_in(root));
  const Scenario scenario = read_scenario(flawed);
  Lesson lesson;
  lesson.name = file.name;
  lesson.title = root.require("title").text();
  lesson.story = with_figures(root.require("story"), scenario.setup);
  lesson.code = code_in(root.require("code"));
  lesson.question = with_figures(root.require("question"), scenario.setup);
  lesson.answer = with_figures(root.require("answer"), scenario.setup);
  lesson.broken = as_claimed(search(scenario), Verdict::Violated);
  lesson.live_command = "locklab replay " + scenario_name + as_options(overrides_in(root)) + " --live";
  if (const auto starter = root.find("exercise")) {
    lesson.exercise = fmt::format("locklab new mine --from {}\nlocklab verify mine.json{}", starter->text(),
                                  as_options({.checks = names_in(scenario.setup.check)}));
  }
  add_fix(lesson, root.require("fix"), flawed);
  for (const Field& aside : root.require("asides").items()) {
    const Scenario other = read_scenario(with_overrides(flawed, overrides_in(aside)));
    const Result result = as_claimed(verify(other, {.probes = false, .shrinks = false}),
                                     aside.require("expect").name<Verdict>("verdict"));
    lesson.asides.push_back({with_figures(aside.require("text"), other.setup), result});
  }
  if (const auto margin = root.find("margin")) add_margin(lesson, *margin, flawed, with_slider);
  return lesson;
}

}  // namespace

std::vector<Heading> lesson_list() {
  std::vector<Heading> list;
  for (const Bundled& file : lesson_files()) {
    list.push_back({std::string(file.name), Json::parse(file.json).at("title")});
  }
  return list;
}

std::optional<std::string> exercise_scenario(const std::string& lock) {
  for (const Bundled& file : lesson_files()) {
    if (const Json lesson = Json::parse(file.json); lesson.value("exercise", Json()) == lock)
      return lesson.at("scenario");
  }
  return std::nullopt;
}

Lesson prepare_lesson(const std::string& name, bool with_slider) {
  std::vector<std::string> known;
  for (const Bundled& file : lesson_files()) {
    known.emplace_back(file.name);
    if (file.name == lower_case(name) || name == std::to_string(known.size())) return prepare(file, with_slider);
  }
  throw BadInput(unknown_name("lesson", name, known));
}

}  // namespace locklab
