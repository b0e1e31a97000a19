#include "sim/workload/workload.hpp"

namespace locklab {

Workload::Workload(const Environment& environment)
    : Environment(environment),
      contenders_(kernel.state().allocate<ClientId, Contender>(config.contenders() + 1)),
      locks_(kernel.state().allocate<LockId, Lock>(config.workload.keys)),
      present_(kernel.state().allocate<uint32_t>() = static_cast<uint32_t>(config.contenders())) {
  for (const ClientId client : Ids<ClientId>(config.contenders())) {
    const ClientSetup& own = config.clients[kernel.process_of(client)];
    roles_.push_back({id_at<LockId>(index(client) % config.workload.keys),
                      own.start.value_or(config.workload.start.value_or(kAnyTime)),
                      own.work.value_or(config.workload.work)});
  }
  roles_.emplace_back();
  contenders_.back().stage = Stage::Finished;
  if (config.resource) stock_.emplace(environment);

  // A timer becomes an input, since a paused process does not notice it.
  using Input = PendingInput::Kind;
  for (const auto& timer :
       {std::pair(Event::Kind::Start, Input::Start), std::pair(Event::Kind::Retry, Input::Retry),
        std::pair(Event::Kind::WorkEnd, Input::WorkEnd)}) {
    kernel.on(timer.first, [this, input = timer.second](const Kernel::Fired& fired) {
      const ClientId client = fired.event.client;
      contenders_[client].next = kNo<EventId>;
      kernel.inbox.offer({.kind = input, .slot = kernel.slot_of(client), .client = client});
    });
  }
  kernel.inbox.on(Input::Start, [this](const PendingInput& input) { start_round(input.client); });
  kernel.inbox.on(Input::Acquire, [this](const PendingInput& input) { acquire(input.client); });
  kernel.inbox.on(Input::WorkEnd, [this](const PendingInput& input) { end_work(input.client); });
  kernel.inbox.on(Input::Release, [this](const PendingInput& input) { release(input.client); });
  kernel.inbox.on(Input::Retry, [this](const PendingInput& input) {
    kernel.emit({.kind = TraceEvent::Kind::SleepEnded, .client = input.client, .slot = input.slot});
    acquire(input.client);
  });
}

void Workload::drive(ClientDriver& driver) {
  driver_ = &driver;
  confirms_ = driver.confirms();
}

void Workload::begin() {
  for (const ClientId client : Ids<ClientId>(config.contenders()))
    plan_round(client, roles_[client].start, kernel.label(ChoiceKind::Start, client));
}

void Workload::plan_round(ClientId client, std::optional<Range> delay, const ChoiceId& label) {
  EventId& next = contenders_[client].next;
  kernel.cancel(next);
  if (delay) next = kernel.post({.kind = Event::Kind::Start, .client = client}, *delay, label);
}

void Workload::perform(Operation::Kind kind, ClientId client, uint32_t depth) {
  driver_->perform({kind, static_cast<uint8_t>(depth), client, roles_[client].lock, contenders_[client].round});
}

void Workload::follow_with(ClientId client, Stage stage, PendingInput::Kind kind) {
  contenders_[client].stage = stage;
  kernel.inbox.follow_with({.kind = kind, .slot = kernel.slot_of(client), .client = client});
}

bool Workload::has_attempts_left(const Contender& me) const {
  return !config.workload.attempts || me.failed_attempts + 1 < *config.workload.attempts;
}

void Workload::start_round(ClientId client) {
  Contender& me = contenders_[client];
  me.stage = Stage::Acquiring;
  ++me.round;
  if (++locks_[roles_[client].lock].interested > 1) stats.occurred.add(Occurrence::Contention);
  kernel.emit({.kind = TraceEvent::Kind::Began, .client = client});
  kernel.restart_idle_timer();
  acquire(client);
}

void Workload::acquire(ClientId client) {
  const Contender& me = contenders_[client];
  perform(Operation::Kind::Acquire, client, me.holds ? me.depth + 1 : 0);
}

void Workload::on_return(ClientId client, bool succeeded, int64_t fencing_token) {
  if (client == config.recovery_client()) return on_recovery_answer_(succeeded);
  Contender& me = contenders_[client];
  switch (me.stage) {
    case Stage::Acquiring:
      if (!succeeded) return on_denied(client);
      begin_hold(client, fencing_token);
      return nest(client);
    case Stage::Nesting:
      if (!succeeded) return unnest(client);
      ++me.depth;
      stats.occurred.add(Occurrence::InnerHold);
      return nest(client);
    case Stage::Unnesting:
      kernel.emit({.kind = TraceEvent::Kind::ReleaseEnded, .client = client});
      --me.depth;
      return unnest(client);
    case Stage::Releasing:
      if (me.is_confirming) return on_confirmed(client, succeeded);
      kernel.emit({.kind = TraceEvent::Kind::ReleaseEnded, .client = client});
      return end_round(client);
    default: invariant_broken("only a running acquire or release returns");
  }
}

bool Workload::would_finish(ClientId client, bool succeeded) const {
  const Contender& me = contenders_[client];
  const bool gives_up = me.stage == Stage::Acquiring && !succeeded && !has_attempts_left(me);
  return (gives_up || me.stage == Stage::Releasing) && me.round == config.workload.rounds;
}

void Workload::on_denied(ClientId client) {
  Contender& me = contenders_[client];
  const bool tries_again = has_attempts_left(me);
  if (tries_again) on_wait(client);
  kernel.emit({.kind = TraceEvent::Kind::Denied, .client = client, .amount = tries_again ? 1 : 0});
  if (!tries_again) return end_round(client);
  stats.occurred.add(Occurrence::Retry);
  // Counting without a limit would make a proof's states endless.
  if (config.workload.attempts) ++me.failed_attempts;
  const uint32_t number = ++kernel.counters(client).waits[Phase::Acquire];
  me.next = kernel.post({.kind = Event::Kind::Retry, .client = client}, kernel.real(client, config.workload.retry),
                        kernel.label(ChoiceKind::Retry, client, Phase::Acquire, number));
}

void Workload::begin_hold(ClientId client, int64_t fencing_token) {
  contenders_[client].holds = true;
  contenders_[client].failed_attempts = 0;
  ++locks_[roles_[client].lock].holders;
  if (stock_) stock_->set_token(client, fencing_token);
  ++stats.holds_begun;
  stats.holders |= uint64_t{1} << std::min(index(client), 63U);
  kernel.emit({.kind = TraceEvent::Kind::Acquired, .client = client, .amount = fencing_token});
}

void Workload::nest(ClientId client) {
  if (contenders_[client].depth + 1 == config.workload.depth) return unnest(client);
  follow_with(client, Stage::Nesting, PendingInput::Kind::Acquire);
}

// Gives back the inner holds one by one, and then begins the work.
void Workload::unnest(ClientId client) {
  Contender& me = contenders_[client];
  if (me.depth > 0) return follow_with(client, Stage::Unnesting, PendingInput::Kind::Release);
  if (me.must_abort) return abort_work(client);
  me.stage = Stage::Working;
  kernel.begin_busy();
  me.next = kernel.post({.kind = Event::Kind::WorkEnd, .client = client}, roles_[client].work,
                        kernel.label(ChoiceKind::Work, client));
  if (stock_) stock_->read(client, roles_[client].lock);
}

void Workload::on_lost(ClientId client) {
  Contender& me = contenders_[client];
  if (!me.holds) return;
  stats.occurred.add(Occurrence::ReportOfLoss);
  kernel.emit({.kind = TraceEvent::Kind::ToldLost, .client = client});
  if (config.workload.on_lost == OnLost::Ignore) return;
  me.must_abort = true;
  if (me.stage == Stage::Working) abort_work(client);
}

void Workload::abort_work(ClientId client) {
  kernel.cancel(contenders_[client].next);
  kernel.inbox.withdraw(kernel.process_of(client), kernel.slot_of(client));
  end_hold(client);
  if (stock_) stock_->forget(client);
  kernel.emit({.kind = TraceEvent::Kind::Aborted, .client = client});
  follow_with(client, Stage::Releasing, PendingInput::Kind::Release);
}

void Workload::end_work(ClientId client) {
  if (stock_ && !confirms_) {
    stock_->write(client, roles_[client].lock);
    stock_->forget(client);
  }
  end_hold(client);
  kernel.emit({.kind = TraceEvent::Kind::WorkEnded, .client = client});
  contenders_[client].is_confirming = confirms_;
  if (confirms_) return perform(Operation::Kind::Confirm, client, 0);
  if (!kernel.inbox.is_intercepted(PendingInput::Kind::Release)) return release(client);
  follow_with(client, Stage::Releasing, PendingInput::Kind::Release);
}

void Workload::end_hold(ClientId client) {
  Contender& me = contenders_[client];
  if (me.stage == Stage::Working) kernel.end_busy();
  me = {.stage = Stage::Releasing, .round = me.round};
  --locks_[roles_[client].lock].holders;
  ++stats.holds_ended;
}

void Workload::on_confirmed(ClientId client, bool is_confirmed) {
  if (!is_confirmed) kernel.emit({.kind = TraceEvent::Kind::Unconfirmed, .client = client});
  if (stock_ && is_confirmed) stock_->write(client, roles_[client].lock);
  if (stock_) stock_->forget(client);
  contenders_[client].is_confirming = false;
  follow_with(client, Stage::Releasing, PendingInput::Kind::Release);
}

void Workload::release(ClientId client) {
  kernel.emit({.kind = TraceEvent::Kind::ReleaseBegan, .client = client});
  perform(Operation::Kind::Release, client, contenders_[client].depth);
}

void Workload::end_round(ClientId client) {
  Contender& me = contenders_[client];
  if (me.round == config.workload.rounds) return retire(client, Stage::Finished);
  --locks_[roles_[client].lock].interested;
  me = {.round = me.round};
  kernel.counters(client) = {.round = static_cast<uint16_t>(me.round + 1)};
  plan_round(client, config.workload.rest, kernel.label(ChoiceKind::Start, client));
  kernel.emit({.kind = TraceEvent::Kind::RoundEnded, .client = client, .amount = 1});
}

void Workload::retire(ClientId client, Stage stage) {
  Contender& me = contenders_[client];
  const bool was_present = !me.is_gone();
  kernel.emit({.kind = TraceEvent::Kind::RoundEnded, .client = client});
  kernel.cancel(me.next);
  if (me.holds) end_hold(client);
  if (me.is_in_round()) --locks_[roles_[client].lock].interested;
  if (stock_) stock_->forget(client);
  me = {.stage = stage};
  driver_->on_gone(client);
  if (was_present && --present_ == 0) kernel.emit({.kind = TraceEvent::Kind::AllFinished});
}

void Workload::send_recovery_client(LockId lock, Property property) {
  const ClientId client = config.recovery_client();
  contenders_[client].stage = Stage::Acquiring;
  kernel.emit({.kind = TraceEvent::Kind::RecoveryBegan, .client = client, .property = property});
  driver_->perform({Operation::Kind::Acquire, 0, client, lock, 1});
  kernel.inbox.drain(kernel.process_of(client));
}

}  // namespace locklab
