#include "checker/verify/verify.hpp"
#include "real/live.hpp"
#include "support/support.hpp"

namespace locklab::test {
namespace {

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
    return news:wait(1000) ~= nil)lua");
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

}  // namespace locklab::test
