#include "studies/load/load.hpp"
#include <nlohmann/json.hpp>
#include "results/json.hpp"
#include "studies/load/load_run.hpp"
#include "studies/load/metrics.hpp"
#include "support/program.hpp"

namespace locklab::test {
namespace {

Load load_of(const std::string& scenario, const std::string& protocol, const std::string& settings = "",
             const std::string& vary = "", const LoadOptions& options = {.runs = 1}) {
  return measure_load(load_document(scenario, overrides_of(protocol, settings, "")), vary, options);
}

bool is_near(double found, double wanted, double share) { return std::abs(found - wanted) <= share * wanted; }

}  // namespace

TEST_CASE("waits for a row lock are those of an M/G/1 queue", "[slow]") {
  const double use = GENERATE(0.3, 0.6);
  // Starts that are spread evenly are a Poisson process. The work takes 100 ms to 300 ms.
  const double mean = 200;
  const double mean_square = mean * mean + (201.0 * 201.0 - 1) / 12;
  const std::string start = std::to_string(std::lround(20'000 * mean / use));
  const Cost cost =
      load_of("", "sql-for-update",
              "clients=20000 network.latency=0ms workload.work=100ms..300ms workload.start=0s.." + start + "ms")
          .costs[0];
  CAPTURE(cost.waiting.mean_ms);
  CHECK(
      is_near(cost.waiting.mean_ms, use / mean * mean_square / (2 * (1 - use)), 0.06));  // Pollaczek and Khinchine
  CHECK(is_near(cost.holding.mean_ms, mean, 0.01));
  CHECK(is_near(cost.sections_per_second, 1000 * use / mean, 0.01));
  CHECK(cost.in_turn == 1);
  CHECK(cost.commands_per_section == 3);
}

TEST_CASE("one attempt fails as often as Erlang's loss formula says") {
  const Cost cost = load_of("", "lua-release",
                            "clients=20000 network.latency=0ms workload.work=100ms..300ms workload.start=0s..4000s")
                        .costs[0];
  CHECK(is_near(cost.failure_rate(), 0.5, 0.02));
  CHECK(cost.sections + cost.failures == 20'000);
}

TEST_CASE("a world that runs directly does what one that remembers does") {
  const std::string protocol =
      GENERATE("watchdog", "redlock", "reentrant", "sql-table", "sql-for-update", "zookeeper", "etcd", "redisson");
  const Setup setup =
      world(protocol,
            "clients=30 workload.rounds=12 workload.keys=3 workload.start=0s..1s workload.work=10ms..200ms "
            "workload.attempts=30 "
            "faults.lost_reply.count=5 faults.crash.count=1 faults.pause.max=2s faults.restart.down=10ms")
          .setup;
  RealServers none;
  LoadRun direct(setup, 7, none);
  std::array<LoadMetrics, 2> metrics;
  metrics[0].follow(direct.world);
  const uint64_t events = direct.play([] { return true; });

  UniformScheduler scheduler(setup, 7);
  WorldSymbols symbols;
  World plain(setup, symbols, scheduler);
  metrics[1].follow(plain);
  CAPTURE(protocol);
  CHECK(play(plain, scheduler, [](EventId) {}) == events);
  CHECK(to_json(Load{.costs = {metrics[0].cost()}}) == to_json(Load{.costs = {metrics[1].cost()}}));
}

TEST_CASE("a long run's memory does not grow with its rounds") {
  const Setup setup =
      world("zookeeper", "clients=5 workload.rounds=2000 workload.work=1ms workload.start=0s").setup;
  RealServers none;
  LoadRun load_run(setup, 1, none);
  LoadMetrics metrics;
  metrics.follow(load_run.world);
  load_run.play([] { return true; });
  CHECK(metrics.cost().sections == 10'000);
  CHECK(load_run.symbols.commands.size() + load_run.symbols.values.size() + load_run.symbols.keys.size() < 10'000);
}

TEST_CASE("a load shows the herd, what more locks buy, and what a lease costs after a crash", "[slow]") {
  const Load herd = load_of("flash-sale", "", "", "protocol=zookeeper,zookeeper-herd");
  CHECK(herd.costs[0].wake_ups_per_section <= 1);
  CHECK(herd.costs[1].wake_ups_per_section > 5);

  const Load keys = load_of("flash-sale", "", "", "workload.keys");
  CHECK(keys.costs.back().name == "16");
  CHECK(keys.costs.back().waiting.mean_ms < keys.costs.front().waiting.mean_ms / 10);

  for (const Cost& cost : load_of("flash-sale", "", "", "params.ttl=1s,4s").costs) {
    CHECK(is_near(cost.recovery.mean_ms, static_cast<double>(parse_duration(cost.name).count()), 0.03));
  }
  CHECK(load_of("", "laravel").costs[0].never_recovered > 0);
  CHECK_MENTIONS(listed(load_of("flash-sale", "sql-upsert").notes), "began while another client held the lock");
}

TEST_CASE("real servers carry a load, and free a dead holder's lock when the model says") {
  const auto [protocol, recovery] = GENERATE(table<std::string, Range>({{"redisson", {1'900ms, 2s}},
                                                                        {"sql-for-update", {0s, 0s}},
                                                                        {"zookeeper", {1'900ms, 3s}},
                                                                        {"etcd", {1'900ms, 2'500ms}}}));
  const std::string lease = protocol == "sql-for-update" ? "" : " params.ttl=2s";
  const Load load = load_of(
      "flash-sale", protocol,
      "clients=6 servers.replicas=0 workload.rounds=3 workload.start=0s workload.rest=0s recover_within=30s" +
          lease,
      "", {.is_live = true});
  CAPTURE(protocol);
  const Cost& cost = load.costs[0];
  CHECK(cost.sections == 18);
  CHECK(cost.overlaps == 0);
  REQUIRE(cost.recovery.count == 1);
  // A busy machine can only make it later, but for the time that the holder took to acquire.
  CHECK(cost.recovery.percentiles[0] >= recovery.low / 2);
  CHECK(cost.recovery.percentiles[0] <= recovery.high + 5s);
}

TEST_CASE("the page on which lock to choose has each one's verdicts and costs", "[slow]") {
  const Json page = Json::parse(shell("locklab which --runs 1 --set clients=10 --json").out);
  const auto verdict = [&](const char* row, const char* column) {
    return *std::ranges::find_if(page["cells"],
                                 [&](const Json& cell) { return cell["row"] == row && cell["column"] == column; });
  };
  CHECK(verdict("Redis lease", "pause")["verdict"] == "violated");
  CHECK(verdict("conditional update", "pause")["verdict"] == "safe");
  CHECK(page["costs"].back()["commands_per_section"] == 0);
  CHECK(page["costs"].front()["commands_per_section"] >= 2);
}

TEST_CASE("a load is saved as a table, and its text stays text") {
  const Scratch folder;
  const Outcome outcome =
      shell(folder, "locklab load --runs 5 --vary 'title==1+1,<b>' --out a.csv --out a.html --out a.md --json");
  CHECK(Json::parse(outcome.out)["costs"][1]["rounds"] == 10);
  CHECK_MENTIONS(read_file(folder / "a.csv"), "\n\"'=1+1\",10,");
  for (const char* page : {"a.html", "a.md"}) CHECK_MENTIONS(read_file(folder / page), "&#60;b&#62;");
  CHECK(shell("locklab load --vary workload.kyes=1,2").exit == 2);
}

}  // namespace locklab::test
