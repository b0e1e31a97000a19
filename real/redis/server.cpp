#include "real/redis/server.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <fstream>
#include <thread>

#include "checker/control.hpp"
#include "results/files.hpp"

namespace locklab {
namespace {

// A diskless sync waits for a wall clock that stands still, and Valkey takes a second to load a copy from
// its disk. A step of the clock would time the replication link
// out, and pings would mix with the writes in its stream.
constexpr const char* kConfiguration = R"(bind {host}
port {port}
dir {folder}
requirepass {password}
masterauth {password}
save ""
appendonly {journal}
appendfsync {sync}
auto-aof-rewrite-percentage 0
maxmemory-policy volatile-lru
enable-debug-command local
hz 500
repl-diskless-sync no
repl-diskless-load swapdb
repl-timeout 1000000000
repl-ping-replica-period 1000000000
)";

}  // namespace

ServerSite::ServerSite(const std::string& program)
    : program_(find_server(program, "redis-server", "redis-server")) {}

std::filesystem::path ServerSite::new_folder() {
  std::filesystem::path folder = folder_.path() / std::to_string(++folders_);
  create_directory(folder);
  return folder;
}

RedisServer::RedisServer(ServerSite& site, const FakeClock* clock, Persistence persistence, std::string name)
    : site_(site),
      clock_(clock),
      name_(std::move(name)),
      folder_(site.new_folder()),
      daemon_(name_, folder_, kPatience) {
  // Under everysec the schedule says what has reached the disk, so the server need not sync at all.
  std::ofstream(folder_ / "redis.conf")
      << fmt::format(kConfiguration, fmt::arg("host", kLoopback), fmt::arg("port", port_.number()),
                     fmt::arg("folder", as_typed({folder_})), fmt::arg("password", site.password()),
                     fmt::arg("journal", persistence >= Persistence::EverySecond ? "yes" : "no"),
                     fmt::arg("sync", persistence == Persistence::Always ? "always" : "no"));
  start();
}

RedisServer::~RedisServer() {
  kill();
  std::error_code left_to_the_janitor;
  remove_all(folder_, left_to_the_janitor);
}

std::string RedisServer::save() {
  // A full copy for a replica may still be under way.
  wait_until("save a snapshot", [&] { return !run({"SAVE"}).failed(); });
  return read_file(folder_ / "dump.rdb");
}

void RedisServer::start(const std::optional<std::string>& snapshot) {
  // A full copy for a replica leaves this behind, and a server with no persistence must come back empty.
  remove(folder_ / "dump.rdb");
  if (snapshot) write_file(folder_ / "dump.rdb", *snapshot);
  daemon_.start({site_.program(), folder_ / "redis.conf"}, clock_ != nullptr ? clock_->environment() : Command{});
}

void RedisServer::start_empty() {
  remove_all(folder_ / "appendonlydir");
  start();
}

void RedisServer::kill() {
  daemon_.kill();
  connection_.reset();
  clock_seen_.reset();
}

void RedisServer::connect() {
  wait_until("start", [&] {
    try {
      connection_.emplace(kLoopback, port_.number());
      return connection_->run_all({{"AUTH", site_.password()}, {"EXISTS", "any"}}).back().is(0);
    } catch (const Unreachable&) {
      return false;
    }
  });
  if (clock_ == nullptr) return daemon_.note_that_it_works();
  // The server's own sweep runs in real time, and would race with the schedule.
  const Value reply = connection_->run({"DEBUG", "SET-ACTIVE-EXPIRE", "0"});
  if (reply.failed()) fail("refused DEBUG SET-ACTIVE-EXPIRE: " + reply.text);
}

// Valkey sees a step up to a millisecond late.
void RedisServer::follow_clock() {
  wait_until("follow the clock that locklab sets (is it linked statically?)", [&] {
    const Value time = connection_->run({"TIME"});
    return time.items.size() == 2 && Duration(std::atoll(time.items[0].text.c_str()) * 1000 +
                                              std::atoll(time.items[1].text.c_str()) / 1000) == clock_->reading();
  });
  clock_seen_ = clock_->reading();
  daemon_.note_that_it_works();
}

std::vector<Value> RedisServer::run_all(const std::vector<Command>& commands) {
  invariant(is_running(), "only a running server is asked anything");
  try {
    if (!connection_) connect();
    if (clock_ != nullptr && clock_seen_ != clock_->reading()) follow_clock();
    return connection_->run_all(commands);
  } catch (const Unreachable& cause) {
    fail(fmt::format("stopped answering: {}", cause.what()));
  }
}

RedisConnection RedisServer::new_connection(Duration patience) const {
  RedisConnection connection(kLoopback, port_.number(), patience);
  connection.run({"AUTH", site_.password()});
  return connection;
}

Value RedisServer::order(const Command& command) {
  Value reply = run(command);
  if (reply.failed()) fail(fmt::format("refused {}: {}", command.front(), reply.text));
  return reply;
}

std::filesystem::path RedisServer::journal() const {
  std::error_code missing;
  for (const auto& file : std::filesystem::directory_iterator(folder_ / "appendonlydir", missing)) {
    if (file.path().string().ends_with(".incr.aof")) return file.path();
  }
  fail("has no append-only file");
}

}  // namespace locklab
