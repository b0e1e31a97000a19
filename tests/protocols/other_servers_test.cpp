#include "checker/margin/margin.hpp"
#include "checker/search/campaign.hpp"
#include "checker/verify/prove.hpp"
#include "results/document.hpp"
#include "scenarios/sweep_parameter.hpp"
#include "support/known_verdicts.hpp"
#include "support/model_server.hpp"
#include "support/support.hpp"

namespace locklab::test {

TEST_CASE("the locks on SQL, ZooKeeper and etcd have their known verdicts", "[slow]") {
  for (const KnownVerdict& known : kOtherServers) {
    CAPTURE(known.protocol, known.settings, known.check);
    const Scenario scenario = world(known.protocol, known.settings, known.check);
    CHECK(searched(scenario, known.is_broken ? 20'000 : 500) ==
          (known.is_broken ? Verdict::Violated : Verdict::NotFound));
    CHECK(verify(scenario, {.probes = false, .shrinks = false}).verdict() ==
          (known.is_broken ? Verdict::Violated : Verdict::Safe));
  }
}

TEST_CASE("a session survives a pause of its timeout, less a heartbeat's period and two messages") {
  const auto [protocol, longest] =
      GENERATE(table<std::string, Duration>({{"zookeeper", 9'899ms}, {"etcd", 19'399ms}}));
  const SweepParameter parameter(
      load_document("", overrides_of(protocol, "workload.work=1s..40s", "mutual-exclusion")), "faults.pause.max");
  CHECK(find_margin(parameter, {}, {.probes = false, .shrinks = false}).margin->safe == longest);
}

TEST_CASE("whatever search breaks on the other servers, the zones break too") {
  std::map<Verdict, uint32_t> verdicts;
  for (uint32_t seed = 0; seed < seeds(40); ++seed) {
    std::mt19937 random(seed);
    const auto one_of = [&](const std::vector<std::string>& options) { return options[random() % options.size()]; };
    const std::string protocol = one_of({"sql-table", "sql-for-update", "zookeeper", "etcd"});
    const std::string settings =
        one_of({"workload.work=1s..35s ", "workload.work=12s ", "workload.on_lost=abort "}) +
        one_of({"faults.pause.max=12s", "faults.pause.max=25s", "faults.crash.count=1",
                "faults.lost_request.count=1", "faults.lost_reply.count=1", "faults.error.count=1",
                "faults.interrupt.count=1", "faults.restart.count=1", "faults.clock_jump.max=40s",
                "servers.replicas=1 faults.failover.down=5s"});
    const Scenario scenario = world(protocol, settings);
    const SearchStats searched = run_campaign(scenario.setup, {.seed = seed, .runs = 1'000}).stats;
    for (const Property property : scenario.setup.check.list()) {
      CAPTURE(protocol, settings, property);
      Limits limits({}, std::nullopt);
      Stats stats;
      const Verdict verdict = prove(scenario, property, {.searches = false}, limits, stats).verdict;
      CHECK((verdict == Verdict::Violated || !searched.failing_runs.contains(property)));
      ++verdicts[verdict];
    }
  }
  CHECK(verdicts[Verdict::Violated] > seeds(5));
}

TEST_CASE("SQL that is not modelled is named, and never guessed at") {
  ModelServer server(world("sql-table").setup);
  server({"INSERT INTO locks (name, expires) VALUES ('k', NOW())"});
  const auto [statement, cause] = GENERATE(table<std::string, std::string>(
      {{"SELECT GET_LOCK('k', 1)", "in the place of FROM"},
       {"SELECT owner FROM locks WHERE name = 'k' INTO OUTFILE 'x'", "the end of the statement"},
       {"SELECT owner FROM locks WHERE name = LOAD_FILE('x')", "the function load_file"},
       {"DELETE FROM locks WHERE name = 'k' /*! OR 1 */", "what begins at"},
       {"DELETE FROM locks WHERE name = 'k\\' OR 1 -- '", "such a character"},
       {"DELETE FROM locks WHERE expires < NOW()", "does not say name"},
       {"DELETE FROM locks WHERE name = 'k' AND expires <= NOW()", "whole seconds"},
       {"DELETE FROM locks WHERE name = 'k' AND expires < NOW(3)", "same precision"},
       {"DELETE FROM lock WHERE name = 'k'", "nearest is \"locks\""},
       {"UPDATE locks SET ownr = 1 WHERE name = 'k'", "nearest is \"owner\""},
       {"UPDATE locks SET owner = ? WHERE name = 'k'", "1 question mark"}}));
  CHECK_MENTIONS(refusal([&, text = statement] { server({text}); }), cause);
}

TEST_CASE("a DELETE that does not name its owner removes another's row") {
  const std::string source = R"lua(return {
    servers = { kind = "sql", schema = "CREATE TABLE t (k CHAR(9), until DATETIME(3), PRIMARY KEY (k))" },
    acquire = function(c)
      c:call("DELETE FROM t WHERE k = ? AND until <= NOW(3)", c.key)
      return c:call("INSERT INTO t (k, until) VALUES (?, DATE_ADD(NOW(3), INTERVAL 30 SECOND))", c.key) == 1
    end,
    release = function(c) c:call("DELETE FROM t WHERE k = ?", c.key) end })lua";
  CHECK(verify(lua_world(source), {.probes = false}).verdict() == Verdict::Safe);
  CHECK(verify(lua_world(source, "workload.work=1s..35s", "owner-release")).summary ==
        "A's DELETE removed B's lock");
}

TEST_CASE("a release by UPDATE must name its owner too, and may leave the time as it is") {
  const auto lock_with = [](const std::string& condition) {
    return R"lua(return {
      servers = { kind = "sql", schema = [[CREATE TABLE t (k CHAR(9) UNIQUE, owner CHAR(9), since DATETIME(3), ends DATETIME(3));
                                           INSERT INTO t VALUES (?, NULL, NULL, NULL)]] },
      acquire = function(c)
        return c:call([[UPDATE t SET owner = ?, since = NOW(3), ends = TIMESTAMPADD(SECOND, 30, NOW(3))
                        WHERE k = ? AND (owner IS NULL OR ends < NOW(3))]], c.id, c.key) == 1
      end,
      release = function(c) c:call("UPDATE t SET owner = NULL WHERE k = ? AND )lua" +
           condition + R"lua(", c.key, c.id) end })lua";
  };
  const std::string late = "workload.work=1s..35s";
  CHECK(verify(lua_world(lock_with("owner = ?"), late, "owner-release")).verdict() == Verdict::Safe);
  CHECK(verify(lua_world(lock_with("? IS NOT NULL"), late, "owner-release")).summary ==
        "A's UPDATE changed B's lock");
  CHECK_FALSE(mentions(story(lua_world(lock_with("owner = ?"), "clients=1", "mutual-exclusion")), "expires"));
}

TEST_CASE("a pass warns of a session that a real ZooKeeper would cut short") {
  CHECK_MENTIONS(
      listed(verify(world("zookeeper", "params.ttl=41s", "mutual-exclusion"), {.probes = false}).warnings),
      "grants a session of 40 s, and not the 41 s");
}

TEST_CASE("an interrupt that is pinned on a client spares the others") {
  const std::string told = story(
      world("lua-release", R"(clients=[{"start":"2s"},{"start":"1s"}] faults.interrupt={"on":"A","at":"0s"})"));
  CHECK_MENTIONS(told, "A gets an interruption");
  CHECK_FALSE(mentions(told, "B gets an interruption"));
}

}  // namespace locklab::test
