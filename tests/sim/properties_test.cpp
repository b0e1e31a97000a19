#include <fmt/format.h>

#include "checker/verify/verify.hpp"
#include "support/support.hpp"

namespace locklab::test {
namespace {

Verdict proof_of(const Scenario& scenario) {
  return verify(scenario, {.probes = false, .shrinks = false}).verdict();
}

/// A lease on c.key. Each client runs `first` before it tries, and `on_refusal` if it fails.
std::string lease_with(const std::string& first, const std::string& on_refusal) {
  return fmt::format(R"(return {{
    acquire = function(c)
      {}
      if c:call("SET", c.key, c.id, "NX", "PX", 30000) then return true end
      {}
      return false
    end,
    release = function(c) c:call("DELEX", c.key, "IFEQ", c.id) end }})",
                     first, on_refusal);
}

}  // namespace

TEST_CASE("owner-release protects keys, fields and members, and not counters or queues") {
  const std::string field = R"(c:call("HSET", "h", c.id, "in") c:call("PEXPIRE", "h", 60000))";
  const std::string other = R"(c.id == "A" and "B" or "A")";
  const auto [first, on_refusal, verdict] = GENERATE_COPY(table<std::string, std::string, Verdict>({
      {"", R"(c:call("SET", c.key, c.id, "KEEPTTL"))", Verdict::Violated},
      {"", R"(c:call("PERSIST", c.key))", Verdict::Violated},
      {field, R"(c:call("HDEL", "h", c.id))", Verdict::Safe},
      {field, R"(c:call("HDEL", "h", )" + other + ")", Verdict::Violated},
      {field, R"(c:call("HSET", "h", )" + other + R"(, "out"))", Verdict::Violated},
      {field, R"(c:call("PEXPIRE", "h", 1))", Verdict::Violated},
      {R"(c:call("ZADD", "z", 1, c.id))", R"(c:call("ZREM", "z", c.id))", Verdict::Safe},
      {R"(c:call("ZADD", "z", 1, c.id))", R"(c:call("ZREM", "z", )" + other + ")", Verdict::Violated},
      {R"(c:call("INCR", "n") c:call("PEXPIRE", "n", 60000))", R"(c:call("DECR", "n"))", Verdict::Safe},
      {R"(c:call("INCR", "n"))", R"(c:call("DEL", "n"))", Verdict::Violated},
      {R"(c:call("SET", "n", (c:call("GET", "n") or 0) + 5 * #c.id + (c.id == "A" and 1 or 2)))", "",
       Verdict::Safe},
      {R"(c:call("RPUSH", "q", c.id) c:call("LPOP", "q") c:sleep(1000))", "", Verdict::Safe},
  }));
  CAPTURE(first, on_refusal);
  const Scenario scenario = lua_world(lease_with(first, on_refusal), "", "owner-release");
  CHECK(proof_of(scenario) == verdict);
  CHECK((searched(scenario, 2'000) == Verdict::Violated) == (verdict == Verdict::Violated));
}

TEST_CASE("a lapsed lease may be taken over wherever its deadline is kept, and no sooner") {
  const std::string in_the_value = R"(return { params = { ttl = "30s", early = "0s", stores_start = false },
    acquire = function(c)
      local now, lease = c:wall(), c.params.ttl
      return c:call("EVAL", [[
        if tonumber(redis.call("get", KEYS[1]) or 0) >= tonumber(ARGV[1]) then return 0 end
        redis.call("set", KEYS[1], ARGV[2]) return 1]], 1, c.key,
        now + c.params.early - (c.params.stores_start and lease or 0), c.params.stores_start and now or now + lease) == 1
    end })";
  for (const std::string stores_start : {"false", "true"}) {
    const std::string settings = "workload.work=1s..40s faults.pause.max=40s params.stores_start=" + stores_start;
    CHECK(searched(lua_world(in_the_value, settings, "owner-release"), 3'000) == Verdict::NotFound);
    CHECK(searched(lua_world(in_the_value, settings + " params.early=5s", "owner-release"), 3'000) ==
          Verdict::Violated);
  }
  const std::string in_another_key = acquiring(R"(return c:call("EVAL", [[
    if not redis.call("set", "lease", 1, "NX", "PX", 30000) then return 0 end
    redis.call("set", KEYS[1], ARGV[1]) return 1]], 1, c.key, c.id) == 1)");
  CHECK(proof_of(lua_world(in_another_key, "workload.work=1s..40s", "owner-release")) == Verdict::Safe);
}

TEST_CASE("every way of waiting counts for fairness, and a heartbeat does not") {
  const std::string take = R"(c:call("SET", c.key, c:token(), "NX", "PX", 30000))";
  const auto fairness_of = [](const std::string& body) {
    const std::string source =
        "return { acquire = function(c) " + body + R"( end, release = function(c) c:call("DEL", c.key) end })";
    return searched(lua_world(source, "clients=3 workload.work=1s network.latency=50ms..100ms", "fairness"), 2'000);
  };
  CHECK(fairness_of("while not " + take + " do end return true") == Verdict::Violated);
  CHECK(fairness_of("local got repeat c:spawn(function() got = " + take + " end):join() until got return true") ==
        Verdict::Violated);
  CHECK(fairness_of("c:every(300, function() return not " + take + " end):join() return true") ==
        Verdict::Violated);
  CHECK(fairness_of("local beat = c:every(20, function() c:call('PING') end) local got = " + take +
                    " beat:cancel() return got") == Verdict::Inconclusive);
}

TEST_CASE("release-frees asks for a release that returns, and for a lock that is then free at once") {
  const auto [release, verdict] = GENERATE(table<std::string, Verdict>(
      {{R"(c:call("DEL", c.key))", Verdict::Safe},
       {R"(c:spawn(function() c:sleep(500) c:call("DEL", c.key) end))", Verdict::Safe},
       {R"(c:spawn(function() c:sleep(1500) c:call("DEL", c.key) end))", Verdict::Violated},
       {R"(pcall(function() c:call("DEL", c.state.missing.key) end))", Verdict::Violated},
       {R"(while true do c:call("DEL", c.key) c:sleep(5000) end)", Verdict::Violated}}));
  const std::string settings = GENERATE("", "faults.crash.count=1 faults.clock_drift.max=1%");
  CAPTURE(release, settings);
  // With no TTL, a key that is left keeps the other client waiting for ever.
  const Scenario scenario = lua_world(R"(return {
    acquire = function(c) while not c:call("SET", c.key, c.id, "NX") do c:sleep(2000) end return true end,
    release = function(c) )" + release + " end }",
                                      settings, "release-frees");
  CHECK(proof_of(scenario) == verdict);
  CHECK(searched(scenario, 300) == (verdict == Verdict::Safe ? Verdict::NotFound : verdict));
}

