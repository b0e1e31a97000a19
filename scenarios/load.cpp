#include "scenarios/load.hpp"

#include <fmt/format.h>

#include "protocols/bundled.hpp"
#include "protocols/lua/lua_lock.hpp"
#include "protocols/protocols.hpp"
#include "results/files.hpp"
#include "results/json.hpp"
#include "scenarios/catalogue.hpp"
#include "scenarios/read.hpp"
#include "sim/properties/property.hpp"

namespace locklab {
namespace {

/// If the protocol is a Lua file, puts its text into the document, which then stands alone.
void take_in_lua(Document& document, const std::filesystem::path& folder, const std::string& origin) {
  const std::optional<Field> protocol = Field(document).find("protocol");
  if (!protocol || !is_lua_file(protocol->text()) || Field(document).find("lua")) return;
  const std::filesystem::path file = folder / trimmed(protocol->text());
  const std::string source = protocol->parsed([&](const std::string&) {
    std::error_code unreadable;
    if (is_other(std::filesystem::status(file, unreadable))) throw BadInput(file.string() + " is not a plain file");
    return read_file(file);
  });
  document.set("lua", protocols::lua_lock(printable(file.filename().string()), source).source, origin);
  document.set("protocol", file.filename(), origin);
}

void set_protocol(Document& document, const std::string& name, const std::string& origin) {
  document.erase("", "lua");
  document.set("protocol", name, origin);
  take_in_lua(document, "", origin);
}

/// The new lock takes its own defaults, and keeps those of the given parameters that it has too.
void swap_protocol(Document& document, const std::string& name) {
  const Protocol before = read_protocol(document);
  set_protocol(document, name, "--protocol " + name);
  const Protocol after = read_protocol(document);
  for (const Param& param : before.params) {
    if (std::ranges::count(after.params, param.name, &Param::name) == 0)
      document.erase("params", lower_case(param.name));
  }
  if (before.nodes != after.nodes) document.erase("servers", "nodes");
  const std::optional<Field> faults = Field(document).find("faults");
  if (!after.server->failure.is_one_service || !faults) return;
  const bool has_restart = faults->find("restart").has_value();
  if (faults->find("failover")) document.set("faults.failover.stale", "0s", "--protocol " + name);
  if (has_restart) document.set("faults.restart.persistence", "always", "--protocol " + name);
}

Document read_scenario_file(const std::filesystem::path& file) {
  if (is_lua_file(file))
    throw BadInput(fmt::format("{0} is a lock, not a scenario; write --protocol {0}", file.string()));
  Document document = Document::read(file);
  take_in_lua(document, file.parent_path(), file);
  return document;
}

void apply_setting(Document& document, const std::string& setting) {
  const std::string origin = "--set " + setting;
  const size_t equals = setting.find('=');
  if (equals == std::string::npos) throw BadInput(origin + ": expected KEY=VALUE, as in faults.pause.max=10s");
  const std::string key = trimmed(setting.substr(0, equals));
  const std::string text = trimmed(setting.substr(equals + 1));
  if (lower_case(key) == "protocol") return set_protocol(document, text, origin);
  // A value is JSON if it looks like it, so that numbers and lists work and words need no quotes.
  const bool is_json = text.starts_with('{') || text.starts_with('[') || Json::accept(text);
  document.set(key, is_json ? Document::parse(text, origin).root() : Json(text), origin);
}

/// A property that decides when rounds start stays, or the others would be judged in another world.
void replace_checks(Document& document, std::vector<std::string> checks) {
  for (const Property property : with_need(&Needs::steering, read_listed_checks(document)).list()) {
    if (std::ranges::count(checks, name_of(property)) == 0) checks.push_back(name_of(property));
  }
  document.set("check", checks, "--check");
}

Document find_scenario(const std::string& name) {
  if (name.empty()) return Document::parse("{}", "the reference world");
  std::error_code unreadable;
  const auto status = std::filesystem::status(name, unreadable);
  if (exists(status) && !is_directory(status)) return read_scenario_file(name);
  std::vector<std::string> known;
  std::vector<Bundled> all = bundled_scenarios();
  all.insert(all.end(), loads().begin(), loads().end());
  for (const Bundled& bundled : all) {
    if (bundled.name == lower_case(name)) return Document::parse(bundled.json, std::string(bundled.name));
    known.emplace_back(bundled.name);
  }
  if (name.find_first_of("./") != std::string::npos) return read_scenario_file(name);
  if (std::filesystem::is_regular_file(name + ".json", unreadable)) return read_scenario_file(name + ".json");
  if (std::ranges::count(protocols::built_in(), lower_case(name), &Protocol::name) != 0 ||
      std::ranges::count(protocols::bundled_locks(), lower_case(name), &protocols::BundledLock::name) != 0) {
    throw BadInput(fmt::format(R"("{0}" is a protocol, not a scenario; write --protocol {0})", name));
  }
  throw BadInput(unknown_name("scenario", name, known));
}

}  // namespace

Document with_overrides(Document document, const Overrides& overrides) {
  Field(document).find("protocol");  // refuses a document that is no object
  if (!overrides.protocol.empty()) swap_protocol(document, overrides.protocol);
  for (const std::string& setting : overrides.settings) apply_setting(document, setting);
  if (!overrides.checks.empty()) replace_checks(document, overrides.checks);
  return document;
}

Document load_document(const std::string& name, const Overrides& overrides) {
  return with_overrides(find_scenario(name), overrides);
}

Scenario load_scenario(const std::string& name, const Overrides& overrides) {
  return read_scenario(load_document(name, overrides));
}

Scenario parse_scenario(std::string_view json, const Overrides& overrides, const Protocol* own) {
  return read_scenario(with_overrides(Document::parse(json, "scenario"), overrides), own);
}

bool is_trace(const std::string& name) { return holds_trace(find_scenario(name)); }

SavedRun load_trace(const std::filesystem::path& file, const Overrides& overrides) {
  return read_trace(Document::read(file), overrides);
}

SavedRun read_trace(const Document& file, const Overrides& overrides) {
  const Document trace = trace_in(file);
  const Field root(trace);
  SavedRun run{read_scenario(with_overrides(trace.part("scenario"), overrides)), {}, {}};
  if (root.require("format").integer(1, kTraceFormat) == 1) {
    run.scenario.setup.is_format_1 = true;
    run.scenario.setup.servers.session = {1ms, kLongestDuration};
  }
  std::vector<std::string> clients;
  for (const ClientId client : Ids<ClientId>(run.scenario.setup.contenders() + 1)) {
    clients.push_back(run.scenario.setup.name(client));
  }
  run.schedule = read_schedule(root.require("schedule"), clients);
  const auto violations = root.find("violations");
  if (violations && !violations->items().empty()) {
    run.shown = violations->items().front().require("property").name<Property>("property");
  }
  return run;
}

}  // namespace locklab
