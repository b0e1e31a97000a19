#include "scenarios/write.hpp"

#include <fmt/format.h>

#include "results/document.hpp"
#include "scenarios/form.hpp"

namespace locklab {
namespace {

struct Writing {
  const Setup& setup;
  Json json = Json::object();

  void count(const std::string& key, uint32_t value, uint32_t /*least*/, uint32_t /*most*/) { json[key] = value; }
  void field(const std::string& key, const std::string& text) { json[key] = text; }
  void field(const std::string& key, bool flag) { json[key] = flag; }
  void field(const std::string& key, double number) { json[key] = number; }
  void field(const std::string& key, Duration duration) { json[key] = spell(duration); }
  void field(const std::string& key, Range range) { json[key] = spell(range); }
  void field(const std::string& key, PartsPerMillion rate) {
    json[key] = fmt::format("{}%", rate.value / 10'000.0);
  }
  void field(const std::string& key, std::optional<uint32_t> attempts) {
    json[key] = attempts ? Json(*attempts) : Json("unlimited");
  }
  void field(const std::string& key, std::optional<Range> range) {
    if (range) field(key, *range);
  }
  void field(const std::string& key, Pin pin) {
    if (pin.process != kNo<ProcessId>) json[key] = setup.name(pin.process);
    if (pin.node != kNo<NodeId>) json[key] = index(pin.node) + 1;
  }
  template <class Enum>
  void field(const std::string& key, Enum value) requires std::is_enum_v<Enum> {
    json[key] = name_of(value);
  }
};

template <class Section, class... More>
Json section_json(const Setup& setup, Section& section, More... more) {
  Writing writing{setup};
  describe(writing, section, more...);
  return writing.json;
}

Json params_json(const Scenario& scenario) {
  Writing writing{scenario.setup};
  for (const auto& param : scenario.given_params) {
    std::visit([&](auto value) { writing.field(param.first, value); }, param.second);
  }
  return writing.json;
}

Json clients_json(Scenario& scenario) {
  if (scenario.has_plain_clients()) return scenario.setup.clients.size();
  Json clients = Json::array();
  for (ClientSetup& client : scenario.setup.clients) clients.push_back(section_json(scenario.setup, client));
  return clients;
}

}  // namespace

std::string write_scenario(Scenario scenario) {
  Setup& setup = scenario.setup;
  Json json{{"title", scenario.title}};
  if (!scenario.about.empty()) json["about"] = scenario.about;
  if (!scenario.source.empty()) json["source"] = scenario.source;
  json["protocol"] = setup.protocol.file.empty() ? setup.protocol.name : setup.protocol.file;
  json["params"] = params_json(scenario);
  json["clients"] = clients_json(scenario);
  json["workload"] = section_json(setup, setup.workload);
  json["servers"] = section_json(setup, setup.servers);
  if (!setup.server().reads("servers.session") || setup.is_format_1) json["servers"].erase("session");
  json["network"] = section_json(setup, setup.network);
  json["faults"] = Json::object();
  for (const FaultKind kind : each<FaultKind>()) {
    if (setup.faults[kind].is_on()) json["faults"][name_of(kind)] = section_json(setup, setup.faults[kind], kind);
  }
  if (setup.resource) json["resource"] = section_json(setup, *setup.resource);
  if (setup.recover_within) json["recover_within"] = spell(*setup.recover_within);
  setup.check.add(setup.steering);
  for (const Property property : setup.check.list()) json["check"].push_back(name_of(property));
  if (scenario.expect) json["expect"] = name_of(*scenario.expect);
  for (const auto& [property, verdict] : scenario.expect_each) json["expect"][name_of(property)] = name_of(verdict);
  if (!setup.protocol.source.empty()) json["lua"] = setup.protocol.source;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace locklab
