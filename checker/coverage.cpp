#include "checker/coverage.hpp"

#include <fmt/format.h>

namespace locklab {
namespace {

bool has_struck(const Coverage& seen, FaultKind kind) { return (seen.faults >> index(kind) & 1U) != 0; }

std::string why_uncontended(const Setup& setup) {
  return std::string("no two clients ever want the same lock at the same time; ") +
         (setup.contenders() > setup.workload.keys ? "let their starts overlap, as they do without workload.start"
                                                   : "add a client");
}

std::string cause_of_no_chance(Property property, const Setup& setup, const Occurrences& occurred) {
  switch (property) {
    case Property::NoDeadlock: return "";
    case Property::ReleaseFrees:
      return occurred.has(Occurrence::NewcomerAfterRelease)
                 ? ""
                 : "in no run without a fault did every client finish; check no-deadlock";
    case Property::Fairness:
      return occurred.has(Occurrence::StartBehindWaiter)
                 ? ""
                 : "no client ever came while another was waiting, so nobody could be overtaken; use three clients "
                   "or more rounds, and a lock that waits or more attempts";
    case Property::NoLostUpdate:
      if (occurred.has(Occurrence::StockWrite)) break;
      return "nothing was ever written to the resource; see that confirm returns true, and that the guard lets a "
             "write through";
    case Property::OwnerRelease:
      if (occurred.has(Occurrence::RecordWrite)) break;
      return "the lock writes nothing on a server; leave this property out of the check";
    case Property::MutualExclusion: break;
  }
  return occurred.has(Occurrence::Contention) ? "" : why_uncontended(setup);
}

std::string why_param_is_unread(const std::string& key, const Setup& setup, const Coverage& seen) {
  for (const auto& [name, value] : setup.params) {
    if ("params." + lower_case(name) != key || std::ranges::count(setup.protocol.server->own_params, name) != 0)
      continue;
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
    if (!has_struck(seen, kind)) return "the fault never strikes";
    if (key.ends_with(".gap") && fault.count == 1) return "there is only one pause";
  }
  return "";
}

/// Those that differ from their defaults, of the settings that a run may leave unread.
std::vector<std::string> given_settings(const Scenario& scenario) {
  const Setup& setup = scenario.setup;
  const Workload& workload = setup.workload;
  const Workload usual;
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
  const std::string cause = cause_of_no_chance(property, setup, seen.occurred);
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
           {"servers.session", setup.protocol.server != &zookeeper(), "only ZooKeeper has sessions"},
           {"servers.replicas", !has_use_for_replicas, "there is no failover, and the lock waits for no replica"},
           {"resource.guard", !setup.check.has(Property::NoLostUpdate), "no-lost-update is not checked"},
           {"recover_within", !setup.check.has(Property::NoDeadlock), "no-deadlock is not checked"}}) {
    if (key == unread && applies) return cause;
  }
  return "";
}

void warn_of_blind_spots(Result& result, const Scenario& scenario, const Coverage& seen) {
  if (result.passes().empty()) return;
  const Setup& setup = scenario.setup;
  std::vector<std::string>& warnings = result.warnings;
  const bool is_about_faults = result.passes() != Properties{Property::ReleaseFrees};
  for (const FaultKind kind : striking_faults()) {
    if (setup.faults[kind].is_on() && !has_struck(seen, kind) && is_about_faults) {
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
  if (seen.was_cut_short && !result.has_proof() && result.passes() != Properties{Property::NoDeadlock}) {
    warnings.emplace_back(
        "some runs were ended with a client still in acquire, so what it would do much later was not searched; "
        "verify has no such limit");
  }
  if (!setup.protocol.leaves_out.empty()) warnings.push_back("the model leaves out " + setup.protocol.leaves_out);
}

}  // namespace locklab
