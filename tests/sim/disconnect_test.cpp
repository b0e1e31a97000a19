#include "checker/verify/verify.hpp"
#include "real/live.hpp"
#include "scenarios/load.hpp"
#include "support/support.hpp"

namespace locklab::test {
namespace {

/// Both hold the lock for long enough to meet, so mutual exclusion asks whether A can get in at all.
const std::string kTwoAtOnce = "workload.start=0s workload.work=2min ";

std::string reset_at(const std::string& time, const std::string& protocol, const std::string& more = "") {
  return story(world(protocol, R"(network.latency=10ms clients=[{"start":"0s","work":"5s"},{"start":"1s"}] )" +
                                   more + R"( faults.disconnect={"on":"A","at":")" + time + "\"}"));
}

}  // namespace

TEST_CASE("a disconnect ends a transaction's lock while its holder works on") {
  const std::string told = reset_at("2s", "sql-for-update");
  CHECK_MENTIONS(told,
                 "2000 a connection from A to sql is reset\n2000 sql finds A's connection closed, and rolls back");
  CHECK_MENTIONS(told, "A and B both hold the lock");
  CHECK(verify(world("sql-for-update", "faults.disconnect.count=1", "mutual-exclusion")).verdict() ==
        Verdict::Violated);
}

TEST_CASE("after a disconnect the next call fails and does nothing, and a reply on its way is lost") {
  const std::string idle = reset_at("2s", "lua-release");
  CHECK_MENTIONS(idle, "5030 A's compare-and-delete script fails, since its connection has been reset");
  CHECK_MENTIONS(idle, "30010 A's key expires");
  CHECK_MENTIONS(reset_at("15ms", "lua-release"),
                 "redis runs A's SET: OK\n15 a connection from A to redis is reset\n20 A gets an error");
}

TEST_CASE("a reply that is on its way may outrun the news of a disconnect") {
  // The server frees the row, and the confirmation that it has already sent still arrives.
  const std::string confirming = R"lua(
    local select = "SELECT n FROM l WHERE n = ? FOR UPDATE NOWAIT"
    return {
      servers = { kind = "sql", schema = "CREATE TABLE l (n VARCHAR(64) PRIMARY KEY); INSERT INTO l (n) VALUES (?)" },
      acquire = function(c) return c:call("BEGIN") ~= nil and c:call(select, c.key) ~= nil end,
      confirm = function(c) return c:call(select, c.key) ~= nil end,
      release = function(c) c:call("COMMIT") end,
    })lua";
  const Scenario scenario = lua_world(confirming, "resource.stock=5 faults.disconnect.count=1", "no-lost-update");
  CHECK(verify(scenario, {.method = {.searches = false}}).verdict() == Verdict::Violated);
  CHECK(searched(scenario, 200'000) == Verdict::Violated);
}

TEST_CASE("a request that is on its way may land after its sender has seen the disconnect") {
  const std::string cleaning_up = R"lua(
    local function remove(c) return c:call("DEL", c.key) or c:call("DEL", c.key) end
    return {
      acquire = function(c)
        local reply, failure = c:call("SET", c.key, c.id, "NX")
        if failure then remove(c) end
        return reply == "OK"
      end,
      release = remove,
    })lua";
  const Scenario scenario = lua_world(cleaning_up, "faults.disconnect.count=1", "no-deadlock");
  CHECK(verify(scenario, {.method = {.searches = false}}).verdict() == Verdict::Violated);
  CHECK(searched(scenario, 20'000) == Verdict::Violated);
}

TEST_CASE("a disconnect may lose a request that nobody waits for") {
  const auto verdict = [](const std::string& body, const std::string& settings) {
    return verify(lua_world(acquiring(R"(if c.id == "B" then return true end )" + body),
                            kTwoAtOnce + settings + " faults.disconnect.on=A", "mutual-exclusion"),
                  {.method = {.searches = false}})
        .verdict();
  };
  const std::string is_missing = R"lua( c:sleep(500) c:call("PING") return c:call("GET", "x") == false)lua";
  SECTION("of a cancelled task") {
    CHECK(verdict(R"lua(local task = c:spawn(function() c:call("SET", "x", 1) end) c:sleep(1) task:cancel())lua" +
                      is_missing,
                  "network.latency=10ms faults.disconnect.at=5ms") == Verdict::Violated);
  }
  SECTION("that has timed out") {
    CHECK(verdict(R"lua(if c:call("SET", "x", 1) then return false end)lua" + is_missing,
                  "network.latency=10ms..50ms network.timeout=40ms faults.disconnect.at=45ms") ==
          Verdict::Violated);
  }
  SECTION("that a quorum has left behind") {
    const std::string body = R"lua(
      local timer = c:timer(25)
      c:call_quorum("OK", "SET", "x", 1)
      if timer:expired() then return false end
      c:sleep(300)
      c:call_all("PING")
      return c:call_all("EXISTS", "x")[1] == 0)lua";
    const std::string nodes = "servers.nodes=3 network.latency=10ms..50ms faults.disconnect.at=";
    CHECK(verdict(body, nodes + "30ms") == Verdict::Violated);
    CHECK(verdict(body, nodes + "51ms") == Verdict::Safe);
  }
  SECTION("but not without those behind it") {
    const std::string body = R"lua(
      local timer = c:timer(45)
      c:call_quorum("OK", "SET", "x", 1)
      c:call_quorum("OK", "SET", "y", 1)
      if timer:expired() then return false end
      c:sleep(500)
      c:call_on(3, "PING")
      return c:call_on(3, "GET", "x") == false and c:call_on(3, "GET", "y") == "1")lua";
    CHECK(verdict(body, "servers.nodes=3 network.latency=10ms..50ms faults.disconnect.at=42ms") == Verdict::Safe);
  }
}

