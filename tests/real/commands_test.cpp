#include "sim/servers/redis/commands.hpp"
#include <set>
#include "real/lockstep/comparison.hpp"
#include "real/redis/server.hpp"
#include "sim/servers/redis/interpreter.hpp"
#include "support/model_server.hpp"
#include "support/support.hpp"

namespace locklab::test {
namespace {

class RandomCommands {
 public:
  RandomCommands(uint32_t seed, const FakeClock& clock) : random_(seed), clock_(clock), favourite_(seed % 4) {}

  Command next() {
    const size_t family = random_() % 2 == 0 ? favourite_ : random_() % 7;
    const std::vector<Command> commands = family == 0   ? strings()
                                          : family == 1 ? hashes()
                                          : family == 2 ? lists()
                                          : family == 3 ? sorted_sets()
                                          : family == 4 ? expiry()
                                          : family == 5 ? transactions()
                                                        : others();
    Command command = commands[random_() % commands.size()];
    if (random_() % 40 == 0 && command[0] != "WAIT" && command[0] != "SCRIPT" && command[0] != "EXEC")
      command.resize(1);
    if (random_() % 5 != 0 || family > 4 || command[0].starts_with('B')) return command;

    const std::string call = one_of({"redis.call(unpack(ARGV))", "redis.pcall(unpack(ARGV))"});
    const std::string script = one_of(
        {"return " + call, "return {type(" + call + "), 1.9, false, 'x', nil, 2}", "return " + call + " == 'OK'",
         "local r = " + call + " redis.call('pexpire', KEYS[1], 12 / 4) return r", call + " missing = 1"});
    command.insert(command.begin(), {"EVAL", script, "2", "a", "b"});
    return command;
  }

 private:
  std::string one_of(const std::vector<std::string>& options) { return options[random_() % options.size()]; }
  std::string key() { return one_of({"a", "a", "b"}); }
  std::string word() { return one_of({"x", "1", "-1", "0", "3", "01", "1.5", "", "9223372036854775807"}); }
  std::string item() { return one_of({"x", "y", "z"}); }
  std::string place() { return one_of({"0", "1", "2", "-1", "-2", "-9", "9", "x"}); }
  std::string score() { return one_of({"1", "2", "2.5", "-3", "1700000030000", "x"}); }
  std::string bound() { return one_of({"-inf", "+inf", "1", "(1", "2.5", "(2.5", "x"}); }
  std::string ttl() { return one_of({"1", "2", "5", "20", "0", "-1", "x"}); }
  /// Never the present, on which servers differ.
  std::string time(Duration unit) {
    return std::to_string(clock_.reading() / unit + std::stoi(one_of({"-5", "2", "9"})));
  }

