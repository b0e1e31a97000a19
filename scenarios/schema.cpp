#include "scenarios/schema.hpp"
#include <nlohmann/json.hpp>
#include "protocols/bundled.hpp"
#include "protocols/protocols.hpp"
#include "results/json.hpp"
#include "scenarios/form.hpp"

namespace locklab {
namespace {

Json text_schema(const char* description) { return {{"type", "string"}, {"description", description}}; }
Json count_schema(uint32_t least, uint32_t most) {
  return {{"type", "integer"}, {"minimum", least}, {"maximum", most}};
}
Json either(const Json& first, const Json& second) { return {{"anyOf", Json::array({first, second})}}; }
Json object_schema(const Json& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

/// The reader has the last word on units. This only tells a duration from a bare number.
Json time_schema(bool may_be_range) {
  const std::string one = R"((\s*[0-9.][0-9. ]*[A-Za-z]+)+\s*)";
  Json schema = text_schema(may_be_range ? "A duration or a range, as in 250ms or 1s..20s"
                                         : "A duration, as in 250ms or 1m30s");
  schema["pattern"] = "^" + one + "$";
  if (!may_be_range) schema["not"] = {{"pattern", R"(\.\.)"}};
  return schema;
}

template <class Enum>
Json enum_schema() {
  return {{"enum", names_of(Enum{})}};
}

struct Outline {
  Json properties = Json::object();

  void add(const std::string& key, Json schema, const Json& by_default = {}) {
    if (!by_default.is_null()) schema["default"] = by_default;
    properties[key] = std::move(schema);
  }
  void count(const std::string& key, uint32_t value, uint32_t least, uint32_t most) {
    add(key, count_schema(least, most), value);
  }
  void field(const std::string& key, const std::string& /*text*/) { add(key, {{"type", "string"}}); }
  void field(const std::string& key, Duration value) {
    add(key, time_schema(false), key == "max" ? Json() : Json(spell(value)));
  }
  void field(const std::string& key, Range value) { add(key, time_schema(true), spell(value)); }
  void field(const std::string& key, std::optional<Range> /*value*/) { add(key, time_schema(true)); }
  void field(const std::string& key, PartsPerMillion /*rate*/) {
    add(key, {{"type", "string"}, {"pattern", R"(%\s*$)"}});
  }
  void field(const std::string& key, std::optional<uint32_t> attempts) {
    add(key, either(count_schema(1, kMostAttempts), {{"const", "unlimited"}}), attempts.value());
  }
  void field(const std::string& key, Pin /*pin*/) {
    add(key, either(text_schema("A client's or a node's name"), count_schema(1, kMostNodes)));
  }
  template <class Enum>
  void field(const std::string& key, Enum value) requires std::is_enum_v<Enum> {
    add(key, enum_schema<Enum>(), name_of(value));
  }
};

template <class Section, class... More>
Json section_schema(Section section, More... more) {
  Outline outline;
  describe(outline, section, more...);
  return object_schema(outline.properties);
}

Json top_level(const std::vector<std::string>& locks) {
  Json faults;
  for (const FaultKind kind : each<FaultKind>())
    faults[name_of(kind)] = section_schema(default_fault(kind, {}), kind);
  const Json outcome{{"enum", {name_of(Verdict::Safe), name_of(Verdict::Violated)}}};
  return {{"$schema", text_schema("Where this schema is")},
          {"title", text_schema("One line for people")},
          {"about", text_schema("More for people")},
          {"source", text_schema("Where the case was reported")},
          {"protocol", either({{"enum", locks}}, {{"type", "string"}, {"pattern", R"(\.lua$)"}})},
          {"lua", text_schema("The text of the protocol's Lua file")},
          {"params", {{"type", "object"}, {"additionalProperties", {{"type", {"string", "number", "boolean"}}}}}},
          {"clients", either(count_schema(1, kMostClients),
                             {{"type", "array"}, {"minItems", 1}, {"items", section_schema(ClientSetup{})}})},
          {"workload", section_schema(WorkloadSettings{})},
          {"servers", section_schema(Servers{})},
          {"network", section_schema(Network{})},
          {"faults", object_schema(faults)},
          {"resource", section_schema(Resource{})},
          {"recover_within", time_schema(false)},
          {"check", either(enum_schema<Property>(),
                           {{"type", "array"}, {"minItems", 1}, {"items", enum_schema<Property>()}})},
          {"expect", either(outcome, {{"type", "object"},
                                      {"propertyNames", enum_schema<Property>()},
                                      {"additionalProperties", outcome}})}};
}

}  // namespace

std::string scenario_schema() {
  std::vector<std::string> locks;
  for (const Protocol& lock : protocols::built_in()) locks.push_back(lock.name);
  for (const protocols::BundledLock& lock : protocols::bundled_locks()) {
    if (lock.shelf != protocols::BundledLock::Shelf::Starter) locks.push_back(lock.name);
  }
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A locklab scenario"}};
  schema.update(object_schema(top_level(locks)));
  return to_text(schema);
}

const std::vector<std::string>& scenario_keys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> names;
    for (const Json properties = top_level({}); const auto& item : properties.items()) names.push_back(item.key());
    return names;
  }();
  return keys;
}

}  // namespace locklab
