#include <fmt/format.h>

#include <regex>

#include "checker/control.hpp"
#include "results/json.hpp"
#include "support/program.hpp"

namespace locklab::test {
namespace {

struct Answer {
  std::string command;
  std::vector<int> exits;
  /// A pattern that its output has.
  std::string says{};
};

/// Each of these once got a wrong "safe", a false alarm, a crash or a hang.
const std::vector<Answer> kAnswers{
    {"verify --protocol lua-release --set params.ttl=2min --set workload.work=1s..10min --check mutual-exclusion",
     {1}},
    {"search --protocol lua-release --set params.ttl=2min --set workload.work=1s..10min --check mutual-exclusion",
     {1}},
    {"verify --protocol redisson --set params.ttl=90s --set faults.pause.max=1h --check mutual-exclusion", {1}},
    {"verify --protocol lua-release --set params.ttl=2min --set workload.work=1s..10min --set "
     "workload.start=0s..60s --check mutual-exclusion",
     {0, 3},
     "workload.start"},
    {"verify --protocol steal-late.lua --set clients=3 --set workload.work=500ms --check mutual-exclusion", {1}},
    {"verify --protocol plain-del --set faults.pause.max=60s --set faults.pause.during=release --check "
     "owner-release",
     {1}},
    {"verify --protocol timer-vararg.lua --check mutual-exclusion", {1}},
    {"verify --protocol token-hash.lua --set workload.retry=5s --set workload.attempts=unlimited --check "
     "mutual-exclusion",
     {1}},
    {"verify --protocol sorted-by-server.lua --set network.latency=10ms --set workload.work=1s..2s --set "
     "workload.start=0s..3s --check mutual-exclusion",
     {1, 3}},
    {"verify --protocol shared-globals.lua --check mutual-exclusion", {1, 2}},
    {"verify --protocol poll-in-a-task.lua --set clients=3 --check fairness", {1}},
    {"verify --protocol lifo.lua --set clients=1 --set workload.threads=3 --check fairness", {1}},
    {"verify --protocol redisson --check fairness", {1, 3}},
    {"verify --protocol confirm-forgets-return.lua --set resource.stock=100 --check no-lost-update", {2, 3}},
    {"verify --protocol slips.lua", {0}},
    {"verify --protocol slips.lua --set params.slip=misspelt-param", {2}, "checks_owner"},
    {"verify --protocol slips.lua --set params.slip=fresh-token", {1}},
    {"verify --protocol slips.lua --set params.slip=release-hangs --set workload.rounds=3", {1}},
    {"margin --protocol slips.lua --set params.slip=fixed-lease --vary params.ttl --check mutual-exclusion",
     {2, 3}},
    {"margin listed-work.json --vary workload.work", {2, 3}},
    {"verify --protocol redlock --set clients=4 --set faults.pause.max=1s --set faults.crash.count=1 --set "
     "recover_within=5s --check mutual-exclusion --check no-deadlock --time 1s --jobs 1",
     {1}},
    {"verify --protocol plain-del --set faults.partition.max=60s --check owner-release", {1}},
    {"verify --protocol plain-del --set faults.partition.max=7s --check owner-release", {1}},
    {"search --protocol curator-mutex --set faults.partition.max=1s --check no-deadlock --runs 100000", {0}},
    {"verify --protocol sql-for-update --set faults.partition.max=60s", {0, 1}, "restart|violated\""},
    {"verify --protocol wait-count-ignored.lua --set servers.replicas=1 --set faults.failover.stale=0s..90s "
     "--check mutual-exclusion",
     {1}},
    {"verify --protocol etcd --set workload.work=1s..90s --set faults.failover.count=1 --check mutual-exclusion",
     {1}},
    {"verify --protocol zookeeper --set params.ttl=60s --set workload.work=1s..90s --set faults.pause.max=35s "
     "--check mutual-exclusion",
     {1}},
    {"verify --protocol redis-py --set faults.restart.persistence=snapshot --check no-deadlock", {1}},
    {"verify --protocol two-time-zones.lua --check mutual-exclusion", {1, 2, 3}},
    {"verify --protocol same-second.lua --check no-deadlock", {1, 3}},
    {"verify --protocol stamped-row.lua --check owner-release", {1}},
    {"search --protocol lapsed-takeover.lua --set workload.work=1s..40s --check owner-release --runs 20000", {0}},
    {"verify --protocol watch-multi.lua --set faults.crash.count=1 --set faults.error.count=1 --check no-deadlock",
     {0, 1}},
    {"verify --protocol slips.lua --set params.slip=endless-mutex --time 3s", {2}},
    {"verify --protocol slips.lua --set params.slip=deep-pattern", {2}},
    {"verify --protocol slips.lua --set params.slip=hidden-key", {0, 2}},
    {"verify --protocol redlock --set servers.nodes=27 --set faults.partition.max=1s --time 1s", {0, 1, 3}},
    {"search --protocol wait-after-read.lua --set workload.start=0s..100ms --check no-deadlock --live --runs 100",
     {0}},
    {"search --protocol upper-table.lua --set workload.start=0s..100ms --live --runs 3", {0}},
    {"verify --protocol long-bracket-begin.lua --check mutual-exclusion", {0}},
    {"margin --protocol lua-release --set workload.work=1s..10min --check mutual-exclusion --vary params.ttl "
     "--range 1s..15min",
     {0},
     R"("safe": 600050,\s*"unsafe": 600049)"},
    {"margin --protocol steal-late.lua --set clients=3 --set workload.work=500ms --check mutual-exclusion --vary "
     "params.ttl --range 1s..30s",
     {0},
     "unsafe all the way"},
    {"margin --protocol lua-release --set faults.crash.count=1 --check no-deadlock --vary params.ttl --range "
     "1s..2min",
     {0},
     R"("safe": 599\d\d)"},
    {"search --protocol steal-late.lua --set clients=3 --set workload.work=500ms --check mutual-exclusion --runs "
     "20000",
     {1}},
    {"search --protocol lua-release --set params.ttl=2min --set workload.work=1s..10min --set "
     "workload.start=0s..60s --runs 1000",
     {0},
     "workload.start"},
    {"verify --protocol settle-comment.lua --set faults.failover.down=0s..1s --check mutual-exclusion", {0}},
    {"verify --protocol settle-comment.lua --set faults.failover.down=0s..1s --set faults.failover.count=2 --check "
     "mutual-exclusion",
     {1}},
    {"verify --protocol settle-comment.lua --check release-frees", {0}},
    {"verify --protocol timer-vararg.lua --check mutual-exclusion --reference", {1}},
    {"load --set workload.rounds=1 --vary workload.rest=1s,2s", {2}, "only one round"},
    {"verify short-lease --set params.ttl=61s", {1}}};

}  // namespace

TEST_CASE("what once passed wrongly, crashed or hung has its right answer") {
  for (const Answer& answer : kAnswers) {
    const Outcome outcome =
        shell("cd " LOCKLAB_SOURCE "/tests/locks && timeout 300 locklab " + answer.command + " --json");
    INFO(answer.command << "\n" << outcome.err << outcome.out.substr(0, 1'000));
    CHECK(std::ranges::count(answer.exits, outcome.exit) == 1);
    CHECK(std::regex_search(outcome.err + outcome.out.substr(0, 3'000), std::regex(answer.says)));
  }
}

TEST_CASE("a loop that lets no time pass is refused") {
  const auto [body, settings] = GENERATE(
      table<std::string, std::string>({{"while true do c:spawn(function() end):join() end", ""},
                                       {"local function again() c:spawn(again) end again()", ""},
                                       {"while true do c:call('PING') end", "--set network.latency=0ms"}}));
  const Scratch folder;
  folder.write("my.lua", acquiring(body));
  const Outcome outcome = shell(folder, "timeout 300 locklab verify --protocol my.lua " + settings);
  CHECK(outcome.exit == 2);
  CHECK_MENTIONS(outcome.err, "does not end");
}

TEST_CASE("an interrupted --expect has no answer, even in the middle of a long run") {
  const Outcome outcome = shell(
      "timeout --foreground --preserve-status -s INT 1 locklab search short-lease-fixed --set "
      "params.renew_every=1ms "
      "--set workload.work=1h --runs 1000000 --expect");
  CHECK(outcome.exit == 3);
  CHECK(shell("timeout --foreground --preserve-status -s INT 1 locklab search short-lease-fixed --time 1h --expect")
            .exit == 3);
}

TEST_CASE("a file of countless values is refused before it fills the memory") {
  std::string text = R"({"clients": [{})";
  for (size_t count = 0; count < 1'600'000; ++count) text += ",{}";
  CHECK_MENTIONS(refusal([&] { Document::parse(text + "]}", "big.json"); }), "big.json:1: the JSON has more than");
}

TEST_CASE("each format of a result carries its warnings") {
  const Scratch folder;
  REQUIRE(
      shell(folder, "locklab verify --set workload.rest=5s --out r.html --out r.md --out r.xml --out r.svg").exit ==
      0);
  for (const char* file : {"r.html", "r.md", "r.xml", "r.svg"})
    CHECK_MENTIONS(read_file(folder / file), "there is only one round");
}

TEST_CASE("a new scenario is no narrower than the default, and an exercise takes no cheap fix") {
  const Scratch folder;
  REQUIRE(shell(folder, "locklab new five --from npm-redlock-5 && locklab new mine --from lua-release").exit == 0);
  const Setup setup = load_scenario(folder / "five.json").setup;
  CHECK(!setup.workload.start);
  CHECK(setup.servers.nodes == 5);
  CHECK(setup.check == world("lua-release").setup.check);
  const std::string exercise = "locklab verify mine.json --check mutual-exclusion ";
  CHECK(shell(folder, exercise + "--set params.ttl=61s").exit == 1);
  CHECK(shell(folder, exercise + "--protocol watchdog").exit == 0);
}

}  // namespace locklab::test
