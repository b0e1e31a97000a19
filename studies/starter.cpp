#include "studies/starter.hpp"
#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include "protocols/bundled.hpp"
#include "results/document.hpp"
#include "results/files.hpp"
#include "results/json.hpp"
#include "scenarios/load.hpp"
#include "studies/lessons.hpp"

namespace locklab {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHeading =
    R"(-- c:call gives the reply. Redis's nil is false, and a call that fails gives nil and the cause.
-- Times in c.params are in ms. The manual's page docs/lua.md has the rest.

)";

constexpr const char* kPlainScenario = R"({
  "clients": 2,
  "workload": {"work": "1s..20s"},
  "network": {"latency": "1ms..50ms"},
  "faults": {"pause": {"max": "5s"}, "crash": {"count": 1}}
})";

const protocols::BundledLock& bundled_lock(const std::string& name) {
  std::vector<std::string> known;
  for (const protocols::BundledLock& lock : protocols::bundled_locks()) {
    if (lock.name == lower_case(name)) return lock;
    known.push_back(lock.name);
  }
  throw BadInput("--from: " + unknown_name("Lua lock", name, known));
}

/// A lock that a lesson sets as an exercise also gets that lesson's longer work, or its faults. Nothing narrows it.
Json world_for(const std::string& lock) {
  Json world = Json::parse(kPlainScenario);
  const std::optional<std::string> name = exercise_scenario(lock);
  const Json lesson = name ? load_document(*name).root() : Json::object();
  for (const char* section : {"workload", "faults"})
    world[section].merge_patch(lesson.value(section, Json::object()));
  return world;
}

}  // namespace

std::string write_starter(const std::string& name, const std::string& from) {
  const protocols::BundledLock& lock = bundled_lock(from.empty() ? "lua-release" : from);
  fs::path stem = name;
  if (stem.extension() == ".lua" || stem.extension() == ".json") stem.replace_extension();
  const std::string title = stem.filename();
  if (title.empty() || title.starts_with('.') || title.starts_with('-') || title.size() > 64 ||
      printable(title) != title || title.find_first_of("\"\\") != std::string::npos) {
    throw BadInput("a lock's name is up to 64 bytes of plain text, as in: locklab new my-lock");
  }
  const std::string lua_file = stem.string() + ".lua";
  const std::string scenario_file = stem.string() + ".json";
  for (const std::string& file : {lua_file, scenario_file}) {
    check_writable(file);
    if (exists(fs::symlink_status(file))) throw BadInput(file + " is there already; choose another name");
  }

  // The promise was made of the code as it was.
  std::string source = boost::replace_all_copy(lock.source, "  alike = true,\n", "");
  boost::replace_last(source, "name = \"" + lock.name + "\"", "name = \"" + title + "\"");
  Json scenario{{"title", title}, {"protocol", title + ".lua"}};
  scenario.update(world_for(from.empty() ? "" : lock.name));
  scenario["expect"] = "safe";
  write_file(lua_file, kHeading + source);
  try {
    write_file(scenario_file, to_text(scenario));
  } catch (const BadInput&) {
    fs::remove(lua_file);
    throw;
  }
  return fmt::format(
      "Wrote {0} and {1}. Edit them, and then:\n  locklab search {2}\n  locklab verify {2}\n"
      "  locklab margin {2} --vary faults.pause.max\n",
      printable(lua_file), printable(scenario_file), printable(shell_word(scenario_file)));
}

}  // namespace locklab
