#include "checker/replay/replay.hpp"

#include <fmt/format.h>

#include "checker/control.hpp"
#include "checker/search/campaign.hpp"
#include "scenarios/bounds.hpp"
#include "scenarios/write.hpp"
#include "story/narrator.hpp"

namespace locklab {
namespace {

std::string fault_in_words(const ChoiceId& strike, const Choice& choice, const Setup& setup) {
  if (strike.client == kNo<ClientId>) {
    return fmt::format("the {} at {}", name_of(strike.fault), in_words(Duration(choice.value.value_or(0))));
  }
  const std::string phase = strike.phase == kNo<Phase> ? "round" : name_of(strike.phase);
  return fmt::format("the {} at {} {} of {}'s {}", name_of(strike.fault),
                     spec_of(strike.fault).trigger == Trigger::AtInput ? "point" : "call", strike.number,
                     setup.name(strike.client), phase);
}

/// The faults of the schedule that the run had no place for.
std::vector<std::string> unplaced_faults(const Schedule& schedule, const ReplayHarness& harness,
                                         const std::set<ChoiceId>& landed) {
  std::vector<std::string> faults;
  for (const auto& [label, choice] : schedule) {
    if (label.kind != ChoiceKind::Inject) continue;
    const bool has_place =
        label.client == kNo<ClientId> ? landed.contains(label) : harness.scheduler.used().contains(label);
    if (!has_place) faults.push_back(fault_in_words(label, choice, harness.scenario.setup));
  }
  return faults;
}

/// The observer, if there is one, follows the run for as long as this lasts.
class Watching {
 public:
  Watching(Kernel& kernel, Observer* observer) : kernel_(kernel), observer_(observer) {
    if (observer_ != nullptr) kernel_.watch(*observer_);
  }
  Watching(const Watching&) = delete;
  ~Watching() {
    if (observer_ != nullptr) kernel_.unwatch(*observer_);
  }

 private:
  Kernel& kernel_;
  Observer* observer_;
};

/// Notes the timed faults that strike and find something to hit.
class InjectionWatch {
 public:
  explicit InjectionWatch(ReplayHarness& harness) : harness_(harness) {}
  EventId next() {
    const EventId event = harness_.scheduler.next();
    const bool is_strike =
        event != kNo<EventId> && harness_.world.kernel.events()[event].kind == Event::Kind::Inject;
    client_ = event != kNo<EventId> ? harness_.world.kernel.events()[event].client : kNo<ClientId>;
    striking_ = is_strike ? std::optional(harness_.world.kernel.origin(event)) : std::nullopt;
    return event;
  }
  void after_event() {
    if (striking_ && !std::exchange(harness_.world.stats.was_futile, false)) landed_.insert(*striking_);
  }
  /// Whose the latest event is, if anybody's.
  ClientId client() const { return client_; }
  const std::set<ChoiceId>& landed() const { return landed_; }

