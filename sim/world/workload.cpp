#include "sim/world/parts.hpp"

namespace locklab::workload {
namespace {

Lock& lock_of(World& w, ClientId client) { return w.state.locks[w.roles[client].lock]; }

void follow_with(World& w, ClientId client, Stage stage, PendingInput::Kind kind) {
  w.state.contenders[client].stage = stage;
  processes::follow_with(w, {.kind = kind, .slot = w.roles[client].slot, .client = client});
}

bool has_rounds_left(const World& w, const Contender& me) { return me.round < w.setup.workload.rounds; }

bool has_attempts_left(const World& w, const Contender& me) {
  const std::optional<uint32_t> attempts = w.setup.workload.attempts;
  return !attempts || me.failed_attempts + 1 < *attempts;
}

ClientId other_holder(const World& w, ClientId client) {
  for (const ClientId other : ids(w.roles)) {
    if (other != client && w.state.contenders[other].holds && w.roles[other].lock == w.roles[client].lock) {
      return other;
    }
  }
  invariant_broken("a lock's count of holders is right");
}

void begin_hold(World& w, ClientId client, int64_t fencing_token) {
  Contender& me = w.state.contenders[client];
  me.holds = true;
  me.failed_attempts = 0;
  me.has_left_mark = false;
  if (w.setup.resource) me.fencing_token = fencing_token;
  ++w.tally.holds_begun;
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Acquired, .client = client, .amount = fencing_token}; });
  w.tally.holders |= uint64_t{1} << std::min(index(client), 63U);
  line::on_acquired(w, client);
  releases::on_acquired(w, client);
  if (++lock_of(w, client).holders == 1 || !w.setup.check.has(Property::MutualExclusion)) return;
  w.report({.client = client,
            .owner = w.observer != nullptr ? other_holder(w, client) : kNo<ClientId>,
            .property = Property::MutualExclusion});
}

void end_hold(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  if (me.stage == Stage::Working) recovery::end_busy(w);
  me = {.stage = Stage::Releasing, .round = me.round};
  --lock_of(w, client).holders;
  ++w.tally.holds_ended;
}

void abort_work(World& w, ClientId client) {
  w.cancel(w.state.contenders[client].next);
  processes::withdraw_cues(w, w.process_of(client), w.roles[client].slot);
  end_hold(w, client);
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Aborted, .client = client}; });
  follow_with(w, client, Stage::Releasing, PendingInput::Kind::Release);
}

/// Gives back the inner holds one by one, and then begins the work.
void unnest(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  if (me.depth > 0) return follow_with(w, client, Stage::Unnesting, PendingInput::Kind::Release);
  if (me.must_abort) return abort_work(w, client);
  me.stage = Stage::Working;
  recovery::begin_busy(w);
  me.next = w.post({.kind = Event::Kind::WorkEnd, .client = client}, w.roles[client].work,
                   w.label(ChoiceKind::Work, client));
  if (w.setup.resource) stock::read(w, client);
}

void nest(World& w, ClientId client) {
  if (w.state.contenders[client].depth + 1U == w.setup.workload.depth) return unnest(w, client);
  follow_with(w, client, Stage::Nesting, PendingInput::Kind::Acquire);
}

void end_round(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  line::leave(w, client);
  if (!has_rounds_left(w, me)) return retire(w, client, Stage::Finished);
  --lock_of(w, client).interested;
  me = {.round = me.round};
  w.counters[client] = {.round = static_cast<uint16_t>(me.round + 1)};
  me.next = w.post({.kind = Event::Kind::Start, .client = client}, w.setup.workload.rest,
                   w.label(ChoiceKind::Start, client));
}

bool has_requests_out(const World& w, ClientId client) {
  return std::ranges::any_of(
             w.state.events,
             [&](const Event& event) { return event.kind == Event::Kind::Request && event.client == client; }) ||
         std::ranges::any_of(w.state.blocked,
                             [&](const Blocked& blocked) { return blocked.request.client == client; });
}

void on_confirm_return(World& w, ClientId client, bool is_confirmed) {
  if (!is_confirmed) w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Unconfirmed, .client = client}; });
  if (is_confirmed && w.setup.resource) stock::write(w, client);
  Contender& me = w.state.contenders[client];
  me = {.round = me.round};
  follow_with(w, client, Stage::Releasing, PendingInput::Kind::Release);
}

