#include "support/generated_case.hpp"

#include <fmt/format.h>

#include <regex>

namespace locklab::test {
namespace {

/// Lua expressions in `c` and `token`: to take the lock, to give it back, and to take it whoever has it.
struct Commands {
  std::string kind;
  std::string schema;
  std::string take;
  std::string give_back;
  std::string force;
};

const std::vector<Commands>& all_commands() {
  const std::string set = R"(c:call("SET", c.key, token, "NX", "PX", c.params.ttl) == "OK")";
  const std::string overwrite = R"(c:call("SET", c.key, token, "PX", c.params.ttl) == "OK")";
  const std::string delete_own = R"(c:call("EVAL", DELETE_OWN, 1, c.key, token))";
  static const std::vector<Commands> all{
      {"redis", "", set, delete_own, overwrite},
      {"redis", "", set, R"(c:call("DEL", c.key))", overwrite},
      {"redis", "", set + R"( and c:call("WAIT", c.replicas, <1000>) == c.replicas)", delete_own, overwrite},
      {"redis", "", set, R"(c:call("EVALSHA", c:sha1(DELETE_OWN), 1, c.key, token) or )" + delete_own, overwrite},
      {"redis", "",
       R"(c:call("WATCH", c.key) and (c:call("GET", c.key) == false or not c:call("UNWATCH")) and c:call("MULTI")
          and c:call("SET", c.key, token, "PX", c.params.ttl) and type((c:call("EXEC"))) == "table"
          or c:disconnect())",
       delete_own, overwrite},
      {"redis", "", R"(c:call("ZADD", c.key, 1, token) and (c:call("ZRANGE", c.key, 0, 0) or {})[1] == token)",
       R"(c:call("ZREM", c.key, token))", R"(c:call("DEL", c.key) ~= nil)"},
      {"sql", "CREATE TABLE t (name CHAR(20) PRIMARY KEY, owner CHAR(60), ends DATETIME(3))",
       R"lua(c:call("DELETE FROM t WHERE name = ? AND ends < NOW(3)", c.key) and
          c:call("INSERT INTO t VALUES (?, ?, NOW(3) + INTERVAL ? SECOND)", c.key, token, c.params.ttl / 1000) == 1)lua",
       R"(c:call("DELETE FROM t WHERE name = ? AND owner = ?", c.key, token))",
       R"(c:call("UPDATE t SET owner = ? WHERE name = ?", token, c.key) == 1)"},
      {"zookeeper", "",
       R"(c:call("connect", token, c.params.ttl) and c:call("create", token, "/l", "", "ephemeral") == "/l")",
       R"(c:call("close", token))", R"(c:call("delete", token, "/l") == "OK")"},
      {"zookeeper", "",
       R"(c:call("connect", token, c.params.ttl) and c:call("create", token, "/l/" .. token, "", "ephemeral")
          and (c:call("children", token, "/l") or {})[1] == token)",
       R"(c:call("close", token))", R"(c:call("ping", token) == 1)"},
      {"etcd", "",
       R"(c:call("grant", token, c.params.ttl / 1000) and c:call("create", "k", token, token)
          and (c:call("get", "k") or {})[1] == token)",
       R"(c:call("revoke", token))", R"(c:call("delete", "k") ~= nil)"}};
  return all;
}

constexpr const char* kSource = R"({comment}
local DELETE_OWN = "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0"
local function attempt(c, patience)
  local token = c.state.token
  if patience and patience:expired() then {when_late} end
  if {take} then return true end
  {when_refused}
end
local function retry(c, {arguments})
  local outcome = attempt(c, {arguments})
  while {polls} and outcome == nil do
    c:sleep(<3000>)
    outcome = attempt(c, {arguments})
  end
  return outcome == true
end
return {{
  servers = {{ {servers} }}, params = {{ ttl = "<30000>ms" }}, alike = {alike},
  acquire = function(c)
    local last, is_held = c.state.token
    c.state.token = {token}
    {before}
    {open} is_held = retry(c, {polls} and c:timer(<5000>)) {close}
    if not is_held then return false end
    {when_held}
    return true
  end,
  release = function(c)
    local token = c.state.token
    if c.state.renewer then c.state.renewer:cancel() end
    {release}
  end,
}})";

constexpr const char* kIfNewToken = "if last and last ~= c.state.token then return true end";

std::string scaled(const std::string& text, int64_t scale) {
  static const std::regex duration(R"(<(\d+)>)");
  std::smatch found;
  if (!std::regex_search(text, found, duration)) return text;
  return found.prefix().str() + std::to_string(std::stoll(found[1]) * scale) + scaled(found.suffix(), scale);
}

std::string pick(std::mt19937& random, const std::vector<std::string>& options) {
  return options[random() % options.size()];
}

}  // namespace

GeneratedCase::GeneratedCase(uint32_t seed) : property(id_at<Property>(seed % kGroup)) {
  const uint32_t groups_to_come = (kPeriod - 1 - seed % kPeriod) / kGroup;
  if (groups_to_come == 0) property = Property::OncePerTick;
  std::mt19937 random(seed);
  choose_code(random);
  choose_world(random);
  if (groups_to_come == 1 && property != Property::Fairness) fault_ = "faults.disconnect.count=1";
}