TEST_CASE("release-frees is checked by default where there is a release, and a run with no fault") {
  CHECK(world("lua-release", "faults.crash.count=1").setup.check.has(Property::ReleaseFrees));
  CHECK(!world("lua-release", "faults.crash.at=1s").setup.check.has(Property::ReleaseFrees));
  CHECK(!world("none").setup.check.has(Property::ReleaseFrees));
}

TEST_CASE("a partition delays a message by up to twice its length, and loses only those of a closed connection") {
  const auto late_del = [](const std::string& length) {
    return proof_of(world("plain-del", "faults.partition.max=" + length, "owner-release"));
  };
  CHECK(late_del("4800ms") == Verdict::Safe);
  CHECK(late_del("5s") == Verdict::Violated);
  const auto stuck = [](const std::string& length) {
    return proof_of(world("setnx-expire", "faults.partition.max=" + length, "no-deadlock"));
  };
  CHECK(stuck("1s") == Verdict::Safe);
  CHECK(stuck("2s") == Verdict::Violated);
}

TEST_CASE("delayed requests on one connection keep their order") {
  // A's quorum calls return with a request still on its way. Two may hold it only if that one is overtaken.
  const std::string source = acquiring(R"(
    if c.id == "A" then
      c:call_quorum("OK", "SET", "k", 1) c:call_quorum("OK", "SET", "k", 2) c:call_all("SET", "done", 1)
      return true
    end
    return c:call("GET", "done") == "1" and c:call("GET", "k") == "1")");
  const Scenario scenario =
      lua_world(source, "servers.nodes=3 faults.partition.max=10s network.timeout=1min", "mutual-exclusion");
  CHECK(proof_of(scenario) == Verdict::Safe);
  CHECK(searched(scenario, 5'000) == Verdict::NotFound);
}

TEST_CASE("a later round does not hide what an earlier one leaves behind") {
  const std::string every_other = R"(return { acquire = function(c)
      return c:call("SET", c.key, c.id, "NX") == "OK" or c:call("GET", c.key) == c.id
    end,
    release = function(c)
      if c.state.is_again then c:call("DEL", c.key) end
      c.state.is_again = true
    end })";
  CHECK(proof_of(lua_world(every_other, "clients=1 workload.rounds=2", "release-frees")) == Verdict::Violated);
}