  std::vector<Command> strings() {
    return {
        {"GET", key()},
        {"SET", key(), word()},
        {"SET", key(), word(), "NX", "PX", ttl()},
        {"SETNX", key(), word()},
        {"set", key(), word(), one_of({"nx", "XX", "GET", "KEEPTTL", "PX"}), one_of({"NX", "GET", "KEEPTTL", "5"})},
        {"SET", key(), word(), one_of({"EX", "PX"}), ttl(), one_of({"XX", "GET", "KEEPTTL"})},
        {"SET", key(), word(), "PXAT", time(1ms)},
        {"SET", key(), word(), "EXAT", time(1s)},
        {one_of({"SETEX", "PSETEX"}), key(), ttl(), word()},
        {"GETSET", key(), word()},
        {"GETDEL", key()},
        {"GETEX", key(), "PX", one_of({"1", "5"})},
        {"GETEX", key(), "PERSIST"},
        {"MGET", key(), key()},
        {one_of({"MSET", "MSETNX"}), key(), word(), key(), word()},
        {one_of({"INCR", "DECR"}), key()},
        {one_of({"INCRBY", "DECRBY"}), key(), word()},
        {"SET", key(), item()},
        {"SET", key(), item(), "IFEQ", item()},
        {"SET", key(), item(), "IFEQ", item(), "PX", "5"},
        {"SET", key(), item(), "IFNE", item()},
        {"DELEX", key(), one_of({"IFEQ", "IFNE"}), item()},
        {"DELIFEQ", key(), item()}};
  }
  std::vector<Command> hashes() {
    return {{one_of({"HSET", "HMSET"}), key(), item(), word()},
            {"HSETNX", key(), item(), word()},
            {one_of({"HGET", "HEXISTS"}), key(), item()},
            {one_of({"HDEL", "HMGET"}), key(), item(), item()},
            {"HINCRBY", key(), item(), word()},
            {one_of({"HLEN", "HGETALL", "HKEYS", "HVALS"}), key()}};
  }
  std::vector<Command> lists() {
    return {{one_of({"LPUSH", "RPUSH"}), key(), item(), item()},
            {one_of({"LPOP", "RPOP", "LLEN"}), key()},
            {"LINDEX", key(), place()},
            {one_of({"LRANGE", "LTRIM"}), key(), place(), place()},
            {"LREM", key(), place(), item()},
            {one_of({"BLPOP", "BRPOP"}), key(), key(), "1"}};
  }
  std::vector<Command> sorted_sets() {
    return {{"ZADD", key(), score(), item(), score(), item()},
            {"ZINCRBY", key(), score(), item()},
            {"ZADD", key(), one_of({"NX", "XX", "GT", "LT"}), one_of({"CH", "XX"}), score(), item()},
            {one_of({"ZSCORE", "ZRANK", "ZREM"}), key(), item()},
            {one_of({"ZCARD", "ZPOPMIN"}), key()},
            {one_of({"ZRANGE", "ZREMRANGEBYRANK"}), key(), place(), place()},
            {"ZRANGE", key(), "0", "-1", "WITHSCORES"},
            {one_of({"ZCOUNT", "ZRANGEBYSCORE", "ZREMRANGEBYSCORE"}), key(), bound(), bound()},
            {"ZRANGEBYSCORE", key(), bound(), bound(), "WITHSCORES", "LIMIT", place(), place()}};
  }
  std::vector<Command> expiry() {
    return {{one_of({"EXPIRE", "PEXPIRE"}), key(), ttl()},
            {"PEXPIRE", key(), ttl(), one_of({"NX", "XX", "GT", "LT", "no"})},
            {"PEXPIREAT", key(), time(1ms)},
            {"EXPIREAT", key(), time(1s)},
            {one_of({"PERSIST", "TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME", "TYPE"}), key()},
            {one_of({"DEL", "UNLINK", "EXISTS"}), key(), key()}};
  }
  std::vector<Command> transactions() {
    return {{"WATCH", key()}, {"MULTI"}, {"EXEC"}, {one_of({"DISCARD", "UNWATCH", "EXEC"})}};
  }
  std::vector<Command> others() {
    const std::string script = one_of({"return 1", "return redis.sha1hex('a')"});
    return {{"PING"},
            {"PUBLISH", key(), word()},
            {"WAIT", "0", "1"},
            {"EVAL", script, "0"},
            {"SCRIPT", "LOAD", script},
            {"EVALSHA", redis_model::sha1_of(script), "0"},
            {"SCRIPT", "EXISTS", redis_model::sha1_of(script)},
            {"EVAL", "local t = redis.call('time') return t[1] * 1000 + math.floor(t[2] / 1000)", "0"}};
  }

