#include "checker/search/search.hpp"
#include "scenarios/catalogue.hpp"
#include "support/known_verdicts.hpp"
#include "support/support.hpp"

namespace locklab::test {

TEST_CASE("search gives the known verdicts, at the edges of ranges too", "[slow]") {
  for (const KnownVerdict& known : kKnownVerdicts) {
    CAPTURE(known.protocol, known.settings, known.check);
    CHECK(searched(world(known.protocol, known.settings, known.check), known.is_broken ? 100'000 : 5'000) ==
          (known.is_broken ? Verdict::Violated : Verdict::NotFound));
  }
}

TEST_CASE("search finds what each bundled scenario expects") {
  for (const Bundled& bundled : catalogue()) {
    CAPTURE(bundled.name);
    const Scenario scenario = parse_scenario(bundled.json);
    CHECK(scenario.expects(search(scenario, {.runs = 10'000}).properties));
  }
}

TEST_CASE("redlock gives back a lock that came too late") {
  CHECK_MENTIONS(story(world("redlock", "clients=1 params.ttl=1s network.latency=495ms")),
                 "finds its time is up\n990 A sends EVAL <compare-and-delete>");
}

TEST_CASE("the re-entrant lock counts up and down") {
  CHECK_MENTIONS(story(world("reentrant", "clients=1 workload.depth=2")), "4 A sends EVAL <count-down>");
}

}  // namespace locklab::test
