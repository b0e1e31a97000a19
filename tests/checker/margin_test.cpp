#include "checker/margin/margin.hpp"
#include <fmt/format.h>
#include "results/document.hpp"
#include "support/support.hpp"

namespace locklab::test {

namespace {

Result margin_of(const std::string& protocol, const std::string& settings, const std::string& check,
                 const std::string& key, Range range = {0s, 60s}) {
  return find_margin(SweepParameter(load_document("", overrides_of(protocol, settings, check)), key), range,
                     {.probes = false});
}

std::pair<int64_t, int64_t> sides(const Result& result) {
  return {result.margin->safe.value_or(-1ms).count(), result.margin->unsafe.value_or(-1ms).count()};
}

}  // namespace

TEST_CASE("margins are exact to the millisecond", "[slow]") {
  const auto [protocol, settings, check, key, safe,
              unsafe] = GENERATE(table<std::string, std::string, std::string, std::string, int64_t, int64_t>({
      {"lua-release", "", "mutual-exclusion", "faults.pause.max", 9950, 9951},
      {"lua-release", "faults.pause.count=2", "mutual-exclusion", "faults.pause.max", 4975, 4976},
      {"plain-del", "", "owner-release", "faults.pause.max", 9899, 9900},
      {"get-then-del", "", "owner-release", "faults.pause.max", 9799, 9800},
      {"watchdog", "workload.work=1s..90s", "mutual-exclusion", "faults.pause.max", 19899, 19900},
      {"watchdog", "workload.work=1s..90s faults.pause.count=2", "mutual-exclusion", "faults.pause.max", 9949,
       9950},
      {"redlock", "servers.nodes=3", "mutual-exclusion", "faults.pause.max", 9901, 9902},
      {"redlock", "", "mutual-exclusion", "faults.pause.max", 9901, 9902},
      {"lua-release", "", "owner-release", "faults.pause.max", 60000, -1},
      {"lua-release", "", "mutual-exclusion", "workload.work", 29950, 29951},
      {"lua-release", "faults.pause.max=15s", "mutual-exclusion", "params.ttl", 35050, 35049},
      {"lua-release", "faults.clock_jump.clocks=servers", "mutual-exclusion", "faults.clock_jump.max", 9950, 9951},
      {"lua-release", "faults.pause.max=8s", "mutual-exclusion", "network.latency", 2000, 2001},
      {"watchdog", "workload.work=1s..90s faults.pause.max=5s", "mutual-exclusion", "params.renew_every", 24899,
       24900},
      {"lua-release", "faults.restart.down=1s", "mutual-exclusion", "faults.restart.down", 20050, 20049},
      {"lua-release", "", "mutual-exclusion", "faults.restart.down", -1, 0},
  }));
  CAPTURE(protocol, settings, key);
  CHECK(sides(margin_of(protocol, settings, check, key, {key == "params.renew_every" ? 1s : 0s, 60s})) ==
        std::pair(safe, unsafe));
}

TEST_CASE("margins follow their formulas for any lease, latency and work", "[slow]") {
  std::mt19937 random(7);
  const auto from = [&](int64_t low, int64_t high) { return std::uniform_int_distribution(low, high)(random); };
  for (int trial = 0; trial < 6; ++trial) {
    const int64_t ttl = from(9'000, 40'000);
    const int64_t work = from(1'000, 5'000);
    const int64_t fastest = from(0, 40);
    const int64_t slowest = fastest + from(0, 400);
    const std::string settings = fmt::format("params.ttl={}ms network.latency={}ms..{}ms workload.work=1s..{}ms ",
                                             ttl, fastest, slowest, work);
    CAPTURE(settings);
    const auto unsafe = [&](const char* protocol, const char* check, const char* more = "") {
      return sides(margin_of(protocol, settings + more, check, "faults.pause.max")).second;
    };
    CHECK(unsafe("lua-release", "mutual-exclusion") == ttl + fastest - slowest - work);
    CHECK(unsafe("plain-del", "owner-release") == ttl - 2 * slowest - work);
    CHECK(unsafe("get-then-del", "owner-release") == ttl - 4 * slowest - work);
    CHECK(unsafe("redlock", "mutual-exclusion", "servers.nodes=3") == ttl + 2 * fastest - 2 * slowest - work);
    CHECK(unsafe("watchdog", "mutual-exclusion", "workload.work=1s..60s") == ttl - 2 * slowest - ttl / 3);
  }
}

TEST_CASE("a margin has the trace of its unsafe side") {
  const Result result = margin_of("lua-release", "", "mutual-exclusion", "faults.pause.max");
  CHECK(result.summary == "faults.pause.max is safe up to 9.95 s, and unsafe from 9.951 s");
  CHECK(parse_scenario(result.trace->scenario).setup.faults[FaultKind::Pause].max == 9951ms);
  CHECK(result.shown()->property == Property::MutualExclusion);
}

TEST_CASE("a margin says when safety changes twice") {
  const Result result =
      margin_of("lua-release", R"(clients=[{"start":"0s","work":"45s"},{"start":"1s"}] network.latency=1ms)",
                "mutual-exclusion", "clients.1.start", {1s, 60s});
  CHECK(sides(result) == std::pair<int64_t, int64_t>(29'999, 30'000));
  CHECK_MENTIONS(result.warnings.at(0), "safety changes again: it is safe from 45.001 s");
  CHECK_MENTIONS(result.notes.at(0), "more than once");
}

TEST_CASE("only a duration can vary") {
  CHECK(SweepParameter(load_document("gc-pause"), "faults.pause.min").usual_range() == Range(0s, 30s));
  CHECK_MENTIONS(refusal([] { SweepParameter(load_document(""), "clients"); }), "--vary clients");
  CHECK_MENTIONS(refusal([] { SweepParameter(load_document(""), "title"); }), "not a duration");
  CHECK_MENTIONS(refusal([] { SweepParameter(load_document(""), "faults.pause.mx"); }), R"(the nearest is "max")");
}

}  // namespace locklab::test