void on_denied(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  const bool tries_again = has_attempts_left(w, me);
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Denied, .client = client, .amount = tries_again ? 1 : 0};
  });
  if (!tries_again) return end_round(w, client);
  line::on_wait(w, client);
  me.waits = 0;
  w.tally.occurred.add(Occurrence::Retry);
  // Counting without a limit would make a proof's states endless.
  if (w.setup.workload.attempts) ++me.failed_attempts;
  const ChoiceId label =
      w.label(ChoiceKind::Retry, client, Phase::Acquire, ++w.counters[client].waits[Phase::Acquire]);
  me.next = w.post({.kind = Event::Kind::Retry, .client = client},
                   clocks::real(w, w.process_of(client), w.setup.workload.retry), label);
}

}  // namespace

void plan_starts(World& w) {
  for (const ClientId client : Ids<ClientId>(w.setup.contenders())) {
    w.state.contenders[client].next = w.post({.kind = Event::Kind::Start, .client = client}, w.roles[client].start,
                                             w.label(ChoiceKind::Start, client));
  }
}

void start_round(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  me.stage = Stage::Acquiring;
  ++me.round;
  if (++lock_of(w, client).interested > 1) w.tally.occurred.add(Occurrence::Contention);
  records::on_start(w, client);
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Began, .client = client}; });
  line::on_start(w, client);
  recovery::restart(w);
  run_acquire(w, client);
}

void run_acquire(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  const auto depth = static_cast<uint8_t>(me.holds ? me.depth + 1 : 0);
  const bool is_afresh = w.shortcuts.reuse_tokens && !me.holds && !std::exchange(me.has_left_mark, false) &&
                         !has_requests_out(w, client);
  processes::run(
      w, client,
      {is_afresh ? Input::Kind::AcquireAfresh : Input::Kind::Acquire, depth, w.roles[client].slot, me.round});
}

void run_release(World& w, ClientId client) {
  const Contender& me = w.state.contenders[client];
  releases::on_begin(w, client);
  processes::run(w, client, {Input::Kind::Release, me.depth, w.roles[client].slot, me.round});
}

void on_return(World& w, ClientId client, const Action& action) {
  if (w.state.progress.is_probing() && client == w.setup.probe()) return recovery::on_probe_return(w, action.held);
  Contender& me = w.state.contenders[client];
  w.cancel(me.next);
  switch (me.stage) {
    case Stage::Acquiring:
      if (!action.held) return on_denied(w, client);
      begin_hold(w, client, action.fencing_token);
      return nest(w, client);
    case Stage::Nesting:
      if (!action.held) return unnest(w, client);
      ++me.depth;
      w.tally.occurred.add(Occurrence::InnerHold);
      return nest(w, client);
    case Stage::Unnesting: --me.depth; return unnest(w, client);
    case Stage::Releasing:
      return me.is_confirming ? on_confirm_return(w, client, action.held) : end_round(w, client);
    default: invariant_broken("only a running acquire or release returns");
  }
}

bool would_finish(const World& w, ClientId client, const Action& action) {
  const Contender& me = w.state.contenders[client];
  const bool gives_up = me.stage == Stage::Acquiring && !action.held && !has_attempts_left(w, me);
  return (gives_up || me.stage == Stage::Releasing) && !has_rounds_left(w, me);
}

void on_lost(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  if (!me.holds) return;
  w.tally.occurred.add(Occurrence::ReportOfLoss);
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::ToldLost, .client = client}; });
  if (w.setup.workload.on_lost == OnLost::Ignore) return;
  me.must_abort = true;
  if (me.stage == Stage::Working) abort_work(w, client);
}

void end_work(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  const Contender worker = me;
  const bool confirms = w.setup.protocol.confirm != nullptr;
  if (w.setup.resource && !confirms) stock::write(w, client);
  end_hold(w, client);
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Left, .client = client}; });
  if (!confirms && faults::may_pause_before_release(w)) {
    return follow_with(w, client, Stage::Releasing, PendingInput::Kind::Release);
  }
  if (!confirms) return run_release(w, client);

  me.is_confirming = true;
  me.fencing_token = worker.fencing_token;
  me.stock_read = worker.stock_read;
  processes::run(w, client, {Input::Kind::Confirm, 0, w.roles[client].slot, me.round});
}

void retire(World& w, ClientId client, Stage stage) {
  Contender& me = w.state.contenders[client];
  const bool was_present = !me.is_gone();
  line::leave(w, client);
  w.cancel(me.next);
  if (me.holds) end_hold(w, client);
  if (was_present && me.stage != Stage::Waiting) --lock_of(w, client).interested;
  me = {.stage = stage};
  processes::forget_if_done(w, w.process_of(client));
  if (was_present && --w.state.progress.present == 0) recovery::on_all_gone(w);
}

}  // namespace locklab::workload
