#include "checker/verify/prove.hpp"

#include <set>

#include "checker/replay/replay.hpp"
#include "checker/search/campaign.hpp"
#include "checker/variants.hpp"
#include "checker/verify/explore.hpp"
#include "checker/verify/witness.hpp"

namespace locklab {
namespace {

constexpr Budget kFirstLook{.runs = 256, .events = 50'000};
constexpr Budget kHardLook{.seed = 2, .runs = 20'000, .events = 2'000'000};
/// How many paths that do not replay each pass puts up with.
constexpr uint64_t kMostEnclosedSuspects = 20;
constexpr uint64_t kMostExactSuspects = 500;
/// Of the time, the first turns of all the properties take one part in so many, and so do the searches after them.
constexpr int64_t kFirstTurnsPart = 6;

Scenario checking(Scenario scenario, Property property) {
  scenario.setup.check = {property};
  return scenario;
}

/// Goes from cheap and coarse to dear and exact, and stops at the first pass that settles the question.
class Prover {
 public:
  Prover(const Scenario& scenario, Property property, const Method& method, Limits& limits, Stats& stats)
      : scenario_(spec_of(property).needs.no_faults ? without_faults(scenario) : scenario),
        property_(property),
        harness_(checking(scenario_, property)),
        method_(method),
        limits_(limits),
        stats_(stats) {}

  // Each of these gives a proof that `is_open` if it leaves the question so.

  Proof look(const Budget& budget) {
    return guarded([&] {
      search(budget);
      return schedule_ ? violation() : Proof{Verdict::Inconclusive, {}, "", true};
    });
  }

  Proof run() {
    return guarded([&] {
      try {
        return explore_in_passes();
      } catch (const Inconclusive&) {
        // What no proof can follow, a search may still break.
        if (!schedule_ && method_.searches) search(kHardLook);
        if (!schedule_) throw;
        return violation();
      }
    });
  }

 private:
  template <class Step>
  Proof guarded(Step step) {
    try {
      return step();
    } catch (const OutOfTime& cause) {
      return {Verdict::Inconclusive, {}, cause.what(), true};
    } catch (const Inconclusive& cause) {
      return {Verdict::Inconclusive, {}, cause.what()};
    } catch (const std::bad_alloc&) {
      return {
          Verdict::Inconclusive, {}, "the proof ran out of memory; try fewer clients, nodes or faults, or search"};
    }
  }

  Proof violation() const {
    return {.verdict = Verdict::Violated,
            .counterexample = Counterexample{scenario_, *schedule_, property_},
            .seen = witnessed_};
  }
  std::string why_vacuous(const Coverage& seen) const { return why_unexercised(property_, setup(), seen); }

  Proof explore_in_passes() {
    for (Reductions reductions = setup().is_reference() ? Reductions::none() : method_.reductions; !schedule_;
         reductions.convex_hull = false) {
      const bool is_exact = !reductions.convex_hull;
      std::optional<Coverage> seen = explore_under(reductions);
      // A client that is finished early may miss the one that it would have contended with.
      if (seen && !why_vacuous(*seen).empty() && std::exchange(reductions.skip_last_replies, false))
        seen = explore_under(reductions);
      if (seen && !why_vacuous(*seen).empty()) {
        return {.verdict = Verdict::Inconclusive, .reason = why_vacuous(*seen), .is_vacuous = true, .seen = *seen};
      }
      // A coarse pass adds behaviours, so it cannot show that the property really had a chance to fail.
      const auto is_settled = [&] { return seen && (is_exact || why_vacuous(witnessed_).empty()) && !schedule_; };
      if (!is_settled() && !schedule_ && (seen || method_.searches) && !std::exchange(has_looked_hard_, true))
        search(kHardLook);
      if (is_settled()) {
        witnessed_.add(*seen);
        return {.seen = witnessed_};
      }
      if (is_exact) break;
    }
    if (schedule_) return violation();
    return {Verdict::Inconclusive,
            {},
            "a violation may exist, but no schedule was found for it: a message that TCP sends again, a clock jump "
            "that moves several deadlines, "
            "and a sleep for the time that a key has left are followed only roughly; try a long search"};
  }

  const Setup& setup() const { return harness_.scenario.setup; }

  void search(const Budget& budget) {
    const Campaign campaign = run_campaign(setup(), budget, limits_.remaining());
    stats_.runs += campaign.stats.runs;
    witnessed_.add(campaign.stats.seen);
    if (method_.searches && campaign.first) accept(campaign.first->schedule);
  }

  void accept(const Schedule& schedule) {
    harness_.scheduler.follow(schedule);
    play(harness_.world, harness_.scheduler, [](EventId) {});
    if (!harness_.world.stats.broken.empty()) schedule_ = harness_.scheduler.used();
  }

  /// What happens in all the states, if none of them breaks the property.
  std::optional<Coverage> explore_under(const Reductions& reductions) {
    uint64_t patience = reductions.convex_hull ? kMostEnclosedSuspects : kMostExactSuspects;
    const Exploration exploration =
        explore(setup(), reductions, limits_, stats_, [&](const std::vector<Move>& moves, const Reductions& under) {
          if (schedule_ || patience == 0) return false;
          if (const std::optional<Schedule> times = find_times(setup(), under, under.shortcuts(setup()), moves))
            accept(*times);
          return !schedule_ && --patience > 0;
        });
    return exploration.is_complete && exploration.suspects == 0 ? std::optional(exploration.seen) : std::nullopt;
  }

  const Scenario scenario_;
  const Property property_;
  ReplayHarness harness_;
  const Method& method_;
  Limits& limits_;
  Stats& stats_;
  /// In runs that have really been run.
  Coverage witnessed_;
  bool has_looked_hard_ = false;
  std::optional<Schedule> schedule_;
};

/// Some properties are judged as a run ends, so what comes before that in a larger world can hide a break of them.
std::vector<Scenario> worlds_that_could_differ(const Scenario& scenario, Property property, const Proof& proof) {
  std::vector<Scenario> worlds;
  // A release that frees nothing may keep the others from ever finishing.
  if (spec_of(property).needs.no_faults && proof.is_vacuous && scenario.setup.clients.size() > 1)
    worlds.push_back(with_one_client(scenario));
  // A later round may clean up after an earlier one.
  const uint32_t rounds = scenario.setup.workload.rounds;
  if (spec_of(property).needs.end_of_run && proof.verdict == Verdict::Safe && rounds > 1) {
    for (const uint32_t fewer : std::set{1U, rounds - 1})
      worlds.emplace_back(scenario).setup.workload.rounds = fewer;
  }
  return worlds;
}

}  // namespace

Proofs prove_all(const Scenario& scenario, const Method& method, Limits& limits, Stats& stats,
                 bool stops_at_violation) {
  std::map<Property, Prover> provers;
  Proofs proofs;
  bool is_done = false;
  const auto take_turns = [&](std::optional<Duration> turn, const std::function<Proof(Prover&)>& step) {
    for (const Property property : scenario.setup.check.list()) {
      if (is_done || (proofs.contains(property) && !proofs[property].is_open)) continue;
      limits.begin_turn(turn);
      proofs[property] =
          step(provers.try_emplace(property, scenario, property, method, limits, stats).first->second);
      is_done = stops_at_violation && proofs[property].counterexample;
    }
  };
  // Every property has its cheap steps before any has its dear one.
  const auto count = std::ssize(scenario.setup.check.list());
  const std::optional<Duration> time = limits.remaining().time;
  take_turns(time ? std::optional(*time / count) : std::nullopt,
             [](Prover& prover) { return prover.look(kFirstLook); });
  if (time && count > 1) {
    take_turns(*time / count / kFirstTurnsPart, [](Prover& prover) { return prover.run(); });
    take_turns(*time / count / kFirstTurnsPart, [](Prover& prover) { return prover.look(kHardLook); });
  }
  take_turns(std::nullopt, [](Prover& prover) { return prover.run(); });
  limits.begin_turn(std::nullopt);

  for (auto& [property, proof] : proofs) {
    for (const Scenario& smaller : worlds_that_could_differ(scenario, property, proof)) {
      if (is_done || proof.counterexample) break;
      Proof there = Prover(smaller, property, method, limits, stats).run();
      if (there.counterexample) proof = std::move(there);
    }
  }
  return proofs;
}

Proof prove(const Scenario& scenario, Property property, const Method& method, Limits& limits, Stats& stats) {
  return prove_all(checking(scenario, property), method, limits, stats).at(property);
}

}  // namespace locklab
