#include <fmt/format.h>
#include "real/live.hpp"
#include "real/lockstep/comparison.hpp"
#include "real/real_server.hpp"
#include "real/system/fake_clock.hpp"
#include "support/known_verdicts.hpp"
#include "support/model_server.hpp"
#include "support/program.hpp"

namespace locklab::test {
namespace {

using Picker = std::function<std::string(const std::vector<std::string>&)>;

/// Sends random commands to the model and to the real server, a second or two apart.
void compare_random_commands(const Setup& setup, uint32_t sequences,
                             const std::function<std::vector<Command>(const Picker&)>& commands) {
  const std::unique_ptr<RealServer> service = std::move(start_servers(setup, "", ClockMode::Scheduled).front());
  std::set<Value::Kind> kinds;
  for (uint32_t seed = 0; seed < seeds(sequences); ++seed) {
    std::mt19937 random(seed);
    const Picker one_of = [&](const std::vector<std::string>& options) {
      return options[random() % options.size()];
    };
    ModelServer model(setup);
    // At this fraction, a time in whole seconds lasts for the least that the model allows.
    model.time = kEpoch + 999ms;
    service->prepare();
    const std::unique_ptr<Connection> line = service->connect({}, 0);
    std::string so_far;
    for (int step = 0; step < 30; ++step) {
      service->set_clock(model.time += setup.protocol.server == &sql() ? static_cast<int>(random() % 3) * 1s : 0s);
      const std::vector<Command> options = commands(one_of);
      const Command& command = options[random() % options.size()];
      const Value expected = model.run(command, "");
      const Value real = line->run(command);
      so_far += as_typed(command) + "\n";
      INFO(seed << ":\n" << so_far << "model " << as_shown(expected) << "\nreal " << as_shown(real));
      REQUIRE(replies_agree(expected, real));
      kinds.insert(real.kind);
    }
  }
  CHECK(kinds.contains(Value::Kind::Error));
  CHECK(kinds.contains(Value::Kind::List));
}

}  // namespace

TEST_CASE("random statements agree with a real MariaDB") {
  Setup setup = world("sql-table").setup;
  setup.params["found_rows"] = GENERATE(true, false);
  compare_random_commands(setup, 40, [](const Picker& one_of) -> std::vector<Command> {
    const std::string key = one_of({"k", "K", "k ", "it's"});
    const std::string owner = one_of({"a", "A", "b\\", "b"});
    const std::string condition =
        one_of({"expires < NOW()", "NOW() <= expires", "NOT expires >= NOW() OR holds > 1", "owner = 'a'",
                "owner <> 'a' AND holds IS NOT NULL", "holds - 1 <= 0"});
    const std::string insert = "INTO locks (name, owner, holds, expires) VALUES (?, ?, " + one_of({"1", "NULL"}) +
                               ", NOW() + INTERVAL 3 SECOND)";
    const std::string take = "owner = IF(expires < NOW(), VALUES(owner), owner)";
    const std::string renew = "expires = IF(expires < NOW(), VALUES(expires), expires)";
    return {{"INSERT " + one_of({"", "IGNORE "}) + insert, key, owner},
            {fmt::format("INSERT {} ON DUPLICATE KEY UPDATE {}", insert,
                         one_of({take + ", " + renew, renew + ", " + take})),
             key, owner},
            {fmt::format("UPDATE locks SET {} WHERE name = ? AND ({})",
                         one_of({"owner = ?", "holds = holds + 1, owner = ?"}), condition),
             owner, key},
            {"UPDATE locks SET expires = DATE_SUB(NOW(), INTERVAL ? SECOND) WHERE name = ? AND expires >= NOW()",
             "1", key},
            {fmt::format("DELETE FROM locks WHERE ({}) AND name = ?", condition), key},
            {"SELECT owner, holds FROM `locks` WHERE name = ?" + one_of({"", " FOR UPDATE"}), key}};
  });
}

TEST_CASE("random commands agree with a real ZooKeeper") {
  compare_random_commands(world("zookeeper").setup, 15, [](const Picker& one_of) -> std::vector<Command> {
    const std::string session = one_of({"s", "s", "s", "t"});
    const std::string path = one_of({"/a", "/a/b", "/a/n", "/a/n0000000001", "/c/d/e"});
    return {{"connect", session, "9000"},
            {"connect", session, "9000"},
            {one_of({"ping", "ping", "close"}), session},
            {"create", session, path, "x"},
            {"create", session, path, "", one_of({"ephemeral", "sequential"})},
            {"create", session, path, "y", "ephemeral", "sequential"},
            {"set", session, path, "z"},
            {one_of({"get", "exists"}), session, path},
            {"children", session, one_of({"/a", path})},
            {"delete", session, path}};
  });
}

TEST_CASE("random commands agree with a real etcd") {
  compare_random_commands(world("etcd").setup, 15, [](const Picker& one_of) -> std::vector<Command> {
    const std::string lease = one_of({"l", "m"});
    const std::string key = one_of({"a/x", "a/y", "a/b/x", "b"});
    const std::string revision = one_of({"2", "3", "5", "99"});
    return {{"grant", lease, "60"},
            {one_of({"keepalive", "revoke"}), lease},
            {"put", key, "v"},
            {"put", key, "", lease},
            {"create", key, "w", one_of({"", lease}), one_of({"a/", "a/b/"})},
            {"get", key},
            {"last", one_of({"a/", "a/b/"}), revision},
            {"delete", key},
            {"delete", key, revision}};
  });
}

TEST_CASE("whole seconds stretch a real row's lease by up to a second") {
  const Setup setup = world("sql-table").setup;
  const std::unique_ptr<RealServer> service = std::move(start_servers(setup, "", ClockMode::Scheduled).front());
  service->prepare();
  const auto run_at = [&](Duration time, const std::string& statement) {
    service->set_clock(kEpoch + time);
    return service->connect({}, 0)->run({statement});
  };
  run_at(0ms, "INSERT INTO locks (name, expires) VALUES ('k', NOW() + INTERVAL 30 SECOND)");
  CHECK(run_at(30'999ms, "DELETE FROM locks WHERE name = 'k' AND expires < NOW()").is(0));
  CHECK(run_at(31'000ms, "DELETE FROM locks WHERE name = 'k' AND expires < NOW()").is(1));
}

TEST_CASE("each break on the other servers that needs no replica breaks the real one too") {
  for (const KnownVerdict& known : kOtherServers) {
    // A real server's idle timeout follows its own clock, so a live run cannot wait for it.
    if (!known.is_broken || mentions(known.settings, "replicas") || mentions(known.settings, "..10h")) continue;
    CAPTURE(known.protocol, known.settings);
    const Result result = replay_live(world(known.protocol, known.settings, known.check));
    CHECK(result.reason.empty());
    CHECK(result.verdict() == Verdict::Violated);
    CHECK(result.live->commands > 0);
  }
}

TEST_CASE("generated schedules agree with real MariaDB, ZooKeeper and etcd") {
  const std::string protocol = GENERATE("sql-table", "sql-for-update", "zookeeper", "etcd");
  const auto [faults, runs] = GENERATE(table<std::string, uint32_t>(
      {{"faults.pause.max=60s faults.lost_reply.count=2 faults.crash.count=1 faults.partition.max=40s "
        "faults.interrupt.count=1 faults.clock_jump.max=20s faults.error.count=1",
        30},
       {"faults.restart.at=1s..20s faults.clock_drift.max=1%", 1}}));
  const Result result = search_live(
      world(protocol, "clients=3 workload.start=0s..20s workload.attempts=2 " + faults, "owner-release"), {},
      {.runs = seeds(runs)});
  CAPTURE(protocol, faults);
  CHECK(result.reason.empty());
  CHECK(result.live->commands >= seeds(runs));
}

TEST_CASE("what a real database, ZooKeeper or etcd cannot do is refused") {
  const auto [command, cause] = GENERATE(table<std::string, std::string>(
      {{"replay upsert --live --set servers.replicas=1", "no replicas"},
       {"replay upsert --live --server-bin ./none", "apt-get install mariadb-server-core"},
       {"replay curator-tn10-pause --live --server-bin none.jar", "apt-get install zookeeper"},
       {"load --live --set faults.pause.max=1s", "the only fault is crash"}}));
  const Outcome outcome = shell("locklab " + command);
  CHECK(outcome.exit == 2);
  CHECK_MENTIONS(outcome.err, cause);
}

}  // namespace locklab::test
