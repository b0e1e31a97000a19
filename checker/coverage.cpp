#include "checker/coverage.hpp"

#include "sim/faults/fault.hpp"

#include <fmt/format.h>

namespace locklab {
namespace {

std::string why_param_is_unread(const std::string& key, const Setup& setup, const Coverage& seen) {
  for (const auto& [name, value] : setup.params) {
    if ("params." + lower_case(name) != key || setup.server().reads(key)) continue;
    if ((seen.params_read & setup.param_bit(name)) == 0) return "the lock never reads it";
  }
  return "";
}

std::string why_fault_is_unread(const std::string& key, const Setup& setup, const Coverage& seen) {
  // The lag is that of every write, with or without a failover.
  if (key == "faults.failover.lag") return setup.servers.replicas == 0 ? "there are no replicas" : "";
  for (const FaultKind kind : each<FaultKind>()) {
    const Fault& fault = setup.faults[kind];
    if (!key.starts_with("faults." + name_of(kind) + ".")) continue;
    if (!fault.is_on()) return "the fault's count is 0";
    if (!seen.faults.has(kind)) return "the fault never strikes";
    if (key.ends_with(".gap") && fault.count == 1) return "there is only one pause";
  }
  return "";
}

/// Those that differ from their defaults, of the settings that a run may leave unread.
std::vector<std::string> given_settings(const Scenario& scenario) {
  const Setup& setup = scenario.setup;
  const WorkloadSettings& workload = setup.workload;
  const WorkloadSettings usual;
  std::vector<std::string> keys;
  for (const auto& [name, value] : scenario.given_params) keys.push_back("params." + lower_case(name));
  for (const auto& [key, is_given] : std::initializer_list<std::pair<const char*, bool>>{
           {"workload.start", workload.start.has_value()},
           {"workload.work", workload.work != usual.work},
           {"workload.retry", workload.retry != usual.retry},
           {"workload.rest", workload.rest != usual.rest},
           {"workload.depth", workload.depth != usual.depth},
           {"workload.on_lost", workload.on_lost != usual.on_lost},
           {"servers.session", setup.servers.session != Servers{}.session},
           {"servers.replicas", setup.servers.replicas != setup.protocol.replicas},
           {"faults.pause.gap",
            setup.faults[FaultKind::Pause].is_on() && setup.faults[FaultKind::Pause].gap != 0ms},
           {"resource.guard", setup.resource && setup.resource->guard != Guard::None},
           {"recover_within", setup.recover_within.has_value()}}) {
    if (is_given) keys.emplace_back(key);
  }
  return keys;
}

}  // namespace

std::string why_unexercised(Property property, const Setup& setup, const Coverage& seen) {
  if (seen.holders == 0) return kNobodyGotTheLock;
  const std::string cause = spec_of(property).why_unexercised(setup, seen);
  return cause.empty() ? "" : fmt::format("{} had no chance to fail: {}", name_of(property), cause);
}

std::string why_unread(const std::string& key, const Setup& setup, const Coverage& seen) {
  if (key.starts_with("params.")) return why_param_is_unread(key, setup, seen);
  if (key.starts_with("faults.")) return why_fault_is_unread(key, setup, seen);
  const auto all_have = [&](std::optional<Range> ClientSetup::*own) {
    return std::ranges::all_of(setup.clients, [&](const ClientSetup& client) { return (client.*own).has_value(); });
  };
  const bool has_use_for_replicas =
      setup.faults[FaultKind::Failover].is_on() || seen.occurred.has(Occurrence::CountOfReplicas);
  for (const auto& [unread, applies, cause] : std::initializer_list<std::tuple<const char*, bool, const char*>>{
           {"workload.start", all_have(&ClientSetup::start), "every client has a start of its own"},
           {"workload.work", all_have(&ClientSetup::work), "every client has work of its own"},
           {"workload.retry", !seen.occurred.has(Occurrence::Retry), "no client ever makes a second attempt"},
           {"workload.rest", setup.workload.rounds == 1, "there is only one round"},
           {"workload.depth", !seen.occurred.has(Occurrence::InnerHold), "no inner acquire ever succeeds"},
           {"workload.on_lost", !seen.occurred.has(Occurrence::ReportOfLoss), "the lock never reports a loss"},
           {"servers.session", !setup.server().reads("servers.session"), "only ZooKeeper has sessions"},
           {"servers.replicas", !has_use_for_replicas, "there is no failover, and the lock waits for no replica"},
           {"resource.guard", !setup.check.has(Property::NoLostUpdate), "no-lost-update is not checked"},
           {"recover_within", !has_need(&Needs::recovery_time, setup.check), "no-deadlock is not checked"}}) {
    if (key == unread && applies) return cause;
  }
  return "";
}

void warn_of_blind_spots(Result& result, const Scenario& scenario, const Coverage& seen) {
  if (result.passes().empty()) return;
  const Setup& setup = scenario.setup;
  std::vector<std::string>& warnings = result.warnings;
  const bool is_about_faults = result.passes() != with_need(&Needs::no_faults, result.passes());
  for (const FaultKind kind : striking_faults()) {
    if (setup.faults[kind].is_on() && !seen.faults.has(kind) && is_about_faults) {
      warnings.push_back(
          fmt::format("the {} never strikes: it finds nothing to hit, or the run is over by then", name_of(kind)));
    }
  }
  if (!seen.complaint.empty()) warnings.push_back(seen.complaint);
  for (const std::string& key : given_settings(scenario)) {
    // An inner acquire that never succeeds may be the very thing that broke another property.
    if (key == "workload.depth" && result.verdict() == Verdict::Violated) continue;
    const std::string cause = why_unread(key, setup, seen);
    if (!cause.empty()) warnings.push_back(fmt::format("{} {}: {}", key, kMakesNoDifference, cause));
  }
  if (scenario.has_ignored_servers) {
    warnings.push_back(fmt::format("the number of nodes and replicas {}: {} is one service in the model",
                                   kMakesNoDifference, setup.protocol.server->name));
  }
  if (const auto called = static_cast<uint32_t>(std::popcount(seen.nodes_called));
      called != 0 && called < setup.servers.nodes) {
    warnings.push_back(fmt::format("servers.nodes is {}, and the lock calls only {}", setup.servers.nodes, called));
  }
  if (setup.contenders() > 1 && std::has_single_bit(seen.holders))
    warnings.emplace_back("only one of the clients ever gets the lock");
  if (seen.occurred.has(Occurrence::CutShort) && !result.has_proof() &&
      result.passes() != with_need(&Needs::recovery_time, result.passes())) {
    warnings.emplace_back(
        "some runs were ended with a client still in acquire, so what it would do much later was not searched; "
        "verify has no such limit");
  }
  if (!setup.protocol.leaves_out.empty()) warnings.push_back("the model leaves out " + setup.protocol.leaves_out);
}

}  // namespace locklab
