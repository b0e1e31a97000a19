#include <thread>
#include "real/external/key_prefix_guard.hpp"
#include "real/external/url.hpp"
#include "real/system/child.hpp"
#include "real/system/socket.hpp"
#include "results/document.hpp"
#include "support/program.hpp"
#include "support/support.hpp"
#include "support/waiting_locks.hpp"

namespace locklab::test {

namespace {

/// A server on its real clock, as a user would have it, with a user, a password, and a key of its own.
struct UsersServer {
  Scratch scratch;
  Port port;
  Child child{
      {find_program("redis-server"), "--bind", kLoopback, "--port", std::to_string(port.number()), "--save", "",
       "--dir", scratch / "", "--user", "default", "off", "--user", "carol", "on", ">s3cr@t", "~*", "+@all"},
      {},
      scratch / "log"};
  std::string address = std::string(kLoopback) + ":" + std::to_string(port.number());
  std::string url = "redis://carol:s3cr%40t@" + address + "/3";

  UsersServer() {
    for (int attempt = 0; attempt < 500 && !mentions(read_file(scratch / "log"), "Ready to accept"); ++attempt) {
      std::this_thread::sleep_for(10ms);
    }
    run({"SET", "lock", "theirs"});
  }
  Value run(const Command& command) const { return RedisUrl(url).connect().run(command); }
  bool is_as_it_was() const { return run({"DBSIZE"}).is(1) && run({"GET", "lock"}).is("theirs"); }
};

bool tells_secret(const Outcome& outcome) {
  return mentions(outcome.out + outcome.err, "s3cr") || mentions(outcome.out + outcome.err, "carol");
}

}  // namespace

TEST_CASE("a user's own server breaks in the same way, and is left as it was") {
  const UsersServer server;
  const std::string name = GENERATE("late-del", "stuck-lock");
  const Outcome outcome = shell("locklab replay " + name + " --json --url " + server.url);
  INFO(outcome.out << outcome.err);
  CHECK(outcome.exit == 1);
  CHECK(Json::parse(outcome.out)["live"]["mismatches"] == 0);
  CHECK_FALSE(tells_secret(outcome));
  CHECK(server.is_as_it_was());
}

TEST_CASE("a user's server is left as it was after SIGKILL too") {
  const UsersServer server;
  shell(
      "REDIS_USER=carol REDISCLI_AUTH=s3cr@t REDIS_DB=3 timeout --foreground -s KILL 2 locklab replay stuck-lock "
      "--url redis://" +
      server.address);
  for (int attempt = 0; attempt < 500 && !server.is_as_it_was(); ++attempt) std::this_thread::sleep_for(10ms);
  CHECK_MENTIONS(server.run({"INFO", "commandstats"}).text, "cmdstat_setnx");
  CHECK(server.is_as_it_was());
}

TEST_CASE("a run that misses its timing is inconclusive") {
  const UsersServer server;
  server.run({"CLIENT", "PAUSE", "3000", "WRITE"});
  const Outcome outcome = shell("locklab replay late-del --url " + server.url);
  CHECK(outcome.exit == 3);
  CHECK_MENTIONS(outcome.out, "missed its timing");
  const Outcome edge = shell(
      "locklab replay late-del-fixed --check mutual-exclusion --set workload.work=1s..29951ms --url " + server.url);
  CHECK(edge.exit == 3);
  CHECK_MENTIONS(edge.out, "no real clock can hit");
}

TEST_CASE("what a user's server cannot do is refused, and no secret is shown") {
  const UsersServer server;
  const auto refused = [](const std::string& words) {
    const Outcome outcome = shell("locklab " + words);
    CHECK(outcome.exit == 2);
    CHECK_FALSE(tells_secret(outcome));
    return outcome.err;
  };
  CHECK_MENTIONS(refused("replay eviction --url " + server.url), "evict is a server fault");
  CHECK_MENTIONS(refused("replay short-lease --protocol redlock --url " + server.url), "5 nodes");
  CHECK_MENTIONS(refused("replay late-del --url redis://carol:s3cr-wrong@" + server.address),
                 "refused the user or the password");
  CHECK_MENTIONS(refused("replay late-del --url=" + server.url + "/x"), "expected");
  CHECK_MENTIONS(refused("search --url " + server.url), "--url");
  CHECK_MENTIONS(refused("replay --live " + server.url), "URL");
}

TEST_CASE("a URL is read as Redis clients read it") {
  const RedisUrl whole("redis://me:p%40ss:w@rd@[::1]:7000/2");
  CHECK(std::tie(whole.user, whole.password, whole.host, whole.port, whole.database) ==
        std::tuple("me", "p@ss:w@rd", "::1", 7000, "2"));
  CHECK(RedisUrl("redis://:word@localhost").password == "word");
  CHECK(RedisUrl("redis://localhost/").port == 6379);
}

TEST_CASE("a Lua lock plays on a user's own server, and reaches only keys with the prefix") {
  const UsersServer server;
  const Scratch folder;
  folder.write("watch.lua", kWaitingLocks.at("watch"));
  folder.write("thief.lua", acquiring("c:call('EVAL', \"redis.call('del', 'lo' .. 'ck')\", 0) return true"));
  const std::string replay = "locklab replay short-lease --url " + server.url + " --protocol ";
  CHECK(shell(folder, replay + "watch.lua").exit == 1);
  const Outcome refused = shell(folder, replay + "thief.lua");
  CHECK(refused.exit == 2);
  CHECK_MENTIONS(refused.err, "only names that contain c.key");
  CHECK(server.is_as_it_was());
}

TEST_CASE("a script that behaves otherwise on a real server is still fenced in") {
  const UsersServer server;
  KeyPrefixGuard fence("mine:");
  for (const char* script :
       {"redis.call('del', 'lock')", "redis.pcall('mset', 'mine:a', 1, 'lock', 2)", "redis.call('flushdb')",
        "_G.redis.call('del', 'lock')", "getfenv(0).redis.call('del', 'lock')",
        "loadstring('redis.call(\"del\", \"lock\")')()", "server.call('del', 'lock')"}) {
    CAPTURE(script);
    CHECK(server.run(*fence.confined({"EVAL", script, "0"})).failed());
  }
  CHECK(server.run(*fence.confined({"EVAL", "return redis.call('EXISTS', 'a:mine:b')", "0"})).is(0));
  CHECK_MENTIONS(refusal([&] { fence.confined({"DEL", "mine:a", "lock"}); }), "\"lock\"");
  CHECK(server.is_as_it_was());
}

}  // namespace locklab::test