TEST_CASE("a node that is down may keep a call waiting until it is back") {
  const std::string source = acquiring(R"(
    local slow = c:timer(2000)
    return c:call("SET", c.key, 1, "NX", "PX", 30000) == "OK" or slow:expired())");
  const auto under = [&](const std::string& down) {
    return proof_of(
        lua_world(source, "faults.restart.persistence=always faults.restart.down=" + down, "mutual-exclusion"));
  };
  CHECK(under("1s") == Verdict::Safe);
  CHECK(under("2500ms") == Verdict::Violated);
}

TEST_CASE("WAIT does not vouch for the writes of a connection that has closed") {
  const std::string source = acquiring(R"(
    c:call("SET", c.key, c.id, "NX", "PX", 30000)
    return c:call("GET", c.key) == c.id and c:call("WAIT", 1, 1000) == 1)");
  const std::string failover = "servers.replicas=1 faults.failover.lag=1ms..2s faults.failover.down=0s..1s ";
  CHECK(proof_of(lua_world(source, failover + "faults.interrupt.count=1", "mutual-exclusion")) ==
        Verdict::Violated);
}

TEST_CASE("a request that was given up may be overtaken by the next, which has a new connection") {
  const std::string source = R"(return { acquire = function(c)
      local reply = c:call("SET", c.key, c.id, "NX")
      while reply == nil and not c:call("DELEX", c.key, "IFEQ", c.id) do end
      return reply == "OK"
    end,
    release = function(c) while not c:call("DELEX", c.key, "IFEQ", c.id) do end end })";
  CHECK(proof_of(lua_world(source, "faults.partition.max=5s", "no-deadlock")) == Verdict::Violated);
  CHECK(proof_of(lua_world(source, "faults.interrupt.count=1", "no-deadlock")) == Verdict::Violated);
  CHECK(proof_of(lua_world(source, "faults.lost_reply.count=1", "no-deadlock")) == Verdict::Safe);
}

TEST_CASE("in a split brain, the old primary may keep all its replicas but one") {
  const auto verdict_with = [](const std::string& acks) {
    return proof_of(load_scenario(
        "one-ack-of-two", {.settings = {"faults.failover.promotes=freshest", "faults.failover.stale=10s", acks}}));
  };
  CHECK(verdict_with("params.acks=1") == Verdict::Violated);
  CHECK(verdict_with("params.acks=2") == Verdict::Safe);
}