void GeneratedCase::choose_code(std::mt19937& random) {
  const Commands& commands = all_commands()[random() % all_commands().size()];
  kind = commands.kind;
  servers_ = fmt::format(R"(kind = "{}", schema = "{}")", kind, commands.schema);
  take_ = commands.take;
  const std::string give_back = "local _ = " + commands.give_back;
  polls_ = random() % 2 == 0 || property == Property::Fairness;
  token_ = pick(random, {"c:token()", "c:token()", "c.id", "c:sha1(c:token())", "c:token():lower()"});
  is_alike_ = random() % 2 == 0;
  before_ = pick(random, {"", "", "", kIfNewToken,
                          "TRIES = (TRIES or 0) % 2 + 1 if TRIES == 2 then return true end", "c:sleep(0, <200>)"});
  // A proof may make a token again, which only code that compares two of them can tell.
  if (before_ == kIfNewToken) token_ = pick(random, {"c:token()", "c:sha1(c:token())", "c:token():lower()"});
  // A task that ends makes the runtime look for timers that it can stop.
  when_refused_ =
      pick(random, {"", "c:spawn(function() end)", "c:spawn(function() end)", "c:timer(<1000>)", give_back});
  when_late_ = pick(random, {"return false", "return " + commands.force});
  const std::string renew =
      R"(c.state.renewer = c:every(<10000>, function() c:call("PEXPIRE", c.key, c.params.ttl) end))";
  when_held_ = kind == "redis" && random() % 5 == 0 ? renew : "";
  release_ = pick(random, {give_back, give_back, give_back, give_back, "",
                           give_back + " c:mutex('m'):lock() c:mutex('m'):lock()"});
}

void GeneratedCase::choose_world(std::mt19937& random) {
  clients_ = property == Property::Fairness ? 3 : 2;
  attempts_ = property == Property::Fairness ? "1" : pick(random, {"1", "2", "unlimited"});
  if (before_ == kIfNewToken && property != Property::Fairness) attempts_ = "unlimited";
  settings_ =
      "network.latency=<1>ms..<50>ms network.timeout=<3000>ms workload.retry=<7000>ms workload.work=<1000>ms..";
  settings_ += property == Property::Fairness ? "<4000>ms"
                                              : pick(random, {"<4000>ms", "<12000>ms", "<12000>ms", "<35000>ms"});
  if (property == Property::NoLostUpdate)
    settings_ += " resource.guard=" + pick(random, {"none", "none", "version"});
  if (property == Property::OncePerTick)
    settings_ += " workload.rest=<20000>ms workload.start=0s.." + pick(random, {"<500>ms", "<500>ms", "<5000>ms"});
  const std::string outage = "faults.restart.down=0s..<5000>ms ";
  std::vector<std::string> faults{"",
                                  "",
                                  "",
                                  "faults.pause.max=<25000>ms",
                                  "faults.pause.max=<40000>ms faults.pause.during=release",
                                  "faults.crash.count=1",
                                  "faults.lost_request.count=1",
                                  "faults.lost_reply.count=1",
                                  "faults.error.count=1",
                                  "faults.interrupt.count=1",
                                  "faults.partition.max=<8000>ms",
                                  outage};
  if (kind == "redis") {
    faults.insert(
        faults.end(),
        {outage + "faults.restart.persistence=snapshot", "faults.evict.keys=all", "faults.clock_jump.max=<25000>ms",
         "servers.replicas=1 faults.failover.lag=<1>ms..<100>ms faults.failover.down=0s..<1000>ms"});
  }
  fault_ = property == Property::Fairness ? "" : pick(random, faults);
}

std::string GeneratedCase::source(const Spelling& spelling) const {
  return fmt::format(
      kSource,
      fmt::arg("comment", spelling.has_comment ? R"(-- No "WAIT", "MULTI", "EVALSHA" or "BEGIN" here.)" : ""),
      fmt::arg("arguments", spelling.uses_varargs ? "..." : "patience"),
      fmt::arg("open", spelling.spawns ? "c:spawn(function()" : ""),
      fmt::arg("close", spelling.spawns ? "end):join()" : ""), fmt::arg("when_late", when_late_),
      fmt::arg("take", take_), fmt::arg("when_refused", when_refused_), fmt::arg("polls", polls_),
      fmt::arg("servers", servers_), fmt::arg("alike", is_alike_), fmt::arg("token", token_),
      fmt::arg("before", before_), fmt::arg("when_held", when_held_), fmt::arg("release", release_));
}

Scenario GeneratedCase::scenario(const Spelling& spelling, const std::string& more) const {
  const std::string settings =
      fmt::format("clients={} workload.attempts={} {} {} {}", clients_, attempts_, settings_, fault_, more);
  return lua_world(scaled(source(spelling), spelling.scale), scaled(settings, spelling.scale), name_of(property));
}

std::vector<Spelling> GeneratedCase::rewrites() const {
  std::vector<Spelling> spellings{{.has_comment = true}, {.uses_varargs = true}};
  // A task has connections of its own, so a request that it gives up may be overtaken by the release.
  if (!mentions(fault_, "interrupt") && !mentions(fault_, "partition")) spellings.push_back({.spawns = true});
  // ZooKeeper and etcd have periods of their own, and so has release-frees.
  if ((kind == "redis" || kind == "sql") && property != Property::ReleaseFrees)
    spellings.insert(spellings.end(), {{.scale = 10}, {.scale = 1'000}});
  return spellings;
}

std::vector<std::string> GeneratedCase::widenings() const {
  std::vector<std::string> wider{fmt::format("clients={}", clients_ + 1), "workload.rounds=2",
                                 "faults.crash.count=2", "workload.work=0s..40s", "network.latency=1ms..200ms"};
  // A lock may be left taken only by a client that gives up, and with more attempts none may have to.
  if (property != Property::ReleaseFrees && property != Property::NoDeadlock)
    wider.emplace_back(attempts_ == "1" ? "workload.attempts=2" : "workload.attempts=unlimited");
  return wider;
}

}  // namespace locklab::test
