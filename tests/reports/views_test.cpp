#include "checker/replay/replay.hpp"
#include "checker/search/search.hpp"
#include "reports/export.hpp"
#include "reports/reading.hpp"
#include "reports/xml.hpp"
#include "support/support.hpp"

namespace locklab::test {

TEST_CASE("a bystander's steps are outside the causal past") {
  const Scenario scenario = world(
      "lua-release", R"(clients=[{"start":"0s","work":"40s"},{"start":"1s"},{"start":"31s"}])", "mutual-exclusion");
  const Trace trace = *replay(scenario, {}).trace;
  const std::vector<bool> is_past = causal_past(trace);
  std::vector<std::string> outside;
  for (const StepId step : ids(trace.steps)) {
    if (!is_past[index(step)]) outside.push_back(trace.steps[step].text);
  }
  // B's request is in the past, since the server ran it before C's.
  CHECK(outside == std::vector<std::string>{"B gets nil, gives up", "C finishes its work"});
}

TEST_CASE("any run can be drawn in every form, and its messages lead back in time") {
  for (uint32_t seed = 0; seed < seeds(30); ++seed) {
    const RandomWorld random(seed);
    const Scenario scenario = world(random.protocol, random.settings);
    CAPTURE(random.protocol, random.settings);
    std::vector<Schedule> schedules;
    search(scenario,
           {.seed = seed, .runs = 2, .on_run = [&](const Schedule& schedule) { schedules.push_back(schedule); }});
    for (const Schedule& schedule : schedules) {
      const Result result = replay(scenario, schedule);
      for (const StepId id : ids(result.trace->steps)) {
        const Step& step = result.trace->steps[id];
        REQUIRE(std::ranges::all_of(step.messages, [&](StepId sent) { return sent < id; }));
        REQUIRE((step.kind != StepKind::Execute || step.messages.size() == 1));
      }
      for (const Format format : {Format::Data, Format::Html, Format::Svg, Format::Markdown, Format::JUnit})
        REQUIRE_FALSE(exported({result}, format)->empty());
    }
  }
}

TEST_CASE("Markdown has a Mermaid diagram, and JUnit a case for each property") {
  const Result result = search(load_scenario("late-del-story-fixed"), {.runs = 10});
  const std::string markdown = *exported({result}, Format::Markdown);
  CHECK_MENTIONS(markdown, "```mermaid\nsequenceDiagram\n  participant p0 as A\n");
  CHECK_MENTIONS(markdown, "  p0->>p4: 0.001 s, SET NX PX\n  p4-->>p0: OK");
  const std::string junit = *exported({result}, Format::JUnit);
  CHECK_MENTIONS(junit, R"(tests="2" failures="1" errors="0")");
  pugi::xml_document parsed;
  REQUIRE(parsed.load_string(junit.c_str()));
  CHECK_MENTIONS(parsed.select_node("//testcase[@name='mutual-exclusion']/failure[@type='violated']/@message")
                     .attribute()
                     .value(),
                 "A and B both held the lock for 4 s");
  CHECK(parsed.select_nodes("//testcase[@name='owner-release'][not(*)]").size() == 1);
}

}  // namespace locklab::test