TEST_CASE("a write that waits for a row may commit after its client has given it up") {
  // A gets in only if its UPDATE fails, and then takes effect.
  const std::string source = R"lua(return {
    servers = { kind = "sql", schema = "CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, v INT); INSERT INTO t (k, v) VALUES ('a', 0)" },
    params = { hold = "1s" },
    acquire = function(c)
      if c.id == "B" then
        c:call("BEGIN")
        c:call("SELECT v FROM t WHERE k = 'a' FOR UPDATE")
        c:sleep(c.params.hold)
        return c:call("COMMIT") ~= nil
      end
      c:sleep(300)
      if c:call("UPDATE t SET v = 1 WHERE k = 'a'") then return false end
      c:sleep(58000)
      return c:call("SELECT v FROM t WHERE k = 'a'")[1][1] == 1
    end,
    release = function(c) end })lua";
  const std::string settings =
      GENERATE(R"(faults.disconnect={"on":"A","at":"600ms"})", R"(faults.disconnect={"on":"A","at":"305ms"})",
               "faults.interrupt.on=A", "params.hold=5s");
  CAPTURE(settings);
  const Scenario scenario = lua_world(source, kTwoAtOnce + "network.latency=10ms " + settings, "mutual-exclusion");
  CHECK(verify(scenario, {.method = {.searches = false}}).verdict() == Verdict::Violated);
  const Result live = search_live(scenario, {}, {.runs = 200});
  CHECK_FALSE(live.live->mismatch.has_value());
  CHECK(live.verdict() == Verdict::Violated);
  // The server's own wait ends after 50 s.
  CHECK(verify(lua_world(source, kTwoAtOnce + "params.hold=55s", "mutual-exclusion")).verdict() == Verdict::Safe);
}

TEST_CASE("a write that a quorum leaves waiting for a row is inconclusive") {
  const std::string source = R"lua(return {
    servers = { kind = "sql", nodes = 3, schema = "CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, v INT); INSERT INTO t (k, v) VALUES ('a', 0)" },
    acquire = function(c)
      if c.id == "B" then return c:call_on(3, "BEGIN") and c:call_on(3, "SELECT v FROM t WHERE k = 'a' FOR UPDATE") ~= nil end
      c:sleep(300)
      c:call_quorum(1, "UPDATE t SET v = 1 WHERE k = 'a'")
      return false
    end,
    release = function(c) end })lua";
  const Result result = verify(lua_world(source, kTwoAtOnce, "mutual-exclusion"));
  CHECK(result.verdict() == Verdict::Inconclusive);
  CHECK_MENTIONS(result.reason, "leaves a write waiting for a row");
}

TEST_CASE("on etcd a call may overtake one that has failed") {
  const std::string source = R"lua(return {
    servers = { kind = "etcd" },
    acquire = function(c)
      if c.id == "B" then return true end
      if c:call("put", "x", "d") then return false end
      local first = c:call("get", "x")
      c:sleep(200)
      return first == false and type(c:call("get", "x")) == "table"
    end,
    release = function(c) end })lua";
  const std::string settings = GENERATE("faults.disconnect.on=A", "network.timeout=20ms");
  CHECK(verify(lua_world(source, kTwoAtOnce + settings, "mutual-exclusion")).verdict() == Verdict::Violated);
}

TEST_CASE("on etcd a call may also wait behind one that has timed out") {
  // Its keepalives go on waiting for TCP's back-off, long after the link is back.
  const Scenario scenario =
      load_scenario("etcd-lease-expires-while-waiting-fixed", {.settings = {"faults.restart.count=1"}});
  CHECK(verify(scenario).verdict() == Verdict::Violated);
}

