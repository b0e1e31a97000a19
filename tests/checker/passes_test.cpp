#include "checker/search/search.hpp"
#include "checker/verify/verify.hpp"
#include "support/support.hpp"

namespace locklab::test {

TEST_CASE("a property that had no chance to fail is inconclusive") {
  const auto [protocol, settings, check, cause] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"lua-release", "clients=1", "mutual-exclusion", "add a client"},
           {"lua-release", "workload.keys=2", "owner-release", "add a client"},
           {"lua-release", R"(clients=[{"start":"0s"},{"start":"1min"}])", "mutual-exclusion",
            "let their starts overlap"},
           {"local-mutex", "clients=1 workload.threads=2", "owner-release", "writes nothing"},
           {"lua-release", "clients=3", "fairness", "nobody could be overtaken"},
           {test_lock("confirm-forgets-return"), "resource.stock=5", "no-lost-update",
            "nothing was ever written"}}));
  const Scenario scenario = world(protocol, settings, check);
  for (const Result& result : {verify(scenario), search(scenario, {.runs = 500})}) {
    CHECK(result.verdict() == Verdict::Inconclusive);
    CHECK_MENTIONS(result.reason, cause);
  }
}

TEST_CASE("a pass warns of what could not happen, and of a setting that made no difference") {
  const auto [protocol, settings, warning] = GENERATE(table<std::string, std::string, std::string>(
      {{"lua-release", "workload.start=0s..60s faults.restart.at=500s", "the restart never strikes"},
       {"lua-release", "workload.depth=3", "no inner acquire ever succeeds"},
       {"lua-release", "servers.nodes=5", "the lock calls only 1"},
       {"lua-release", "workload.retry=5s", "no client ever makes a second attempt"},
       {"lua-release", "recover_within=1s", "no-deadlock is not checked"},
       {"lua-release", R"(clients=[{"start":"0s","work":"9s"},{"start":"1s"}])", "only one of the clients"},
       {"zookeeper", "servers.nodes=3", "zookeeper is one service"},
       {test_lock("slips"), "params.slip=fixed-lease params.ttl=12s", "params.ttl makes no difference"}}));
  const Scenario scenario = world(protocol, settings, "mutual-exclusion");
  CHECK_MENTIONS(listed(verify(scenario, {.probes = false}).warnings), warning);
  CHECK_MENTIONS(listed(search(scenario, {.runs = 1'000}).warnings), warning);
}

TEST_CASE("a pass names what lies just outside its bounds") {
  const auto warnings = [](const std::string& protocol, const std::string& settings, const std::string& check) {
    return listed(verify(world(protocol, settings, check)).warnings);
  };
  CHECK_MENTIONS(warnings(test_lock("steal-late"), "workload.work=500ms workload.start=0s..1s", "mutual-exclusion"),
                 "one more client");
  CHECK_MENTIONS(warnings(test_lock("token-hash"), "", "mutual-exclusion"), "one more round");
  CHECK_MENTIONS(warnings("redis-py", "network.timeout=1h", "no-deadlock"), "a restart from a snapshot");
  CHECK_MENTIONS(warnings("redis-py", "", "mutual-exclusion"), "the eviction of a key with no TTL");
  // Only a start at the very end of the lease breaks it, which a short search would miss.
  CHECK_MENTIONS(warnings("get-then-del", "workload.start=0s..5s faults.pause.max=9800ms", "owner-release"),
                 "outside workload.start (0 s to 5 s) would break");
}

}  // namespace locklab::test
