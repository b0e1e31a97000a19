#include "checker/shrink/simplest.hpp"

#include <fmt/format.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include "checker/search/campaign.hpp"
#include "checker/shrink/edits.hpp"

namespace locklab {
namespace {

/// A limit on time leaves this much for shrinking, however little is left of it.
constexpr Duration kLeastTime = 2s;
// Counted in events and not in time, so that the result is the same on any machine.
constexpr uint64_t kMostEffort = 6'000'000;
constexpr size_t kCrowd = 20;
constexpr Budget kSecondLook{.runs = 10'000, .events = 500'000};

class Shrinker {
 public:
  Shrinker(Property property, const Control& control) : property_(property), deadline_(control) {}

  std::optional<ShrinkCandidate> shrink(const Scenario& scenario, const Schedule& schedule) {
    const auto start = examine(std::make_shared<ReplayHarness>(scenario), schedule, property_, effort_);
    if (!start) return std::nullopt;
    const auto tree = rc::shrinkable::shrinkRecur(
        *start, [this](const ShrinkCandidate& candidate) { return simpler_than(candidate); });
    return rc::shrinkable::findLocalMin(tree, [](const ShrinkCandidate&) { return true; }).first;
  }

  /// Edits would spend all their effort on a crowd, and two clients on one lock are usually enough.
  std::optional<ShrinkCandidate> find_in_a_pair(const Scenario& crowd) {
    if (crowd.setup.clients.size() < kCrowd || !crowd.has_plain_clients() ||
        crowd.setup.contenders() <= crowd.setup.workload.keys) {
      return std::nullopt;
    }
    Scenario pair = crowd;
    pair.set_plain_clients(2);
    pair.setup.workload.keys = 1;
    return search_in(pair, crowd.setup);
  }

  /// Edits cannot turn one story into another. A short search of a smaller world can.
  ShrinkCandidate look_again(ShrinkCandidate best) {
    for (bool has_improved = true; has_improved && may_go_on();) {
      has_improved = false;
      for (const Scenario& smaller : smaller_worlds(best)) {
        const auto found = search_in(smaller, best.harness->scenario.setup);
        has_improved = found && found->complexity < best.complexity;
        if (!has_improved) continue;
        best = *found;
        break;
      }
    }
    return best;
  }

 private:
  bool may_go_on() const { return effort_ < kMostEffort && !deadline_.has_passed(); }

  rc::Seq<ShrinkCandidate> simpler_than(const ShrinkCandidate& candidate) {
    auto edits = rc::seq::takeWhile(edits_of(candidate), [this](const Draft&) { return may_go_on(); });
    return rc::seq::mapMaybe(
        std::move(edits), [this, limit = candidate.complexity](const Draft& draft) -> rc::Maybe<ShrinkCandidate> {
          auto examined = examine(draft.harness, draft.schedule, property_, effort_);
          if (examined && examined->complexity < limit) return std::move(*examined);
          return rc::Nothing;
        });
  }

  /// With one client fewer, and with one fault fewer than the candidate uses.
  std::vector<Scenario> smaller_worlds(const ShrinkCandidate& candidate) const {
    const Scenario& scenario = candidate.harness->scenario;
    std::vector<Scenario> worlds;
    const size_t fewest = spec_of(property_).needs.end_of_run || scenario.setup.workload.threads > 1 ? 1 : 2;
    for (const size_t clients : std::set{fewest, scenario.setup.clients.size() - 1}) {
      if (scenario.has_plain_clients() && clients >= fewest && clients < scenario.setup.clients.size()) {
        worlds.emplace_back(scenario).set_plain_clients(clients);
      }
    }
    PerEach<FaultKind, uint32_t> used{};
    for (const auto& [label, choice] : candidate.schedule) {
      if (label.kind == ChoiceKind::Inject) ++used[label.fault];
    }
    const auto with_faults = [&](const PerEach<FaultKind, uint32_t>& counts) {
      Setup& setup = worlds.emplace_back(scenario).setup;
      for (const FaultKind kind : striking_faults()) {
        if (!setup.faults[kind].at) setup.faults[kind].count = counts[kind];
      }
    };
    if (candidate.complexity.faults > 1) with_faults({});
    for (const FaultKind kind : each<FaultKind>()) {
      if (used[kind] == 0 || scenario.setup.faults[kind].at) continue;
      PerEach<FaultKind, uint32_t> fewer = used;
      --fewer[kind];
      with_faults(fewer);
    }
    return worlds;
  }

  /// What it finds is run with the faults of `allowed`, so that the trace keeps the user's bounds.
  std::optional<ShrinkCandidate> search_in(Scenario scenario, const Setup& allowed) {
    scenario.setup.check = {property_};
    const std::optional<Finding> finding = run_campaign(scenario.setup, kSecondLook, deadline_.rest()).first;
    if (!finding) return std::nullopt;
    scenario.setup.check = allowed.check;
    scenario.setup.faults = allowed.faults;
    return shrink(scenario, finding->schedule);
  }

  Property property_;
  const Deadline deadline_;
  uint64_t effort_ = 0;
};

}  // namespace

void show_as_found(Result& result, const Counterexample& found) {
  Result replayed = replay(found.scenario, found.schedule, found.property);
  result.summary = replayed.summary;
  result.trace = std::move(replayed.trace);
  for (const Violation& violation : result.trace->violations) {
    // With fewer clients the trace may lie outside what was proved, and then says nothing against the proof.
    Verdict& verdict = result.properties[violation.property];
    if (verdict != Verdict::Safe || violation.property == found.property) verdict = Verdict::Violated;
  }
}

void show_simplest(Result& result, const Counterexample& found, const Control& control) {
  if (control.on_progress) control.on_progress("shrinking");
  Shrinker shrinker(found.property,
                    with_at_least(kLeastTime, {.time = control.time, .interrupt = control.interrupt}));
  std::optional<ShrinkCandidate> shrunk = shrinker.find_in_a_pair(found.scenario);
  if (!shrunk) shrunk = shrinker.shrink(found.scenario, found.schedule);
  invariant(shrunk.has_value(), "a counterexample replays");
  const ShrinkCandidate simplest = shrinker.look_again(*shrunk);
  show_as_found(result, {simplest.harness->scenario, simplest.schedule, found.property});
  const size_t before = found.scenario.setup.clients.size();
  const size_t after = simplest.harness->scenario.setup.clients.size();
  if (after < before) {
    result.notes.push_back(
        fmt::format("the counterexample needs only {} of the {} clients", after, with_commas(before)));
  }
}

}  // namespace locklab