  std::mt19937 random_;
  const FakeClock& clock_;
  size_t favourite_;
};

/// The newer commands, by what each needs of the server. No server has them all: see `make test-newer`.
std::string novelty_of(const Command& command) {
  for (const char* word : {"DELEX", "DELIFEQ", "IFNE", "IFEQ"}) {
    if (std::ranges::count(command, word) != 0) return word;
  }
  return "";
}

std::set<std::string> novelties_known_to(RedisServer& server) {
  std::set<std::string> known{""};
  for (const Command& command : std::vector<Command>{
           {"DELEX", "a"}, {"DELIFEQ", "a", "x"}, {"SET", "a", "x", "IFNE", "x"}, {"SET", "a", "x", "IFEQ", "x"}}) {
    if (!server.run(command).failed()) known.insert(novelty_of(command));
  }
  return known;
}

}  // namespace

TEST_CASE("random command sequences agree with a real server on every reply and TTL") {
  ServerSite site;
  FakeClock clock;
  RedisServer server(site, &clock, Persistence::None, "redis");
  const std::set<std::string> known = novelties_known_to(server);
  std::set<std::string> tried{"subscribe", "time"};  // these two have tests of their own
  for (uint32_t seed = 0; seed < seeds(300); ++seed) {
    RandomCommands commands(seed, clock);
    std::mt19937 random(seed);
    ModelServer model;
    server.run_all({{"FLUSHALL"}, {"SCRIPT", "FLUSH"}});
    std::array connections{server.new_connection(), server.new_connection()};
    std::array is_queueing{false, false};
    std::string so_far;
    for (int step = 0; step < 40; ++step) {
      clock.set(model.time = clock.reading() + Duration(random() % 3));
      const Command command = commands.next();
      tried.insert(lower_case(command[0]));
      if (!known.contains(novelty_of(command))) continue;
      const size_t sender = random() % 4 / 3;
      server.run_all({});
      if (is_queueing.at(sender) && (command[0] == "MULTI" || command[0] == "WATCH")) continue;
      const Value expected = model.run(command, std::to_string(sender));
      is_queueing.at(sender) =
          command[0] == "MULTI" || (is_queueing.at(sender) && command[0] != "EXEC" && command[0] != "DISCARD");
      if (command[0].starts_with('B') && expected.is_nil()) continue;  // it would block
      const Value real = connections.at(sender).run(command);
      so_far += std::to_string(sender) + " " + as_typed(command) + "\n";
      INFO(seed << ":\n" << so_far << "model " << as_shown(expected) << "\nreal " << as_shown(real));
      REQUIRE(replies_agree(expected, real));
      for (const char* key : {"a", "b"}) REQUIRE(model.run({"PTTL", key}, "") == server.run({"PTTL", key}));
    }
  }
  for (const auto& [name, handler] : redis_model::all_handlers()) {
    CAPTURE(name);
    // The model has one line of INFO, which the runs with replicas compare.
    CHECK((tried.contains(name) || name == "info"));
  }
}

TEST_CASE("the conditional SET and deletes do what the scripts that they replace do on a real server") {
  ServerSite site;
  FakeClock clock;
  RedisServer server(site, &clock, Persistence::None, "redis");
  const auto [command, script] = GENERATE(table<Command, std::string>(
      {{{"SET", "k", "new", "IFEQ", "x"}, "return redis.call('get', 'k') == 'x' and redis.call('set', 'k', 'new')"},
       {{"SET", "k", "new", "IFNE", "x", "PX", "9"},
        "return redis.call('get', 'k') ~= 'x' and redis.call('set', 'k', 'new', 'PX', 9)"},
       {{"DELEX", "k", "IFEQ", "x"}, "return redis.call('get', 'k') == 'x' and redis.call('del', 'k') or 0"},
       {{"DELEX", "k", "IFNE", "x"}, "return redis.call('get', 'k') ~= 'x' and redis.call('del', 'k') or 0"},
       {{"DELIFEQ", "k", "x"}, "return redis.call('get', 'k') == 'x' and redis.call('del', 'k') or 0"}}));
  for (const Command& before :
       std::vector<Command>{{"DEL", "k"}, {"SET", "k", "x", "PX", "5"}, {"SET", "k", "y", "PX", "5"}}) {
    ModelServer model;
    model.run(before);
    server.order(before);
    CHECK(model.run(command) == server.run({"EVAL", script, "0"}));
    for (const char* look : {"GET", "PTTL"}) CHECK(model.run({look, "k"}) == server.run({look, "k"}));
  }
}

}  // namespace locklab::test
