#include <fmt/format.h>
#include "checker/margin/margin.hpp"
#include "checker/search/search.hpp"
#include "results/json.hpp"
#include "scenarios/catalogue.hpp"
#include "support/known_verdicts.hpp"
#include "support/program.hpp"
#include "support/support.hpp"

namespace locklab::test {
namespace {

std::optional<Duration> safe_up_to(const Document& scenario, const std::string& key) {
  return find_margin(SweepParameter(scenario, key), std::nullopt, {.probes = false, .shrinks = false}).margin->safe;
}

Document library(const std::string& name, const std::string& settings) {
  return load_document("", overrides_of(name, settings, ""));
}

/// As redis-py's Lock calls its scripts.
constexpr const char* kAroundScripts = R"(
local RELEASE, EXTEND, REACQUIRE = [==[{}]==], [==[{}]==], [==[{}]==]
local function run(c, script)
  local reply = c:call("EVALSHA", c:sha1(script), 1, c.key, c.state.token, c.params.ttl, "1")
  if reply then return reply end
  c:call("SCRIPT", "LOAD", script)
  return c:call("EVALSHA", c:sha1(script), 1, c.key, c.state.token, c.params.ttl, "1")
end
local function renew(c) return run(c, c.params.extends and EXTEND or REACQUIRE) ~= 0 end
return {{
  params = {{ ttl = "30s", renew_every = "0s", extends = false, thread_local = true }},
  acquire = function(c)
    c.state.token = c:token()
    while not c:call("SET", c.key, c.state.token, "NX", "PX", c.params.ttl) do c:sleep(100) end
    c.state.renewer = c.params.renew_every > 0 and c:every(c.params.renew_every, renew)
    return true
  end,
  release = function(c)
    if c.state.renewer then c.state.renewer:cancel() end
    run(c, RELEASE)
  end,
}})";

}  // namespace

TEST_CASE("each known bug is found, and its fix passes", "[slow]") {
  for (const Bundled& bundled : known_bugs()) {
    CAPTURE(bundled.name);
    const Scenario scenario = parse_scenario(bundled.json);
    CHECK(
        scenario.expects(search(scenario, {.runs = bundled.name.ends_with("-fixed") ? 2'000 : 30'000}).properties));
    // Three of the five nodes do for a test.
    const Scenario smaller = parse_scenario(
        bundled.json, {.settings = {fmt::format("servers.nodes={}", std::min(scenario.setup.servers.nodes, 3U))}});
    if (!bundled.name.ends_with("-fixed") || mentions(scenario.setup.protocol.source, "c:wall()")) continue;
    CHECK(verify(smaller, {.probes = false}).verdict() == Verdict::Safe);
  }
}

