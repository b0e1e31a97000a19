#include "scenarios/bounds.hpp"

#include <fmt/format.h>

#include "scenarios/form.hpp"
#include "sim/properties/property.hpp"

namespace locklab {
namespace {

std::string lock_in_words(const Setup& setup) {
  std::string text = setup.protocol.name;
  for (const Param& param : setup.protocol.params) {
    const ParamValue& value = setup.params.at(param.name);
    if (const auto* duration = std::get_if<Duration>(&value)) {
      text += fmt::format(", {} {}", param.name, in_words(*duration));
    }
    if (value == ParamValue(true)) text += ", " + param.name;
    if (const auto* number = std::get_if<double>(&value)) text += fmt::format(", {} {}", param.name, *number);
    if (const auto* word = std::get_if<std::string>(&value))
      text += fmt::format(", {} {}", param.name, shortened(*word, 40));
  }
  if (setup.protocol.treats_clients_alike && !setup.protocol.source.empty())
    text += "; it promises to treat clients alike";
  for (const Property property : setup.check.list()) {
    if (const auto bound = spec_of(property).bound) text += "; " + bound(setup);
  }
  return text;
}

std::string times_in_words(const ClientSetup& client, const WorkloadSettings& workload) {
  const std::optional<Range> start = client.start ? client.start : workload.start;
  return fmt::format("starts at {} and works for {}", start ? in_words(*start) : "any time",
                     in_words(client.work.value_or(workload.work)));
}

void add_clients(const Setup& setup, std::vector<std::string>& bounds) {
  const WorkloadSettings& workload = setup.workload;
  const std::string threads = workload.threads > 1 ? " of " + counted(workload.threads, "thread") : "";
  if (std::ranges::any_of(setup.clients, [](const ClientSetup& client) { return client.start || client.work; })) {
    for (const ClientSetup& client : setup.clients) {
      bounds.push_back(client.name + threads + " " + times_in_words(client, workload));
    }
  } else {
    bounds.push_back(fmt::format("{}{}; each {}", counted(setup.clients.size(), "client"), threads,
                                 times_in_words({}, workload)));
  }
  std::string rounds = counted(workload.rounds, "round") + " of " +
                       (workload.attempts ? counted(*workload.attempts, "attempt") : "unlimited attempts");
  if (workload.attempts != 1U) rounds += fmt::format(", {} apart", in_words(workload.retry));
  if (workload.rounds > 1) rounds += fmt::format(", with {} between rounds", in_words(workload.rest));
  if (workload.depth > 1) rounds += fmt::format(", {} holds deep", workload.depth);
  if (workload.keys > 1) rounds += ", on " + counted(workload.keys, "lock");
  if (workload.on_lost == OnLost::Abort) rounds += "; work stops when the lock is reported lost";
  bounds.push_back(rounds);
}

}  // namespace

std::string servers_in_words(const Setup& setup) {
  const std::string replicas =
      setup.servers.replicas == 0 ? "" : " with " + counted(setup.servers.replicas, "replica");
  return fmt::format(
      "{}{}{}; a message takes {}, and a call times out after {}",
      setup.server().failure.is_one_service ? "one consistent service" : counted(setup.servers.nodes, "node"),
      replicas, setup.server().wording.assumption(setup), in_words(setup.network.latency),
      in_words(setup.network.timeout));
}

std::string fault_in_words(const Setup& setup, FaultKind kind) {
  const Fault& fault = setup.faults[kind];
  const FaultSpec& spec = spec_of(kind);
  std::string text =
      spec.strikes() ? (fault.at ? "" : "up to ") + counted(fault.count, name_of(kind)) : name_of(kind);
  if (spec.fields.has(FaultField::Length) || spec.fields.has(FaultField::Max))
    text += " of " + (fault.min == 0ms ? "up to " + in_words(fault.max) : in_words(Range(fault.min, fault.max)));
  if (spec.describe != nullptr) text += spec.describe(scope_of(setup, kind));
  if (fault.clocks != ClockScope::Both) text += ", on " + name_of(fault.clocks);
  if (fault.on != Pin{}) {
    text += ", on " + (fault.on.node != kNo<NodeId> ? setup.name(fault.on.node) : setup.name(fault.on.process));
  }
  if (fault.at) text += ", at " + in_words(*fault.at);
  return text;
}

std::vector<std::string> bounds_in_words(const Setup& setup) {
  std::vector<std::string> bounds{lock_in_words(setup)};
  add_clients(setup, bounds);
  bounds.push_back(servers_in_words(setup));
  if (setup.resource) {
    bounds.push_back(fmt::format("a stock of {}, guard {}", setup.resource->stock, name_of(setup.resource->guard)));
  }
  const size_t without_faults = bounds.size();
  for (const FaultKind kind : each<FaultKind>()) {
    if (setup.faults[kind].is_on()) bounds.push_back(fault_in_words(setup, kind));
  }
  bounds.emplace_back(bounds.size() == without_faults ? "no faults" : "no other faults");
  return bounds;
}

}  // namespace locklab
