#include "support/support.hpp"

namespace locklab::test {

namespace {

/// A holds from 2 ms for 10 s, and B comes at 5 s. Every message takes 1 ms.
std::string scripted(const std::string& protocol, const std::string& settings) {
  return story(world(
      protocol, R"(clients=[{"start":"0s"},{"start":"5s"}] workload.work=10s network.latency=1ms )" + settings));
}

}  // namespace

TEST_CASE("a paused client handles what came due, in order, when it wakes") {
  const std::string told =
      scripted("watchdog", R"(workload.work=12s faults.pause={"at":"1s","on":"A","min":"14s","max":"14s"})");
  CHECK_MENTIONS(told,
                 "15000 A wakes\n15000 A's watchdog sends EVAL <compare-and-renew> 1 lock A#1 30000\n15000 A "
                 "finishes its work");
}

TEST_CASE("a crash ends the renewals, and the key then expires") {
  CHECK_MENTIONS(scripted("watchdog", R"(workload.work=60s faults.crash={"at":"11s","on":"A"})"),
                 "40003 A's key expires");
}

TEST_CASE("a lost request does nothing, a lost reply does, and both time out") {
  const std::string request =
      scripted("lua-release", R"(faults.lost_request={"at":"0s","on":"B"} clients.0.start=20s)");
  CHECK_MENTIONS(request, "8000 B gets a timeout, gives up");
  CHECK_MENTIONS(request, "A gets OK");
  const std::string reply =
      scripted("lua-release", R"(faults.lost_reply={"at":"0s","on":"B"} clients.0.start=20s)");
  CHECK_MENTIONS(reply, "8000 B gets a timeout, gives up");
  CHECK_MENTIONS(reply, "A gets nil");
}

TEST_CASE("an error does nothing, and an interrupted request still arrives") {
  CHECK_MENTIONS(scripted("lua-release", R"(faults.error={"at":"0s","on":"A"})"), "5002 B gets OK");
  CHECK_MENTIONS(scripted("lua-release", R"(faults.interrupt={"at":"0s"} clients.0.start=1s)"),
                 "1000 A gets an interruption, gives up\n1001 redis runs A's SET: OK");
}

TEST_CASE("a partition drops a client's messages until it heals") {
  const std::string told =
      scripted("watchdog", R"(workload.work=30s faults.partition={"at":"1s","on":"A","min":"15s","max":"15s"})");
  CHECK_MENTIONS(told, "13002 A's watchdog gets a timeout");
  CHECK_MENTIONS(told, "23004 A's watchdog gets 1");
}

TEST_CASE("a partition holds a replica's stream back, and then lets it through") {
  const std::string told =
      scripted("lua-release", R"(servers.replicas=1 faults.partition={"at":"0s","on":1,"min":"2s","max":"2s"})");
  CHECK_MENTIONS(told, "2000 the link from replica to its primary is back\n2001 a write reaches replica");
}

TEST_CASE("a replica takes over with what had reached it") {
  const std::string failover =
      R"(servers.replicas=1 faults.failover={"at":"50ms","down":"1s"} faults.failover.lag=)";
  CHECK_MENTIONS(scripted("lua-release", failover + "40ms"), "replica runs B's SET: nil");
  CHECK_MENTIONS(scripted("lua-release", failover + "60ms"), "replica runs B's SET: OK");
}

TEST_CASE("a split brain grants the lock twice, even with no lag") {
  const std::string failover = R"(servers.replicas=1 faults.failover={"lag":"0s","down":"0s"} )";
  CHECK(searched(world("lua-release", failover + "faults.failover.at=0s", "mutual-exclusion")) ==
        Verdict::NotFound);
  CHECK(searched(world("lua-release", failover + "faults.failover.at=0s faults.failover.stale=5s",
                       "mutual-exclusion")) == Verdict::Violated);
}

TEST_CASE("a restart keeps what was saved, with its deadline") {
  const std::string restart =
      R"(faults.restart={"at":"2s","down":"1s"} workload.work=40s faults.restart.persistence=)";
  CHECK_MENTIONS(scripted("lua-release", restart + "none"), "B's SET: OK");
  CHECK_MENTIONS(scripted("lua-release", restart + "always"), "30001 A's key expires");
  CHECK_MENTIONS(scripted("lua-release", restart + "everysec"), "30001 A's key expires");
  const std::string everysec =
      R"(clients=[{"start":"0s"},{"start":"5s"}] faults.restart={"down":"0s","persistence":"everysec"} faults.restart.at=)";
  CHECK(searched(world("lua-release", everysec + "2050ms", "mutual-exclusion")) == Verdict::Violated);
  CHECK(searched(world("lua-release", everysec + "2051ms", "mutual-exclusion")) == Verdict::NotFound);
}

TEST_CASE("eviction takes only a key that has a TTL") {
  CHECK_MENTIONS(scripted("fenced", R"(faults.evict.at=1s)"), "B gets 2, holds the lock with fencing token 2");
}

TEST_CASE("a server's clock jump moves its deadlines, and a client's does not") {
  const std::string jump = R"(workload.work=60s faults.clock_jump={"at":"1s","min":"8s","max":"8s"} )";
  CHECK_MENTIONS(scripted("lua-release", jump + "faults.clock_jump.direction=forward"), "22001 A's key expires");
  CHECK_MENTIONS(scripted("lua-release", jump + "faults.clock_jump.direction=back"), "38001 A's key expires");
  CHECK_MENTIONS(scripted("lua-release", jump + "faults.clock_jump.clocks=clients"), "30001 A's key expires");
}

TEST_CASE("a replica's clock has not made its primary's jump") {
  CHECK_MENTIONS(
      scripted(
          "lua-release",
          R"(clients.0.start=6s clients.1.start=50s workload.work=40s servers.replicas=1 faults.failover={"at":"10s","down":"0s"} )"
          R"(faults.clock_jump={"at":"1s","min":"15s","max":"15s","direction":"back"})"),
      "21001 A's key expires on replica");
}

TEST_CASE("drift stretches the timers and the TTLs of the clocks that it names") {
  const std::string drift = "workload.work=60s faults.clock_drift.max=25% faults.clock_drift.clocks=";
  CHECK_MENTIONS(scripted("lua-release", drift + "servers"), "24001 A's key expires");
  CHECK_MENTIONS(scripted("watchdog", drift + "clients"), "8002 A's watchdog sends");
}

TEST_CASE("skew shortens a lease that passes to a replica") {
  const std::string failover =
      R"(clients=[{"start":"0s"},{}] clients.1.start=2s..60s servers.replicas=1 faults.failover={"at":"1s","down":"0s"} faults.clock_skew.max=)";
  CHECK(searched(world("lua-release", failover + "4975ms", "mutual-exclusion")) == Verdict::NotFound);
  CHECK(searched(world("lua-release", failover + "4980ms", "mutual-exclusion")) == Verdict::Violated);
}

TEST_CASE("pauses keep to their gap and to their part of the round") {
  const std::string pauses = "faults.pause.count=2 faults.pause.max=6s faults.pause.during=work faults.pause.gap=";
  CHECK(searched(world("lua-release", pauses + "0s", "mutual-exclusion")) == Verdict::Violated);
  CHECK(searched(world("lua-release", pauses + "1s", "mutual-exclusion")) == Verdict::NotFound);
  CHECK(searched(world("lua-release", "faults.pause.max=60s faults.pause.during=release", "mutual-exclusion")) ==
        Verdict::NotFound);
  CHECK(searched(world("lua-release", "faults.pause.max=60s faults.pause.during=acquire-reply",
                       "mutual-exclusion")) == Verdict::Violated);
}

}  // namespace locklab::test
