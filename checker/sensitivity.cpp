#include "checker/sensitivity.hpp"

#include <fmt/format.h>

#include "checker/replay/replay.hpp"
#include "checker/search/campaign.hpp"
#include "checker/shrink/simplest.hpp"
#include "checker/variants.hpp"
#include "scenarios/form.hpp"

namespace locklab {
namespace {

// More of something that is there already tends to matter only at the edge of a range, and takes longer to find.
constexpr Budget kForMore{.runs = 3'000, .events = 150'000};
constexpr Budget kForANewOne{.runs = 600, .events = 30'000};

std::optional<Finding> first_finding(const Setup& setup, const Budget& budget, const Control& control) {
  if (control.is_interrupted()) return std::nullopt;
  try {
    return run_campaign(setup, budget, control).first;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // the pass stands, even if a wider world leads the lock to what is not modelled
  }
}

std::optional<Property> first_broken(const Setup& setup, const Budget& budget, const Control& control) {
  const std::optional<Finding> found = first_finding(setup, budget, control);
  return found ? std::optional(found->property) : std::nullopt;
}

/// The rest of a harsh world only makes a break by one fault rarer, so the fault is tried alone first.
bool breaks_with(const Scenario& scenario, FaultKind kind, const Fault& fault, const Control& control) {
  Setup harsh = scenario.setup;
  Setup mild = without_faults(scenario).setup;
  if (scenario.has_plain_clients() && mild.workload.keys == 1 && mild.clients.size() > 2) mild.clients.resize(2);
  mild.workload.rounds = 1;
  const bool differs = mild.clients.size() < harsh.clients.size() || harsh.workload.rounds > 1 ||
                       std::ranges::any_of(harsh.faults, &Fault::is_on);
  harsh.faults[kind] = mild.faults[kind] = fault;
  return (differs && !harsh.has_pinned_fault() && first_broken(mild, kForANewOne, control)) ||
         first_broken(harsh, kForANewOne, control);
}

/// What to call the one more of this fault that breaks the scenario. Empty if none does.
std::string try_fault(const Scenario& scenario, FaultKind kind, const Control& control) {
  Setup setup = scenario.setup;
  Fault& fault = setup.faults[kind];
  const bool is_new = !fault.is_on();
  if (is_new) {
    const Range lag = fault.lag;
    fault = default_fault(kind, setup.server().failure);
    fault.lag = lag;
    fault.max = setup.lease().value_or(30s);
  } else {
    ++fault.count;
  }
  if (is_new ? breaks_with(scenario, kind, fault, control) : first_broken(setup, kForMore, control).has_value()) {
    return fmt::format("one {}{}{}", is_new ? "" : "more ", name_of(kind),
                       spec_of(kind).fields.has(FaultField::Length) ? " of up to " + in_words(fault.max) : "");
  }
  if (!is_new) --fault.count;
  const std::string harsher = spec_of(kind).make_harsher != nullptr ? spec_of(kind).make_harsher(fault) : "";
  return !harsher.empty() && breaks_with(scenario, kind, fault, control) ? harsher : "";
}

}  // namespace

std::vector<std::string> what_would_break(const Scenario& scenario, const Control& control) {
  std::vector<std::string> breaking;
  Setup crowded = scenario.setup;
  crowded.clients.push_back({"one more", {}, {}});
  if (first_broken(crowded, kForMore, control)) breaking.emplace_back("one more client");
  Setup longer = scenario.setup;
  ++longer.workload.rounds;
  if (first_broken(longer, kForMore, control)) breaking.emplace_back("one more round");

  Scenario about_faults = scenario;
  for (const Property property : with_need(&Needs::no_faults, scenario.setup.check).list())
    about_faults.setup.check.remove(property);
  for (const FaultKind kind : striking_faults()) {
    if (scenario.setup.faults[kind].at || !spec_of(kind).applies(scope_of(scenario.setup, kind)) ||
        about_faults.setup.check.empty())
      continue;
    if (std::string name = try_fault(about_faults, kind, control); !name.empty())
      breaking.push_back(std::move(name));
  }
  return breaking;
}

void check_other_token_order(Result& result, const Scenario& scenario, const Control& control) {
  if (scenario.has_plain_clients() || !scenario.setup.protocol.new_runtime) return;
  Setup reversed = scenario.setup;
  reversed.reverses_tokens = true;
  while (!(reversed.check = result.passes()).empty()) {
    const std::optional<Finding> found = first_finding(reversed, kForMore, control);
    if (!found) return;
    const Property broken = found->property;
    // A short search may have missed a break that has nothing to do with the order.
    if (replay(scenario, found->schedule).properties.at(broken) == Verdict::Violated) {
      if (result.verdict() != Verdict::Violated)
        show_simplest(result, {scenario, found->schedule, broken}, control);
      result.properties[broken] = Verdict::Violated;
      continue;
    }
    withhold_passes(result,
                    fmt::format("{} is broken if the clients' tokens sort the other way round, as random ones may; "
                                "swap the clients' names to see it",
                                name_of(broken)),
                    {broken});
  }
}

std::optional<Property> search_later_clients(const Scenario& scenario, const Control& control) {
  if (!can_widen_starts(scenario.setup) || scenario.setup.check.empty()) return std::nullopt;
  return first_broken(without_windows(scenario).setup, kForANewOne, control);
}

std::string later_client_warning(const Setup& setup, Property property, bool is_certain) {
  const std::string window = setup.workload.start
                                 ? fmt::format("workload.start ({})", in_words(*setup.workload.start))
                                 : "its listed start, which stands for workload.start,";
  return fmt::format("a client that starts outside {} {} {}; remove the starts to cover every time", window,
                     is_certain ? "would break" : "is not proved to keep", name_of(property));
}

}  // namespace locklab
