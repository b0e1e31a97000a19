#include "scenarios/read.hpp"

#include <fmt/format.h>

#include <cmath>
#include <regex>
#include <set>

#include "protocols/lua/lua_lock.hpp"
#include "protocols/protocols.hpp"
#include "results/document.hpp"
#include "scenarios/form.hpp"
#include "scenarios/schema.hpp"
#include "sim/properties/property.hpp"

namespace locklab {
namespace {

constexpr size_t kLongestName = 64;

uint32_t parse_percentage(const std::string& text) {
  static const std::regex percentage(R"(\s*(\d{1,3}(\.\d{1,4})?)\s*%\s*)");
  std::smatch match;
  if (text.size() > kLongestName || !std::regex_match(text, match, percentage) || std::stod(match[1]) > 90) {
    throw BadInput(fmt::format(R"("{}" is not a percentage from "0%" to "90%", such as "1%" or "0.01%")",
                               text.substr(0, kLongestName)));
  }
  return static_cast<uint32_t>(std::lround(std::stod(match[1]) * 10'000));
}

class Reading {
 public:
  Reading(Field object, const Setup& setup) : object_(std::move(object)), setup_(setup) {}

  template <class T>
  void field(const std::string& key, T&& value) {
    keys_.push_back(key);
    if (const auto found = object_.find(key)) read(*found, value);
  }
  void count(const std::string& key, uint32_t& value, uint32_t least, uint32_t most) {
    keys_.push_back(key);
    if (const auto found = object_.find(key)) value = static_cast<uint32_t>(found->integer(least, most));
  }
  void refuse_other_keys() const { object_.allow_only(keys_); }

 private:
  static void read(const Field& field, std::string& text) { text = field.text(); }
  static void read(const Field& field, Range& range) { range = field.parsed(parse_range); }
  static void read(const Field& field, std::optional<Range>& range) { range = field.parsed(parse_range); }
  static void read(const Field& field, PartsPerMillion rate) { rate.value = field.parsed(parse_percentage); }
  static void read(const Field& field, Duration& duration) {
    const Range range = field.parsed(parse_range);
    if (!range.is_fixed()) field.fail("expected one duration, found a range");
    duration = range.low;
  }
  static void read(const Field& field, std::optional<uint32_t>& attempts) {
    if (!field.json().is_string() || plain_integer(trimmed(field.text()))) {
      attempts = static_cast<uint32_t>(field.integer(1, kMostAttempts));
      return;
    }
    if (lower_case(trimmed(field.text())) != "unlimited") {
      field.fail(fmt::format(R"(expected a number or "unlimited", found "{}")", field.text()));
    }
    attempts.reset();
  }
  template <class Enum>
  static void read(const Field& field, Enum& value) requires std::is_enum_v<Enum> {
    value = field.name<Enum>("value");
  }
  void read(const Field& field, Pin& pin) const {
    if (field.json().is_number()) {
      pin.node = static_cast<NodeId>(field.integer(1, setup_.servers.nodes) - 1);
      return;
    }
    std::vector<std::string> known;
    const auto is_named = [&](std::string name) {
      return lower_case(known.emplace_back(std::move(name))) == lower_case(field.text());
    };
    for (const ProcessId process : ids(setup_.clients)) {
      if (is_named(setup_.name(process))) pin.process = process;
    }
    for (const NodeId node : Ids<NodeId>(setup_.servers.nodes)) {
      if (is_named(setup_.name(node))) pin.node = node;
    }
    if (pin == Pin{}) field.fail(unknown_name("client or node", field.text(), known));
  }

  Field object_;
  const Setup& setup_;
  std::vector<std::string> keys_;
};

template <class Section, class... More>
void read_section(const std::optional<Field>& object, const Setup& setup, Section& section, More... more) {
  if (!object) return;
  Reading reading(*object, setup);
  describe(reading, section, more...);
  reading.refuse_other_keys();
}

Duration positive_duration(const Field& field, Duration least = 1ms) {
  const Duration duration = field.parsed(parse_duration);
  if (duration < least) field.fail("this must be 1ms or more");
  return duration;
}

/// It has the type of its default.
ParamValue read_param(const Field& field, const Param& param, const ParamValue& by_default) {
  if (std::holds_alternative<Duration>(by_default)) return positive_duration(field, param.least);
  if (std::holds_alternative<bool>(by_default)) return field.boolean();
  if (std::holds_alternative<std::string>(by_default))
    return field.json().is_number() ? field.json().dump() : field.text();
  if (!field.json().is_number()) field.fail("expected a number");
  return field.json().get<double>();
}

void read_params(const std::optional<Field>& given, Scenario& scenario) {
  Setup& setup = scenario.setup;
  std::vector<std::string> names;
  for (const Param& param : setup.protocol.params) {
    names.push_back(lower_case(param.name));
    ParamValue value = param.by_default(setup.params);
    if (const auto field = given ? given->find(names.back()) : std::nullopt) {
      scenario.given_params[param.name] = value = read_param(*field, param, value);
    }
    setup.params[param.name] = value;
  }
  if (given) given->allow_only(names, setup.protocol.name + " parameter");
}

void check_name(const Field& client, const std::string& name, std::set<std::string>& taken) {
  const Field place = client.find("name").value_or(client);
  if (name.empty() || name.size() > kLongestName || printable(name) != name) {
    place.fail(fmt::format("a name is 1 to {} bytes of printable text", kLongestName));
  }
  if (!taken.insert(lower_case(name)).second) place.fail(fmt::format(R"(the name "{}" is taken)", name));
}

void read_clients(const Field& clients, Scenario& scenario) {
  Setup& setup = scenario.setup;
  if (!clients.json().is_array()) {
    return scenario.set_plain_clients(static_cast<size_t>(clients.integer(1, kMostClients)));
  }
  const std::vector<Field> items = clients.items();
  if (items.empty() || items.size() > kMostClients) {
    clients.fail(fmt::format("list 1 to {} clients", with_commas(kMostClients)));
  }
  scenario.set_plain_clients(items.size());
  std::set<std::string> taken{"probe"};
  for (const NodeId node : Ids<NodeId>(setup.servers.nodes)) {
    for (uint32_t machine = 0; machine <= setup.servers.replicas; ++machine) {
      taken.insert(setup.name(node, machine));
    }
  }
  for (const ProcessId process : ids(setup.clients)) {
    read_section(items[index(process)], setup, setup.clients[process]);
    check_name(items[index(process)], setup.clients[process].name, taken);
  }
}

void check_pin(const Field& on, const Fault& fault, FaultKind kind) {
  const bool is_client = fault.on.process != kNo<ProcessId>;
  const bool hits_only_clients = spec_of(kind).targets == Targets::Clients || fault.clocks == ClockScope::Clients;
  const bool hits_only_nodes = spec_of(kind).targets == Targets::Nodes || fault.clocks == ClockScope::Servers;
  if (is_client ? hits_only_nodes : hits_only_clients) {
    on.fail(fmt::format("this {} cannot hit a {}", name_of(kind), is_client ? "client" : "node"));
  }
}

void read_fault(const Field& field, FaultKind kind, Setup& setup) {
  Fault& fault = setup.faults[kind] = default_fault(kind, setup.server().failure);
  read_section(field, setup, fault, kind);
  if (!fault.is_on()) return;
  const FaultSpec& spec = spec_of(kind);
  if (spec.needs_max() && !field.find("max")) {
    field.fail(fmt::format(R"("max" is missing: say how far a {} may go, as in "{}")", name_of(kind),
                           spec.fields.has(FaultField::Rate) ? "1%" : "10s"));
  }
  if (fault.min > fault.max) field.require("min").fail(fmt::format("this is more than max, {}", spell(fault.max)));
  if (const auto refusal = spec.refusal != nullptr ? spec.refusal(scope_of(setup, kind)) : std::nullopt)
    (refusal->key.empty() ? field : field.require(refusal->key)).fail(refusal->cause);
  if (const auto on = field.find("on")) check_pin(*on, fault, kind);
}

template <class Enum>
std::vector<std::string> all_names() {
  const auto names = names_of(Enum{});
  return {names.begin(), names.end()};
}

void read_faults(const Field& faults, Setup& setup) {
  faults.allow_only(all_names<FaultKind>(), "fault");
  for (const FaultKind kind : each<FaultKind>()) {
    if (const auto field = faults.find(name_of(kind))) read_fault(*field, kind, setup);
  }
}

std::vector<Field> one_or_many(const Field& list) {
  return list.json().is_string() ? std::vector{list} : list.items();
}

void read_check(const std::optional<Field>& list, Setup& setup) {
  if (!list) {
    for (const Property property : each<Property>()) {
      const auto is_default = spec_of(property).is_default;
      if (is_default != nullptr && is_default(setup, setup.protocol.release != nullptr)) setup.check.add(property);
    }
    return;
  }
  for (const Field& item : one_or_many(*list)) {
    const auto property = item.name<Property>("property");
    if (const std::string lack = spec_of(property).refusal(setup); !lack.empty())
      item.fail(name_of(property) + " " + lack);
    setup.check.add(property);
  }
  if (setup.check.empty()) list->fail("list at least one property");
}

Verdict expected_verdict(const Field& field) {
  const std::string word = lower_case(trimmed(field.text()));
  if (word != "safe" && word != "violated") field.fail(unknown_name("outcome", word, {"safe", "violated"}));
  return word == "safe" ? Verdict::Safe : Verdict::Violated;
}

void read_expect(const Field& expect, Scenario& scenario) {
  if (!expect.json().is_object()) {
    scenario.expect = expected_verdict(expect);
    return;
  }
  expect.allow_only(all_names<Property>(), "property");
  for (const Property property : each<Property>()) {
    if (const auto field = expect.find(name_of(property))) {
      scenario.expect_each[property] = expected_verdict(*field);
    }
  }
}

void check_whole(const Field& root, const Setup& setup) {
  if (setup.network.timeout < 1ms) root.require("network").require("timeout").fail("this must be 1ms or more");
  if (setup.servers.session.low < 1ms) root.require("servers").require("session").fail("this must be 1ms or more");
  if (!setup.workload.attempts && setup.workload.retry.low < 1ms) {
    root.require("workload")
        .require("retry")
        .fail("with unlimited attempts this must be 1ms or more, or time could stand still");
  }
  if (setup.contenders() > kMostClients) {
    root.require("workload")
        .require("threads")
        .fail(fmt::format("clients times threads is past the limit of {}", with_commas(kMostClients)));
  }
}

}  // namespace

bool is_lua_file(const std::string& protocol) { return lower_case(trimmed(protocol)).ends_with(".lua"); }

Protocol read_protocol(const Document& document) {
  const std::optional<Field> name = Field(document).find("protocol");
  const std::optional<Field> lua = Field(document).find("lua");
  if (lua) return protocols::lua_lock(name ? printable(shortened(trimmed(name->text()), 100)) : "lua", lua->text());
  if (name && is_lua_file(name->text())) name->fail(R"(the lock's source is missing; it belongs under "lua")");
  return name ? name->parsed(protocols::named) : protocols::named("lua-release");
}

Properties read_listed_checks(const Document& document) {
  Properties listed;
  if (const auto list = Field(document).find("check")) {
    for (const Field& item : one_or_many(*list)) listed.add(item.name<Property>("property"));
  }
  return listed;
}

Scenario read_scenario(const Document& document, const Protocol* own) {
  const Field root(document);
  if (root.find("schedule")) root.fail(R"(this is a trace, not a scenario; run it with "locklab replay")");
  root.allow_only(scenario_keys());
  Scenario scenario;
  Setup& setup = scenario.setup;
  if (const auto title = root.find("title")) scenario.title = title->text();
  if (const auto about = root.find("about")) scenario.about = about->text();
  if (const auto source = root.find("source")) scenario.source = source->text();
  setup.protocol = own != nullptr ? *own : read_protocol(document);
  read_params(root.find("params"), scenario);
  setup.servers.nodes = setup.protocol.nodes;
  setup.servers.replicas = setup.protocol.replicas;
  read_section(root.find("servers"), setup, setup.servers);
  // However many members it has, it is one service.
  if (setup.server().failure.is_one_service) {
    scenario.has_ignored_servers = setup.servers.nodes > 1;
    scenario.has_ignored_servers |= setup.servers.replicas > 0;
    setup.servers = {.session = setup.servers.session};
  }
  scenario.set_plain_clients(2);
  if (const auto clients = root.find("clients")) read_clients(*clients, scenario);
  read_section(root.find("workload"), setup, setup.workload);
  setup.network.timeout = setup.protocol.timeout.value_or(setup.network.timeout);
  read_section(root.find("network"), setup, setup.network);
  if (const auto faults = root.find("faults")) read_faults(*faults, setup);
  if (const auto resource = root.find("resource")) read_section(resource, setup, setup.resource.emplace());
  if (const auto recover_within = root.find("recover_within")) {
    setup.recover_within = positive_duration(*recover_within);
  }
  read_check(root.find("check"), setup);
  setup.steering = with_need(&Needs::steering, setup.check);
  if (const auto expect = root.find("expect")) read_expect(*expect, scenario);
  check_whole(root, setup);
  return scenario;
}

}  // namespace locklab
