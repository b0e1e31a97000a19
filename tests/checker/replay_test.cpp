#include "checker/replay/replay.hpp"
#include "checker/search/search.hpp"
#include "reports/export.hpp"
#include "results/json.hpp"
#include "scenarios/catalogue.hpp"
#include "support/program.hpp"

namespace locklab::test {

namespace {

Result replay_saved(const Trace& trace, const Overrides& overrides = {}) {
  const Scratch scratch;
  const SavedRun saved = load_trace(scratch.write("trace.json", to_text(to_json(trace))), overrides);
  return replay(saved.scenario, saved.schedule, saved.shown);
}

}  // namespace

TEST_CASE("a saved trace replays exactly") {
  for (const Bundled& bundled : catalogue()) {
    if (bundled.name.ends_with("-fixed")) continue;
    const Trace trace = *search(parse_scenario(bundled.json)).trace;
    CHECK(to_json(*replay_saved(trace).trace) == to_json(trace));
  }
}

TEST_CASE("traces of every released format still tell their story") {
  size_t traces = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(LOCKLAB_SOURCE "/tests/fixtures")) {
    if (!file.is_regular_file()) continue;
    CAPTURE(file.path());
    const SavedRun saved = load_trace(file.path());
    const Json told = Document::read(file.path()).root().at("violations").at(0);
    const Result result = replay(saved.scenario, saved.schedule, saved.shown);
    REQUIRE(result.shown() != nullptr);
    CHECK(name_of(result.shown()->property) == told.at("property"));
    CHECK(result.shown()->at.time_since_epoch().count() == told.at("at"));
    CHECK(result.notes.empty());
    ++traces;
  }
  CHECK(traces >= 4);
}

TEST_CASE("a trace of format 1 that was a false alarm says so, and keeps its format") {
  const auto replayed = [](const std::string& name) {
    return shell("locklab replay " LOCKLAB_SOURCE "/tests/false-alarms/" + name +
                 " --out again.json; head -2 again.json")
        .out;
  };
  CHECK_MENTIONS(replayed("lapsed-timestamp.json"), "which was a false alarm");
  const std::string lost_event = replayed("lost-watch-event.json");
  CHECK_MENTIONS(lost_event, "VIOLATED no-deadlock");
  CHECK_MENTIONS(lost_event, "may have been a");
  CHECK_MENTIONS(lost_event, R"("format": 1)");
}

TEST_CASE("a trace that would be too large to open is saved without its steps") {
  Result result = search(load_scenario("gc-pause"));
  result.trace->steps.resize(70, {.text = std::string(1'000'000, 'x')});
  const Scratch scratch;
  const SavedRun saved = load_trace(scratch.write("t.json", exported({result}, Format::Data).value()));
  CHECK(replay(saved.scenario, saved.schedule).verdict() == Verdict::Violated);
}

TEST_CASE("another lock meets the same faults and timing") {
  const Trace trace = *search(load_scenario("gc-pause")).trace;
  CHECK(replay_saved(trace, {.protocol = "redlock"}).verdict() == Verdict::Violated);
  CHECK(replay_saved(trace, {.settings = {"params.ttl=90s"}}).verdict() == Verdict::NotFound);
  CHECK(replay_saved(*search(load_scenario("late-del")).trace, {.protocol = "lua-release"}).verdict() ==
        Verdict::NotFound);
}

TEST_CASE("a pass names only what was checked") {
  CHECK(replay_saved(*search(load_scenario("late-del")).trace, {.protocol = "lua-release"}).summary ==
        "This schedule does not break owner-release");
}

TEST_CASE("a fault that finds no place is named, and makes a pass inconclusive") {
  const ChoiceId at_renewal{.kind = ChoiceKind::Inject,
                            .fault = FaultKind::Pause,
                            .phase = Phase::Task,
                            .client = ClientId{},
                            .round = 1,
                            .number = 1};
  const Result result = replay(world("lua-release", "faults.pause.max=30s"), {{at_renewal, {}}});
  CHECK(result.verdict() == Verdict::Inconclusive);
  CHECK_MENTIONS(result.reason, "the pause at point");
}

TEST_CASE("a damaged trace is refused with its place") {
  const Scratch scratch;
  const Json whole = to_json(*search(load_scenario("gc-pause")).trace);
  const auto refused = [&](const std::string& text) {
    return refusal([&] { load_trace(scratch.write("t.json", text)); });
  };
  const auto with = [&](const char* pointer, const Json& value) {
    Json changed = whole;
    changed[Json::json_pointer(pointer)] = value;
    return refused(to_text(changed));
  };
  CHECK_MENTIONS(refused(to_text(whole).substr(0, 900)), "cut off");
  CHECK_MENTIONS(refused("{}"), "not a trace");
  CHECK_MENTIONS(with("/format", 3), "t.json:2: format: this locklab reads format 2");
  CHECK_MENTIONS(with("/schedule/0/client", "Z"), "schedule.0.client: unknown client");
  CHECK_MENTIONS(with("/scenario/workload/work", 5), "scenario.workload.work: 5 has no unit");
}

}  // namespace locklab::test
