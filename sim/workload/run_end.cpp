#include "sim/workload/run_end.hpp"

namespace locklab {

RunEnd::RunEnd(const Environment& environment, Workload& workload, Options options)
    : Environment(environment),
      workload_(workload),
      options_(options),
      linger_(kernel.new_kind([this](const Kernel::Fired&) { on_linger_end(); })),
      state_(kernel.state().allocate<State>()) {
  kernel.set_idle_time(config.recovery_time());
  kernel.on_idle([this] { on_idle(); });
  workload.on_recovery_answer([this](bool held) {
    kernel.emit(
        {.kind = held ? TraceEvent::Kind::Acquired : TraceEvent::Kind::Denied, .client = config.recovery_client()});
    held ? kernel.stop() : fail_recovery(true);
  });
  kernel.watch(*this, {TraceEvent::Kind::AllFinished});
}

void RunEnd::observe(const TraceEvent& /*event*/) {
  if (!is_recovering() && !options_.awaits_recovery) kernel.stop();
}

RunEnd::Census RunEnd::take_census() const {
  Census census;
  for (const ClientId client : Ids<ClientId>(config.contenders())) {
    const Stage stage = workload_.contender(client).stage;
    if ((stage == Stage::Acquiring || stage == Stage::Nesting) && census.waiter == kNo<ClientId>)
      census.waiter = client;
    census.has_round_to_come |= stage == Stage::Waiting;
    census.is_releasing |=
        (stage == Stage::Releasing || stage == Stage::Unnesting) && workload_.driver().is_active(client);
  }
  return census;
}

// The recovery time says nothing of most properties. A run must end all the same, so the schedule says for how much
// longer it goes on with a client that seems stuck. A proof of those properties has neither limit.
void RunEnd::on_idle() {
  if (is_recovering()) return fail_recovery(false);
  const Census census = take_census();
  const bool has_waiter = census.waiter != kNo<ClientId>;
  if (has_waiter) kernel.emit({.kind = TraceEvent::Kind::RecoveryTimedOut, .client = census.waiter});
  if (census.has_round_to_come && (options_.outlasts_recovery || !has_waiter)) return;
  if (workload_.present() == 0 || !options_.outlasts_recovery) return wind_up(census);
  if (state_.lingering != kNo<EventId>) return;
  state_.lingering =
      kernel.post({.kind = linger_}, kAnyTime, {.kind = ChoiceKind::Linger, .number = ++lingerings_});
}

void RunEnd::on_linger_end() {
  state_.lingering = kNo<EventId>;
  const Census census = take_census();
  if (!kernel.is_busy() && kernel.idle_timer() == kNo<EventId> && !census.has_round_to_come) wind_up(census);
}

// Nothing more is expected of the contenders.
void RunEnd::wind_up(const Census& census) {
  constexpr uint16_t kMostExtensions = 1'000;
  if (census.waiter != kNo<ClientId>) {
    stats.occurred.add(Occurrence::CutShort);
    return kernel.stop();
  }
  const bool extends = census.is_releasing && state_.extensions < kMostExtensions &&
                       state_.extensions * config.recovery_time() < config.release_limit();
  if (extends) ++state_.extensions;
  if (extends || state_.open_timers != 0) return kernel.restart_idle_timer();
  kernel.emit({.kind = TraceEvent::Kind::WindingUp});
  if (!is_recovering()) kernel.stop();
}

void RunEnd::reserve_recovery_client(Property property) {
  state_.recovering_for = property;
  kernel.emit({.kind = TraceEvent::Kind::FaultsOver});
  kernel.fix_idle_timer(std::nullopt);
  kernel.cancel(state_.lingering);
}

void RunEnd::send_recovery_client(Property property, Duration limit) {
  reserve_recovery_client(property);
  kernel.fix_idle_timer(limit);
  const auto lock = id_at<LockId>(kernel.choose(config.workload.keys, {.kind = ChoiceKind::Key}));
  workload_.send_recovery_client(lock, property);
}

void RunEnd::fail_recovery(bool was_refused) {
  kernel.emit({.kind = TraceEvent::Kind::RecoveryFailed,
               .client = config.recovery_client(),
               .amount = was_refused ? 1 : 0});
  kernel.stop();
}

}  // namespace locklab