TEST_CASE("a pass does not rest on the order of the clients' tokens") {
  const std::string lowest_wins = R"(return { acquire = function(c)
      c.state.token = c:token()
      c:call("ZADD", c.key, 0, c.state.token)
      return c:call("ZRANGE", c.key, 0, 0)[1] == c.state.token
    end })";
  const Scenario scenario =
      lua_world(lowest_wins, R"(clients=[{"start":"0s"},{"start":"1s"}])", "mutual-exclusion");
  CHECK_MENTIONS(verify(scenario).reason, "tokens sort the other way round");
  CHECK(searched(scenario, 1'000) == Verdict::Inconclusive);
}

TEST_CASE("the order of tokens is not blamed for a break that a short search has missed") {
  const std::string lease = acquiring(R"(return c:call("SET", c.key, "x", "NX", "PX", 10000) == "OK")");
  const Scenario scenario =
      lua_world(lease, R"(clients=[{"start":"0s..1s"},{"start":"0s..9.951s"}])", "once-per-tick");
  REQUIRE(verify(scenario).verdict() == Verdict::Violated);
  for (const uint64_t runs : {1U, 5U, 25U}) CHECK(searched(scenario, runs) != Verdict::Inconclusive);
}

TEST_CASE("a failover to the freshest replica keeps what one replica has acknowledged") {
  CHECK(proof_of(load_scenario("one-ack-of-two", {.settings = {"faults.failover.promotes=freshest"}})) ==
        Verdict::Safe);
}

TEST_CASE("a ZooKeeper node's sequence number is no fencing token, unless its parent lasts") {
  const auto lock_with = [](const std::string& option) {
    return fmt::format(R"(return {{ servers = {{ kind = "zookeeper" }},
      acquire = function(c)
        c.state.session = c:token()
        c:call("connect", c.state.session, 30000)
        local path = c:call("create", c.state.session, "/l/n-", "", "ephemeral", "sequential"{})
        local line = c:call("children", c.state.session, "/l")
        if path and line and "/l/" .. line[1] == path then return true, tonumber(path:sub(-10)) end
        return false
      end }})",
                       option);
  };
  const std::string settings = "faults.pause.max=60s resource.guard=fence-all";
  CHECK(proof_of(lua_world(lock_with(""), settings, "no-lost-update")) == Verdict::Violated);
  CHECK(proof_of(lua_world(lock_with(R"(, "lasting-parents")"), settings, "no-lost-update")) == Verdict::Safe);
}

TEST_CASE("a row's first TIMESTAMP may update itself, and a later renewal changes its row") {
  const auto lock_with = [](const std::string& type, const std::string& rest) {
    return fmt::format(R"lua(return {{ params = {{ found_rows = false }},
      servers = {{ kind = "sql", schema = "CREATE TABLE t (name CHAR(9) PRIMARY KEY, n INT, ends {})" }},
      acquire = function(c)
        if c:call("INSERT INTO t VALUES (?, 1, NOW() + INTERVAL 30 SECOND)", c.key) ~= 1 then return false end
        {}
      end,
      release = function(c) c:call("DELETE FROM t WHERE name = ?", c.key) end }})lua",
                       type, rest);
  };
  const std::string count = R"(return c:call("UPDATE t SET n = 2 WHERE name = ?", c.key) == 1)";
  CHECK(proof_of(lua_world(lock_with("TIMESTAMP", count))) == Verdict::Inconclusive);
  CHECK(proof_of(lua_world(lock_with("TIMESTAMP NULL", count))) == Verdict::Safe);
  const std::string renew =
      R"(return c:call("UPDATE t SET ends = NOW() + INTERVAL 30 SECOND WHERE name = ?", c.key) == 1)";
  CHECK(proof_of(lua_world(lock_with("DATETIME", renew), "", "no-deadlock")) == Verdict::Violated);
  CHECK(proof_of(lua_world(lock_with("DATETIME", "c:sleep(1000) " + renew), "", "no-deadlock")) == Verdict::Safe);
}

}  // namespace locklab::test
