#include "checker/verify/verify.hpp"
#include "checker/replay/replay.hpp"
#include "checker/search/search.hpp"
#include "protocols/common.hpp"
#include "scenarios/catalogue.hpp"
#include "support/known_verdicts.hpp"
#include "support/support.hpp"

namespace locklab::test {

namespace {

Async<Grant> acquire_by_the_clock(Client& c) {
  const Duration began = co_await c.now();
  const Grant grant = co_await protocols::set_if_absent(c);
  const Duration ended = co_await c.now();
  co_return grant.held&& ended - began < 1s;
}

}  // namespace

TEST_CASE("verify gives the known verdicts, with and without the help of search", "[slow]") {
  const bool searches = GENERATE(true, false);
  for (const KnownVerdict& known : kKnownVerdicts) {
    CAPTURE(known.protocol, known.settings, known.check, searches);
    const Scenario scenario = world(known.protocol, known.settings, known.check);
    const Result result = verify(scenario, {.probes = false, .method = {.searches = searches}});
    REQUIRE(result.verdict() == (known.is_broken ? Verdict::Violated : Verdict::Safe));
    if (known.is_broken) {
      CHECK(replay(parse_scenario(result.trace->scenario), result.trace->schedule).verdict() == Verdict::Violated);
    }
  }
}

TEST_CASE("verify proves what each bundled scenario expects") {
  for (const Bundled& bundled : catalogue()) {
    CAPTURE(bundled.name);
    const Scenario scenario = parse_scenario(bundled.json);
    CHECK(scenario.expects(verify(scenario, {.control = {.jobs = 2}, .probes = false}).properties));
  }
}

TEST_CASE("safe states its bounds, and warns of one more fault") {
  const Result result = verify(world("lua-release", "faults.pause.max=6s", "mutual-exclusion"));
  CHECK(result.bounds == std::vector<std::string>{
                             "lua-release, ttl 30 s",
                             "2 clients; each starts at any time and works for 1 s to 20 s", "1 round of 1 attempt",
                             "1 node; a message takes 1 ms to 50 ms, and a call times out after 3 s",
                             "up to 1 pause of up to 6 s", "no other faults"});
  CHECK_MENTIONS(
      result.warnings.at(0),
      "one more pause of up to 6 s, one restart, one evict and one clock_jump of up to 30 s would each break it");
  CHECK(verify(world("lua-release", "", "owner-release")).warnings.empty());
}

TEST_CASE("what cannot be proved is inconclusive, with its cause") {
  const auto reason = [](const Scenario& scenario, const VerifyOptions& options) {
    const Result result = verify(scenario, options);
    CHECK(result.verdict() == Verdict::Inconclusive);
    return result.reason;
  };
  const Scenario large = world("redlock", "clients=6 servers.nodes=7", "mutual-exclusion");
  const std::atomic<bool> interrupt = true;
  const Protocol clocked{.name = "clocked",
                         .params = {protocols::ttl()},
                         .acquire = acquire_by_the_clock,
                         .release = protocols::delete_if_mine};
  CHECK_MENTIONS(reason(large, {.control = {.jobs = 2, .time = 100ms}}), "raise --time");
  CHECK_MENTIONS(reason(large, {.memory_bytes = 1}), "raise --memory");
  CHECK_MENTIONS(reason(large, {.control = {.interrupt = &interrupt}}), "interrupted");
  CHECK_MENTIONS(reason(world(clocked), {}), "raw clock");
  CHECK_MENTIONS(reason(world("lua-release", "network.timeout=1ms", "mutual-exclusion"), {}),
                 "nobody ever got the lock");
}

TEST_CASE("a lock that polls without limit is proved, and its edge found") {
  const std::string polling = "workload.attempts=unlimited workload.retry=1s faults.pause.max=";
  CHECK(verify(world("lua-release", polling + "9950ms"), {.probes = false}).verdict() == Verdict::Safe);
  CHECK(verify(world("lua-release", polling + "9951ms"), {.method = {.searches = false}}).verdict() ==
        Verdict::Violated);
}

}  // namespace locklab::test