 private:
  ReplayHarness& harness_;
  ClientId client_ = kNo<ClientId>;
  std::optional<ChoiceId> striking_;
  std::set<ChoiceId> landed_;
};

}  // namespace

Schedule as_played(ReplayHarness& harness, const Schedule& schedule) {
  InjectionWatch watch(harness);
  harness.scheduler.follow(schedule);
  play(harness.world, watch, [&](EventId) { watch.after_event(); });
  Schedule used = harness.scheduler.used();
  std::erase_if(used, [&](const auto& entry) {
    return entry.first.kind == ChoiceKind::Inject && entry.first.client == kNo<ClientId> &&
           !watch.landed().contains(entry.first);
  });
  return used;
}

Result blank_result(const Scenario& scenario, Verdict verdict) {
  Result result;
  result.title = scenario.title;
  result.protocol = scenario.setup.protocol.name;
  result.bounds = bounds_in_words(scenario.setup);
  for (const Property property : scenario.setup.check.list()) result.properties[property] = verdict;
  return result;
}

void withhold_passes(Result& result, const std::string& reason, Properties only) {
  for (auto& [property, verdict] : result.properties) {
    if (verdict >= Verdict::Inconclusive || (!only.empty() && !only.has(property))) continue;
    verdict = Verdict::Inconclusive;
    if (result.reason.empty() || only.empty()) result.reason = reason;
  }
  if (result.verdict() == Verdict::Inconclusive) result.summary = "No answer: " + result.reason;
}

Result replay(ReplayHarness& harness, const Schedule& schedule, std::optional<Property> shown, Observer* beside) {
  const Stopwatch stopwatch;
  Result result = blank_result(harness.scenario, Verdict::NotFound);
  Narrator narrator(harness.world, [&](EventId event) { return harness.scheduler.due(event); });
  InjectionWatch watch(harness);
  const Watching beside_watches(harness.world.kernel, beside);
  const Watching narrator_watches(harness.world.kernel, &narrator);
  harness.scheduler.follow(schedule);
  result.stats = {.runs = 1, .events = play(harness.world, watch, [&](EventId) {
                               watch.after_event();
                               narrator.catch_up(watch.client());
                             })};

  Trace& trace = result.trace.emplace(narrator.finish());
  trace.scenario = write_scenario(harness.scenario);
  trace.schedule = schedule;
  if (harness.scenario.setup.is_format_1) trace.format = 1;
  std::stable_partition(trace.violations.begin(), trace.violations.end(),
                        [&](const Violation& violation) { return violation.property == shown; });
  for (const Violation& violation : trace.violations) result.properties[violation.property] = Verdict::Violated;
  result.summary = trace.violations.empty()
                       ? "This schedule does not break " + harness.scenario.setup.check.in_words()
                       : trace.violations.front().summary;

  if (harness.scheduler.clamped() != 0) {
    result.notes.push_back(counted(harness.scheduler.clamped(), "choice") +
                           " lay outside the scenario's ranges, and moved to the nearer end");
  }
  if (const auto unplaced = unplaced_faults(schedule, harness, watch.landed()); !unplaced.empty()) {
    const std::string reason = listed(unplaced) + " found no place in this run";
    withhold_passes(result, reason + "; try a search on this lock");
    if (result.reason.empty()) result.notes.push_back(reason);
  }
  // The recovery client's getting the lock is all that no-deadlock asks for.
  const bool was_tested =
      harness.world.stats.holds_begun != 0 ||
      (harness.world.run_end.is_recovering() && harness.scenario.setup.check == Properties{Property::NoDeadlock});
  if (!was_tested && trace.violations.empty()) withhold_passes(result, kNobodyGotTheLock);
  result.stats.seconds = stopwatch.seconds();
  return result;
}

void note_if_no_longer_broken(Result& result, const Scenario& scenario, const Schedule& schedule,
                              Property recorded) {
  if (result.properties.at(recorded) != Verdict::Violated) {
    result.warnings.push_back(
        fmt::format("the trace records a break of {}, which was a false alarm of the release that saved it",
                    name_of(recorded)));
    return;
  }
  Scenario today = scenario;
  today.setup.is_format_1 = false;
  today.setup.servers.session = Servers{}.session;
  today.setup.check = {recorded};
  try {
    // What was lost then is late now, so the same break may need another schedule.
    if (replay(today, schedule).verdict() == Verdict::Violated ||
        run_campaign(today.setup, {.runs = 20'000, .events = 1'000'000}).first)
      return;
  } catch (const std::runtime_error& cause) {
    result.notes.push_back(fmt::format("today's model has no verdict on this lock: {}", cause.what()));
    return;
  }
  result.warnings.push_back(
      fmt::format("this trace is of format 1, and ran under the rules of its time. Under today's, neither it nor a "
                  "short search breaks {}, so it may have been a false alarm; verify the scenario again",
                  name_of(recorded)));
}

Result replay(const Scenario& scenario, const Schedule& schedule, std::optional<Property> shown) {
  ReplayHarness harness(scenario);
  return replay(harness, schedule, shown);
}

}  // namespace locklab
