#include "sim/world/parts.hpp"

namespace locklab::recovery {
namespace {

constexpr uint16_t kMostExtensions = 1'000;

/// Where the contenders stand.
struct Census {
  ClientId waiter = kNo<ClientId>;
  bool has_round_to_come = false;
  /// A release is still doing something, or release-frees has yet to judge it.
  bool is_releasing = false;
  bool has_release_to_judge = false;
};

Census take_census(World& w) {
  Census census;
  for (const ClientId client : Ids<ClientId>(w.setup.contenders())) {
    const Contender& me = w.state.contenders[client];
    const bool is_acquiring = me.stage == Stage::Acquiring || me.stage == Stage::Nesting;
    if (is_acquiring && census.waiter == kNo<ClientId>) census.waiter = client;
    census.has_round_to_come |= me.stage == Stage::Waiting;
    if (me.stage != Stage::Releasing && me.stage != Stage::Unnesting) continue;
    const Task& task = w.task(w.process_of(client), w.roles[client].slot);
    census.is_releasing |= task.awaited != 0 || task.sleep != kNo<EventId>;
    census.has_release_to_judge |= me.next != kNo<EventId>;
  }
  return census;
}

void start_clock(World& w, Duration length) {
  w.cancel(w.state.progress.recovery);
  w.state.progress.recovery = w.post({.kind = Event::Kind::Recovery}, Range(length),
                                     {.kind = ChoiceKind::Recovery, .number = ++w.recoveries});
}

void fail_probe(World& w, bool was_refused) {
  w.report({.client = w.setup.probe(), .amount = was_refused ? 1 : 0, .property = w.state.progress.probing_for});
  w.state.progress.is_over = true;
}

bool checks_more_than_deadlock(const World& w) {
  Properties others = w.setup.check;
  others.remove(Property::NoDeadlock);
  return !others.empty();
}

/// Nothing more is expected of the contenders.
void wind_up(World& w, const Census& census) {
  Progress& progress = w.state.progress;
  w.tally.was_cut_short = census.waiter != kNo<ClientId>;
  if (!w.tally.was_cut_short) {
    const bool has_time =
        progress.extensions < kMostExtensions && progress.extensions * w.recovery_time < w.setup.release_limit();
    if (census.is_releasing && has_time) ++progress.extensions;
    if ((census.is_releasing && has_time) || census.has_release_to_judge) return restart(w);
    if (w.setup.check.has(Property::NoDeadlock)) return send_probe(w, Property::NoDeadlock, w.recovery_time);
  }
  progress.is_over = true;
}

}  // namespace

void restart(World& w) {
  const Progress& progress = w.state.progress;
  if (progress.busy == 0 && !progress.is_probing() && !w.shortcuts.skip_recovery) start_clock(w, w.recovery_time);
}

void begin_busy(World& w) {
  ++w.state.progress.busy;
  if (!w.state.progress.is_probing()) w.cancel(w.state.progress.recovery);
}

void end_busy(World& w) {
  invariant(w.state.progress.busy > 0, "what ends has begun");
  --w.state.progress.busy;
  restart(w);
}

// The recovery time says nothing of the other properties. A run must end all the same, so the schedule says for how
// much longer it goes on with a client that seems stuck. A proof of those properties has neither limit.
void on_run_out(World& w) {
  Progress& progress = w.state.progress;
  progress.recovery = kNo<EventId>;
  if (progress.is_probing()) return fail_probe(w, false);
  const Census census = take_census(w);
  const bool has_waiter = census.waiter != kNo<ClientId>;
  if (has_waiter) w.report({.client = census.waiter, .property = Property::NoDeadlock});
  const bool goes_on = checks_more_than_deadlock(w);
  if (census.has_round_to_come && (goes_on || !has_waiter)) return;
  if (progress.present == 0 || !goes_on) return wind_up(w, census);
  if (progress.ending != kNo<EventId>) return;
  progress.ending =
      w.post({.kind = Event::Kind::Linger}, kAnyTime, {.kind = ChoiceKind::Linger, .number = ++w.lingerings});
}

void on_linger_end(World& w) {
  Progress& progress = w.state.progress;
  progress.ending = kNo<EventId>;
  const Census census = take_census(w);
  if (progress.busy == 0 && progress.recovery == kNo<EventId> && !census.has_round_to_come) wind_up(w, census);
}

void on_all_gone(World& w) {
  if (!releases::expects_newcomer(w) && !w.setup.check.has(Property::NoDeadlock)) w.state.progress.is_over = true;
}

void send_probe(World& w, Property property, Duration limit) {
  const ClientId probe = w.setup.probe();
  faults::switch_off(w);
  w.cancel(w.state.progress.ending);
  start_clock(w, limit);
  w.state.progress.probing_for = property;
  w.state.contenders[probe].stage = Stage::Acquiring;
  const uint32_t lock = w.scheduler.choose(w.setup.workload.keys, {.kind = ChoiceKind::Key});
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Probing, .client = probe, .property = property}; });
  processes::run(w, probe, {.kind = Input::Kind::Probe, .detail = lock});
  processes::drain(w, w.process_of(probe));
}

void on_probe_return(World& w, bool held) {
  w.tell([&] {
    return TraceEvent{.kind = held ? TraceEvent::Kind::Acquired : TraceEvent::Kind::Denied,
                      .client = w.setup.probe()};
  });
  if (!held) return fail_probe(w, true);
  w.state.progress.is_over = true;
}

}  // namespace locklab::recovery
