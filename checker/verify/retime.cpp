#include "checker/verify/retime.hpp"

#include <numeric>

#include "checker/replay/replay_scheduler.hpp"
#include "checker/verify/witness.hpp"

namespace locklab {
namespace {

/// Follows a schedule, and notes its events and choices as moves.
class MoveRecorder final : public ReplayScheduler {
 public:
  EventId next() override {
    const EventId event = ReplayScheduler::next();
    if (event != kNo<EventId>) fired.push_back({now(), {event, {}}});
    return event;
  }
  bool injects(const ChoiceId& label) override { return note(ReplayScheduler::injects(label) ? 1 : 0) == 1; }
  uint32_t choose(uint32_t options, const ChoiceId& label) override {
    return note(ReplayScheduler::choose(options, label));
  }

  std::vector<Retimed::Fired> fired;

 private:
  uint32_t note(uint32_t pick) { return fired.empty() ? pick : fired.back().move.picks.emplace_back(pick); }
};

std::vector<Retimed::Fired> events_of(const Setup& setup, const Schedule& schedule) {
  WorldSymbols symbols;
  MoveRecorder recorder;
  World world(setup, symbols, recorder);
  recorder.follow(schedule);
  play(world, recorder, [](EventId) {});
  return std::move(recorder.fired);
}

}  // namespace

Retimed retime_for_slack(const Setup& setup, const Schedule& schedule) {
  std::vector<Move> moves;
  for (const Retimed::Fired& event : events_of(setup, schedule)) moves.push_back(event.move);
  Retimed best{schedule, {}};
  // More than a quarter of a lease would only make the run longer.
  for (Duration too_much = setup.recovery_time() / 8 + 1ms; too_much - best.slack > 1ms;) {
    const Duration slack(std::midpoint(best.slack.count(), too_much.count()));
    if (std::optional<Schedule> timed = find_times(setup, Reductions::none(), {}, moves, slack)) {
      best = {std::move(*timed), {}, slack};
    } else {
      too_much = slack;
    }
  }
  best.events = events_of(setup, best.schedule);
  return best;
}

}  // namespace locklab
