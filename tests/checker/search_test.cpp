#include "checker/search/search.hpp"
#include "checker/replay/replay.hpp"
#include "checker/search/campaign.hpp"
#include "results/json.hpp"
#include "support/support.hpp"

namespace locklab::test {

TEST_CASE("a seed gives the same result for any number of jobs") {
  const Scenario scenario =
      world("redlock", "clients=3 servers.nodes=3 faults.restart.down=19s faults.lost_reply.count=1");
  const auto result_with = [&](uint32_t jobs, uint64_t seed) {
    Result result = search(scenario, {.seed = seed, .runs = 12'000, .control = {.jobs = jobs}});
    result.stats.seconds = 0;
    return to_text(to_json(result));
  };
  CHECK(result_with(1, 5) == result_with(2, 5));
  CHECK(result_with(1, 5) == result_with(7, 5));
  CHECK(result_with(1, 5) != result_with(1, 6));
}

TEST_CASE("pitfall 1 shrinks from 8 clients and 5 faults to a short story with round times") {
  const uint64_t seed = GENERATE(1U, 2U, 3U, 4U);
  const Scenario scenario = world("plain-del",
                                  "clients=8 workload.work=1s..35s faults.pause.max=10s faults.crash.count=1 "
                                  "faults.lost_request.count=1 faults.lost_reply.count=1 faults.partition.max=10s",
                                  "owner-release");
  const Trace trace = *search(scenario, {.seed = seed}).trace;
  CHECK(parse_scenario(trace.scenario).setup.clients.size() == 2);
  CHECK(trace.steps.size() <= 20);
  for (const auto& [label, choice] : trace.schedule) {
    CHECK(label.kind != ChoiceKind::Inject);
    CHECK(choice.value.value_or(0) % 1000 == 0);
  }
}

TEST_CASE("a crowd on many locks shrinks to a pair on one") {
  const Trace trace =
      *search(world("lua-release", "clients=400 workload.keys=100 workload.work=1s..35s", "mutual-exclusion"))
           .trace;
  CHECK(parse_scenario(trace.scenario).setup.clients.size() == 2);
}

TEST_CASE("one flaw does not hide another") {
  const Result result = search(world("plain-del", "workload.work=1s..35s"), {.runs = 5'000});
  CHECK(result.properties == std::map<Property, Verdict>{{Property::MutualExclusion, Verdict::Violated},
                                                         {Property::OwnerRelease, Verdict::Violated},
                                                         {Property::NoDeadlock, Verdict::NotFound},
                                                         {Property::ReleaseFrees, Verdict::NotFound}});
}

TEST_CASE("not found says what was covered") {
  const Result result = search(world("lua-release", "faults.pause.max=9s faults.crash.count=1"), {.runs = 10'000});
  CHECK(result.stats.runs == 10'000);
  CHECK(result.coverage->contended > 1'000);
  CHECK(result.coverage->faults.at(FaultKind::Pause) > 1'000);
  CHECK(result.coverage->faults.at(FaultKind::Crash) > 1'000);
  CHECK_MENTIONS(search(world("lua-release", "faults.pause.max=9s"), {.runs = 10'000}).coverage->nearest_miss,
                 "900 ms left");
}

TEST_CASE("a search in which nobody gets the lock is inconclusive") {
  CHECK(searched(world("lua-release", "network.timeout=1ms", "mutual-exclusion"), 100) == Verdict::Inconclusive);
}

TEST_CASE("any generated run, written out, replays to the same violations") {
  const auto never = [] { return false; };
  size_t broken = 0;
  for (uint32_t seed = 0; seed < 150; ++seed) {
    const RandomWorld random(seed);
    CAPTURE(random.protocol, random.settings);
    const Scenario scenario = world(random.protocol, random.settings);
    SearchWorker worker(scenario.setup, {.events_per_run = 40, .longest_wait = 30s});
    for (const auto& [property, prize] : worker.run_block(rc::Random(seed), 300, never).failing_runs) {
      REQUIRE(replay(scenario, worker.write_out(prize.genome)).properties.at(property) == Verdict::Violated);
      ++broken;
    }
  }
  CHECK(broken > 50);
}

TEST_CASE("the queue gives events in order of time and rank") {
  std::mt19937 random(1);
  EventQueue<uint64_t> queue;
  std::map<EventId, std::pair<Instant, uint64_t>> plain;
  for (int step = 0; step < 3'000; ++step) {
    const auto event = id_at<EventId>(random() % 100);
    plain[event] = {Instant(Duration(random() % 50)), random() % 16};
    queue.set(event, plain[event].first, plain[event].second);
    const auto first = std::ranges::min_element(plain, {}, [](const auto& entry) { return entry.second; });
    REQUIRE(queue.first() == first->first);
    if (random() % 3 != 0) continue;
    queue.remove(first->first);
    plain.erase(first);
  }
}

}  // namespace locklab::test