TEST_CASE("Redisson's lock has the margin of a watchdog, however its clients wait", "[slow]") {
  const std::string world = "workload.work=1s..90s check=mutual-exclusion ";
  CHECK(safe_up_to(library("redisson", world + "clients=3"), "faults.pause.max") == 19'799ms);
  CHECK(safe_up_to(library("redisson", world + "params.forever=true workload.depth=2"), "faults.pause.max") ==
        19'799ms);
}

TEST_CASE("the models of libraries break where the libraries do", "[slow]") {
  const std::string replica = "servers.replicas=1 ";
  const std::string three = "servers.nodes=3 ";
  const std::string long_work = "workload.work=1s..90s ";
  const std::string exclusion = "mutual-exclusion";
  for (const KnownVerdict& known : std::vector<KnownVerdict>{
           {"redisson", replica + "faults.failover.count=1", exclusion, kSafe},
           {"redisson", replica + "faults.failover.count=1 params.single_server=true", exclusion, kBroken},
           {"redisson", replica + "faults.failover.stale=0s..90s", exclusion, kBroken},
           {"redisson", "servers.replicas=2 faults.failover.lag=1ms..2s", exclusion, kBroken},
           {"redisson", replica + long_work + "workload.depth=2 faults.partition.max=3s", exclusion, kBroken},
           {"redisson-multi", "faults.evict.count=1", "no-deadlock", kBroken},
           {"redisson-multi", "params.watchdog=false params.ttl=60s faults.pause.max=15s", exclusion, kBroken},
           {"redisson-multi", "params.watchdog=false params.ttl=60s", "", kSafe},
           {"redis-py", long_work + "params.ttl=30s params.renew_every=10s", exclusion, kBroken},
           {"redis-py", long_work + "params.ttl=30s params.renew_every=10s params.thread_local=false", exclusion,
            kSafe},
           {"redis-py", "faults.lost_request.count=1", "no-deadlock", kSafe},
           {"redis-py", "faults.lost_reply.count=1", "no-deadlock", kBroken},
           {"redis-py", "faults.evict.keys=all", exclusion, kBroken},
           {"npm-redlock", three + "faults.restart.persistence=always faults.restart.down=0s..15s", exclusion,
            kBroken},
           {"npm-redlock", three + "faults.partition.max=20s params.retries=0", exclusion, kBroken},
           {"npm-redlock-5", "servers.nodes=2 params.retries=1", "no-deadlock", kBroken},
           {"npm-redlock-5", three + long_work + "params.using=true", exclusion, kSafe},
           {"etcd-mutex", "clients=1 workload.threads=2", exclusion, kBroken},
           {"etcd-mutex", "faults.lost_request.count=1", "no-deadlock", kBroken},
           {"etcd-mutex", "faults.crash.count=1", "no-deadlock", kSafe}}) {
    CAPTURE(known.protocol, known.settings);
    const Result result =
        verify(world(known.protocol, known.settings, known.check), {.probes = false, .shrinks = false});
    CHECK(result.verdict() == (known.is_broken ? Verdict::Violated : Verdict::Safe));
    if (!known.is_broken) CHECK_MENTIONS(listed(result.warnings), "the model leaves out");
  }
  CHECK(safe_up_to(library("go-redsync", three + "params.tries=1 faults.lost_reply.count=1 check=mutual-exclusion"),
                   "workload.work") == 5'001ms);
  const std::string holder_dies =
      R"(params.forever=true clients=[{"start":"0s","work":"90s"},{"start":"1s..60s"}] faults.crash.on=A)";
  CHECK(searched(world("redisson-fair", holder_dies, "no-deadlock"), 1'000) == Verdict::NotFound);
}

TEST_CASE("Redisson's lock breaks in a Sentinel failover though its WAIT was acknowledged") {
  const std::string text = shell("locklab search redisson-failover").out;
  CHECK_MENTIONS(text, "runs A's WAIT: 1");
  CHECK_MENTIONS(text, "A's key expired while the node was down");
}

TEST_CASE("the scripts of the installed redis-py have the margins of our model of it", "[slow]") {
  const auto script = [](const std::string& name) {
    const Outcome outcome =
        shell(fmt::format(LOCKLAB_PYTHON " -c 'from redis.lock import Lock; print(Lock.LUA_{}_SCRIPT)'", name));
    INFO(outcome.err);
    REQUIRE(mentions(outcome.out, "redis.call"));
    return outcome.out;
  };
  const Scratch folder;
  const std::string theirs = folder.write(
      "theirs.lua", fmt::format(kAroundScripts, script("RELEASE"), script("EXTEND"), script("REACQUIRE")));
  const std::string plain = "params.ttl=30s";
  const std::string renewed = plain + " params.renew_every=10s params.thread_local=false workload.work=1s..90s";
  CHECK(safe_up_to(library("redis-py", plain), "faults.pause.max") == 9'950ms);
  for (const auto& [settings, key] :
       {std::pair{plain, "faults.pause.max"}, {plain, "workload.work"}, {renewed, "faults.pause.max"}}) {
    const std::optional<Duration> ours = safe_up_to(library("redis-py", settings), key);
    CHECK(ours.has_value());
    CHECK(safe_up_to(library(theirs, settings), key) == ours);
    CHECK(safe_up_to(library(theirs, settings + " params.extends=true"), key) == ours);
  }
}

}  // namespace locklab::test
