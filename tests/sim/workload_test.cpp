#include "protocols/common.hpp"
#include "support/support.hpp"

namespace locklab::test {

namespace {

/// Whose turn it is depends on the wall clock: A has the first minute of every two, and B the second.
Async<Grant> take_turns(Client& c) {
  const Duration wall = co_await c.wall();
  const bool is_my_minute = (wall / 1min % 2 == 0) == (c.id() == "A");
  co_return is_my_minute&& wall % 1min < 30s;
}

Async<bool> give_up_in_time(Client& c) {
  co_await c.sleep(c.duration("ttl") - 1s);
  c.lost();
  co_return false;
}

Async<Grant> set_with_deadline(Client& c) {
  const Grant grant = co_await protocols::set_if_absent(c);
  if (grant.held) c.spawn("deadline", give_up_in_time);
  co_return grant;
}

Async<> leave_watchdog_running(Client& /*c*/) { co_return; }

}  // namespace

TEST_CASE("a client's wall clock feels skew, jumps and drift") {
  const Protocol protocol{.name = "turns", .acquire = take_turns};
  const auto verdict = [&](const std::string& fault) {
    return searched(world(protocol, "workload.start=0s..10min " + fault, "mutual-exclusion"), 5'000);
  };
  CHECK(verdict("") == Verdict::NotFound);
  CHECK(verdict("faults.clock_skew.max=30s") == Verdict::Violated);
  CHECK(verdict("faults.clock_jump.max=50s") == Verdict::Violated);
  CHECK(verdict("faults.clock_drift.max=10%") == Verdict::Violated);
}

TEST_CASE("a holder that aborts at its own deadline never overlaps") {
  const Protocol protocol{.name = "deadline",
                          .params = {protocols::ttl()},
                          .acquire = set_with_deadline,
                          .release = protocols::delete_if_mine};
  CHECK(searched(world(protocol, "workload.work=1s..90s workload.on_lost=abort")) == Verdict::NotFound);
  CHECK(searched(world(protocol, "workload.work=1s..90s")) == Verdict::Violated);
}

TEST_CASE("a finished client's tasks live on") {
  Protocol protocol = protocols::watchdog();
  protocol.release = leave_watchdog_running;
  CHECK_MENTIONS(story(world(protocol, "clients=1")),
                 "A new client could not get the lock after 60 s in which nobody worked: A's key is still there");
}

TEST_CASE("a client that waits out the recovery time breaks no-deadlock") {
  const std::string settings = "workload.attempts=unlimited workload.retry=1s faults.crash.count=1 recover_within=";
  CHECK(searched(world("lua-release", settings + "35s", "no-deadlock"), 3'000) == Verdict::NotFound);
  CHECK(searched(world("lua-release", settings + "25s", "no-deadlock"), 3'000) == Verdict::Violated);
}

TEST_CASE("attempts are a retry apart, and each round has its own token") {
  const std::string told =
      story(world("lua-release", "workload.attempts=3 workload.retry=600ms workload.rounds=2 workload.rest=5s"));
  CHECK_MENTIONS(told, "602 B sends SET lock B#1");
  CHECK_MENTIONS(told, "1206 B gets OK");
  CHECK_MENTIONS(told, "6004 A sends SET lock A#2");
}

TEST_CASE("a local mutex keeps threads apart, and not processes") {
  CHECK(searched(world("local-mutex", "clients=1 workload.threads=3", "mutual-exclusion")) == Verdict::NotFound);
  CHECK(searched(world("local-mutex", "clients=2 workload.threads=3")) == Verdict::Violated);
}

TEST_CASE("contenders are spread over the keys") {
  CHECK(searched(world("none", "clients=2 workload.keys=2")) == Verdict::Inconclusive);
  CHECK(searched(world("none", "clients=3 workload.keys=2")) == Verdict::Violated);
}

TEST_CASE("a fixed rate keeps its beat, and a fixed delay waits for the reply") {
  const std::string settings = "clients=1 workload.work=25s network.latency=1s params.fixed_rate=";
  CHECK_MENTIONS(story(world("watchdog", settings + "true")), "22000 A's watchdog sends");
  CHECK_MENTIONS(story(world("watchdog", settings + "false")), "24000 A's watchdog sends");
}

TEST_CASE("each guard refuses what it should") {
  const auto told = [](const std::string& settings) { return story(world("none", settings, "no-lost-update")); };
  CHECK_MENTIONS(told("resource.stock=5"), "2 items were sold, but the stock went from 5 to 4");
  CHECK_MENTIONS(told("resource.stock=5 resource.guard=version"), "the version guard refuses B's write");
  CHECK_MENTIONS(told("resource.stock=5 resource.guard=unique-key"), "the unique-key guard refuses B's write");
  CHECK_MENTIONS(told("resource.stock=5 resource.guard=conditional-update"),
                 "B sells one, and writes the stock: 3");
  CHECK_MENTIONS(told("resource.stock=1 resource.guard=conditional-update"), "refuses B's write");
}

}  // namespace locklab::test
