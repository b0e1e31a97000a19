#include "support/support.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "checker/replay/replay.hpp"
#include "checker/search/search.hpp"
#include "protocols/lua/lua_lock.hpp"
#include "results/files.hpp"

namespace locklab::test {

Overrides overrides_of(const std::string& protocol, const std::string& settings, const std::string& check) {
  Overrides overrides{.protocol = protocol};
  std::istringstream words(settings);
  for (std::string word; words >> word;) overrides.settings.push_back(word);
  if (!check.empty()) overrides.checks.push_back(check);
  return overrides;
}

Scenario world(const std::string& protocol, const std::string& settings, const std::string& check) {
  return load_scenario("", overrides_of(protocol, settings, check));
}

Scenario world(const Protocol& own, const std::string& settings, const std::string& check) {
  return parse_scenario("{}", overrides_of("", settings, check), &own);
}

Scenario lua_world(const std::string& source, const std::string& settings, const std::string& check) {
  return world(protocols::lua_lock("my.lua", source), settings, check);
}

std::string acquiring(const std::string& body) { return "return { acquire = function(c)\n" + body + "\nend }"; }

Verdict searched(const Scenario& scenario, uint64_t runs) { return search(scenario, {.runs = runs}).verdict(); }

std::string story(const Scenario& scenario) {
  const Result result = replay(scenario, {});
  std::string text;
  for (const Step& step : result.trace->steps) {
    text += fmt::format("{} {}\n", step.at.time_since_epoch().count(), step.text);
  }
  return text;
}

uint32_t seeds(uint32_t usual) {
  const std::string factor = environment_variable("LOCKLAB_SEEDS");
  return factor.empty() ? usual : static_cast<uint32_t>(std::ceil(usual * std::stod(factor)));
}

RandomWorld::RandomWorld(uint32_t seed, uint32_t most_faults) {
  std::mt19937 random(seed);
  const auto one_of = [&](const std::vector<std::string>& options) { return options[random() % options.size()]; };
  protocol = one_of({"setnx-expire", "plain-del", "get-then-del", "lua-release", "watchdog", "blind-renew",
                     "redlock", "redlock", "fenced", "reentrant"});
  settings = protocol == "redlock" ? "servers.nodes=3"
                                   : one_of({"", "", "clients=3", "workload.attempts=2", "workload.rounds=2",
                                             "workload.depth=2", "clients=1 workload.threads=2"});
  settings += " workload.work=" + one_of({"1s..20s", "1s..20s", "5s", "1s..29s", "1s..35s"});
  settings +=
      " " + one_of({"", "", "", "workload.on_lost=abort", protocol == "redlock" ? "" : "network.timeout=60ms",
                    "resource.guard=none", "resource.guard=fence-all"});
  for (size_t faults = 1 + random() % (protocol == "redlock" ? 1 : most_faults); faults > 0; --faults) {
    settings += " " + one_of({"faults.pause.max=5s",
                              "faults.pause.max=12s",
                              "faults.pause.max=25s faults.pause.during=release",
                              "faults.pause.max=4s faults.pause.count=2 faults.pause.gap=1s",
                              "faults.crash.count=1",
                              "faults.lost_request.count=1",
                              "faults.lost_reply.count=1",
                              "faults.error.count=1",
                              "faults.interrupt.count=1",
                              "faults.partition.max=8s",
                              "servers.replicas=1 faults.failover.down=25s..26s",
                              "servers.replicas=1 faults.failover.stale=3s",
                              "faults.restart.persistence=always",
                              "faults.restart.persistence=everysec",
                              "faults.restart.down=31s",
                              "faults.evict.count=1",
                              "faults.clock_jump.max=6s",
                              "faults.clock_jump.max=40s",
                              "faults.clock_drift.max=4%",
                              "faults.clock_skew.max=5s"});
  }
  if (most_faults != 0 && seed % 8 == 7 && protocol != "redlock") settings += " faults.disconnect.count=1";
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "locklab-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  folder_ = pattern;
}

std::string Scratch::write(const std::string& name, const std::string& content) const {
  write_file(*this / name, content);
  return *this / name;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const BadInput& error) {
    return error.what();
  }
  return "(it was not refused)";
}

}  // namespace locklab::test