TEST_CASE("a message that is on its way to a subscriber may outrun a disconnect") {
  // A client gets in only if it hears the first message after the server has dropped its subscription.
  const std::string source = acquiring(R"lua(
    local news = c:subscribe(c.id)
    c:call("PUBLISH", c.id, "first")
    return news ~= nil and c:call("PUBLISH", c.id, "second") == 0 and not news:wait(1) and news:wait(1000) == "first")lua");
  CHECK(verify(lua_world(source, "faults.disconnect.count=2", "mutual-exclusion")).verdict() == Verdict::Violated);
}

TEST_CASE("a paused subscriber still hears what had reached it before a disconnect") {
  const std::string source = acquiring(R"lua(
    local news = c:subscribe("news")
    c:call("PUBLISH", "news", "hello")
    return news:wait(10000) == "hello")lua");
  const std::string told = story(lua_world(
      source,
      R"(clients=1 workload.start=0s network.latency=10ms faults.pause={"at":"25ms","min":"1s","max":"1s"} faults.disconnect.at=500ms)"));
  CHECK_MENTIONS(told, "1025 A gets the message");
}

TEST_CASE("leases and sessions outlive a disconnect") {
  const std::string protocol = GENERATE("watchdog", "zookeeper", "etcd", "sql-table");
  const std::string count = protocol == "watchdog" ? "1" : "2";
  CHECK(verify(world(protocol, "faults.disconnect.count=" + count, "mutual-exclusion"), {.probes = false})
            .verdict() == Verdict::Safe);
}

TEST_CASE("a client that connects anew, or whose library sends again, gets past a reset") {
  const std::string settings = R"(clients=[{"start":"0s","work":"10s"}] faults.disconnect.at=5s)";
  const std::string reconnecting = R"lua(return {
    acquire = function(c) return c:call("SET", c.key, c.id, "NX") == "OK" end,
    release = function(c) c:disconnect() c:call("DEL", c.key) end,
  })lua";
  CHECK(verify(lua_world(reconnecting, settings, "no-deadlock")).verdict() == Verdict::Safe);
  CHECK(verify(world("redis-py", settings + " params.blocking=false", "no-deadlock")).verdict() == Verdict::Safe);
}

TEST_CASE("a proof sees a release that a disconnect has made to fail") {
  // Its reply is ignored, so a reduction would otherwise finish the client before the request arrives.
  const Scenario scenario = world(
      "lua-release", "clients=1 recover_within=5s faults.disconnect.at=500ms workload.start=0s", "no-deadlock");
  CHECK(verify(scenario, {.method = {.searches = false}}).verdict() == Verdict::Violated);
}

TEST_CASE("a disconnect takes a subscription with it") {
  const std::string source = acquiring(R"lua(
    local news = c:subscribe("news")
    c:sleep(1000)
    c:call("PING")
    c:call("PUBLISH", "news", "hello")
    return news:wait(1000) == "hello")lua");
  CHECK_MENTIONS(story(lua_world(source, "clients=1 workload.start=0s")), "gets the message");
  CHECK_MENTIONS(story(lua_world(source, "clients=1 workload.start=0s faults.disconnect.at=500ms")), "PUBLISH: 0");
}

TEST_CASE("disconnects agree with real servers") {
  const std::string settings = "clients=3 workload.start=0s..2s faults.disconnect.count=3";
  const std::string watching = acquiring(R"lua(
    c:call("WATCH", c.key)
    if c:call("GET", c.key) then return false end
    c:call("MULTI")
    c:call("SET", c.key, c.id, "NX", "PX", 30000)
    return c:call("EXEC") ~= nil)lua");
  const std::string protocol = GENERATE("redisson", "sql-for-update", "");
  const Result result = search_live(protocol.empty() ? lua_world(watching, settings, "owner-release")
                                                     : world(protocol, settings, "owner-release"),
                                    {}, {.runs = 40});
  CHECK_FALSE(result.live->mismatch.has_value());
  CHECK(result.live->commands > 100);
}

TEST_CASE("a live run does not blame the model for what its own signing in does to WAIT") {
  const std::string waiting_again = acquiring(R"lua(
    c:spawn(function() c:call("WAIT", 1, 100) end)
    c:call("SET", c.key, c.id)
    return (c:call("WAIT", 1, 500) or c:call("WAIT", 1, 500)) == 1)lua");
  const Result result = search_live(
      lua_world(waiting_again, "clients=3 servers.replicas=1 workload.start=0s..100ms faults.disconnect.count=3",
                "no-deadlock"),
      {}, {.runs = 60});
  CHECK_FALSE(result.live->mismatch.has_value());
  CHECK(result.live->commands > 100);
}

}  // namespace locklab::test
