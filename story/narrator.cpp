#include "story/narrator.hpp"

#include "story/reasons.hpp"

namespace locklab {
namespace {

/// None for an event that is no step of a story.
std::optional<StepKind> step_kind(TraceEvent::Kind kind) {
  using Kind = TraceEvent::Kind;
  switch (kind) {
    case Kind::Sent: return StepKind::Send;
    case Kind::RequestLost:
    case Kind::PushLost:
    case Kind::ReplyLost: return StepKind::Lost;
    case Kind::Blocked:
    case Kind::Executed:
    case Kind::Rejected: return StepKind::Execute;
    case Kind::Heard: return StepKind::Receive;
    case Kind::WorkEnded:
    case Kind::Aborted: return StepKind::Leave;
    case Kind::Disconnected:
    case Kind::Expired: return StepKind::Expire;
    case Kind::Copied: return StepKind::Copy;
    case Kind::StockRead:
    case Kind::ReadRefused:
    case Kind::StockWritten:
    case Kind::WriteRefused: return StepKind::Stock;
    case Kind::PauseEnded:
    case Kind::Healed:
    case Kind::ServerRestarted:
    case Kind::Promoted:
    case Kind::StaleEnded: return StepKind::Recover;
    case Kind::RequestDelayed:
    case Kind::ReplyDelayed:
    case Kind::PushDelayed:
    case Kind::GaveUpSession:
    case Kind::Saved:
    case Kind::Unconfirmed:
    case Kind::RecoveryBegan: return StepKind::Note;
    case Kind::Injected:
    case Kind::Evicted:
    case Kind::Paused:
    case Kind::Crashed:
    case Kind::Cut:
    case Kind::ServerCrashed:
    case Kind::Deposed:
    case Kind::Jumped: return StepKind::Fault;
    default: return std::nullopt;
  }
}

}  // namespace

Narrator::Narrator(const World& world, DueTimes due)
    : world_(world), wording_(world), lanes_(world, std::move(due)), causality_(world, lanes_) {
  trace_.lanes = lanes_.all();
  shown_ = trace_.first_states();
}

LaneId Narrator::lane_of(const TraceEvent& event) const {
  if (event.store != kNo<StoreId> && event.kind != TraceEvent::Kind::Violation) return lanes_.of(event.store);
  return event.client != kNo<ClientId> && event.kind != TraceEvent::Kind::Rejected ? Lanes::of(event.client)
                                                                                   : lanes_.of_primary(event.node);
}

std::string Narrator::why(const TraceEvent& event, LaneId lane) const {
  const bool is_on_a_machine = event.store != kNo<StoreId> && !world_.stores.is_disk(event.store);
  if (event.kind == TraceEvent::Kind::Violation) return wording_.violation(event).why;
  return why_it_matters(world_, event,
                        {shown_[lane], is_on_a_machine ? lanes_.state_of(event.store) : shown_[lane],
                         causes_.contains(event.client)});
}

void Narrator::add_step(StepKind kind, const TraceEvent& event, std::string text) {
  const LaneId lane = lane_of(event);
  Step step{world_.kernel.now(), kind, lane, std::move(text), wording_.label(event), why(event, lane)};
  if (event.kind == TraceEvent::Kind::Sent) {
    wording_.note_call(event);
    if (const uint32_t line = world_.symbols.commands[event.command].line; line != 0)
      step.source = world_.setup.protocol.place(line);
  }
  causality_.tie(event, step, trace_.steps);
  if (event.kind == TraceEvent::Kind::Answered) step.text = wording_.answer(event, !step.messages.empty());
  trace_.steps.push_back(std::move(step));
  note_changes(event.client, event.node);
}

/// What a client concludes from a reply belongs to the step in which it gets the reply.
void Narrator::add_outcome(StepKind kind, const TraceEvent& event) {
  const std::string outcome = wording_.outcome(event);
  Step* last = trace_.steps.empty() ? nullptr : &trace_.steps.back();
  if (last == nullptr || last->kind != StepKind::Receive || last->lane != Lanes::of(event.client) ||
      last->at != world_.kernel.now()) {
    return add_step(kind, event, world_.setup.name(event.client) + " " + outcome);
  }
  last->text += ", " + outcome;
  if (std::string reason = why(event, last->lane); !reason.empty()) last->why = std::move(reason);
  if (kind == StepKind::Acquire) last->kind = kind;
  note_changes(event.client, event.node);
}

void Narrator::catch_up(ClientId client) {
  if (!trace_.steps.empty() && trace_.steps.back().at == world_.kernel.now()) note_changes(client, kNo<NodeId>);
}

void Narrator::note_changes(ClientId client, NodeId node) {
  const auto note = [&](const LaneState& state) {
    if (shown_[state.lane] == state) return;
    shown_[state.lane] = state;
    trace_.steps.back().changes.push_back(state);
  };
  if (client != kNo<ClientId>) {
    const size_t first = index(world_.kernel.first_client(world_.kernel.process_of(client)));
    for (size_t thread = first;
         thread < std::min(first + world_.setup.workload.threads, world_.workload.clients().size()); ++thread) {
      note(lanes_.state_of(id_at<ClientId>(thread)));
    }
  }
  for (uint32_t machine = 0; machine <= world_.setup.servers.replicas && node != kNo<NodeId>; ++machine) {
    note(lanes_.state_of(world_.stores.at(node, machine)));
  }
}

void Narrator::note_cause(const TraceEvent& event) {
  const auto blame_missing = [&](const std::vector<LaneId>& before) {
    const std::vector<LaneId> after = lanes_.state_of(event.store).owners;
    for (const LaneId owner : before) {
      const auto client = id_at<ClientId>(index(owner));
      const bool gave_it_back = event.kind == TraceEvent::Kind::Executed && client == event.client;
      if (std::ranges::count(after, owner) == 0 && !gave_it_back) {
        causes_[client] = wording_.cause(event, client, false);
      }
    }
  };
  switch (event.kind) {
    case TraceEvent::Kind::Jumped:
      if (world_.setup.server().failure.expires_by_wall_clock) jumped_.insert(event.node);
      break;
    case TraceEvent::Kind::Expired:
    case TraceEvent::Kind::Evicted:
      if (world_.stores[event.store].follows && world_.stores[event.node].is_up) break;
      causes_[event.owner] = wording_.cause(event, event.owner, jumped_.contains(event.node));
      std::erase(owners_when_deposed_[event.node], Lanes::of(event.owner));
      break;
    case TraceEvent::Kind::Executed:
    case TraceEvent::Kind::ServerCrashed: blame_missing(shown_[lanes_.of(event.store)].owners); break;
    case TraceEvent::Kind::Deposed: owners_when_deposed_[event.node] = shown_[lanes_.of(event.store)].owners; break;
    case TraceEvent::Kind::Promoted: blame_missing(owners_when_deposed_[event.node]); break;
    default: break;
  }
  // What it lost in an earlier try no longer matters. A wait in a line is one try, however many calls it has.
  const bool is_trying = world_.setup.server().wording.acquire_is_one_wait
                             ? event.kind == TraceEvent::Kind::Began || event.kind == TraceEvent::Kind::Denied
                             : event.kind == TraceEvent::Kind::Sent &&
                                   event.slot == world_.kernel.slot_of(event.client) &&
                                   world_.workload.contender(event.client).stage == Stage::Acquiring;
  if (is_trying) causes_.erase(event.client);
}

void Narrator::observe(const TraceEvent& event) {
  note_cause(event);
  switch (event.kind) {
    case TraceEvent::Kind::CopySent:
      return causality_.note_copy_sent(event.store, id_at<StepId>(trace_.steps.size()));
    case TraceEvent::Kind::Pushed: return causality_.note_push(event, id_at<StepId>(trace_.steps.size()));
    case TraceEvent::Kind::Unsubscribed: return event.amount != 0 ? causality_.forget_pushes(event) : void();
    case TraceEvent::Kind::TaskBegan: return wording_.note_task(event);
    case TraceEvent::Kind::Violation: return on_broken(event);
    case TraceEvent::Kind::Acquired: return add_outcome(StepKind::Acquire, event);
    case TraceEvent::Kind::Denied:
    case TraceEvent::Kind::TimerRead:
    case TraceEvent::Kind::ToldLost: return add_outcome(StepKind::Note, event);
    case TraceEvent::Kind::Answered: return add_step(StepKind::Receive, event, "");
    default: break;
  }
  const std::optional<StepKind> kind = step_kind(event.kind);
  if (!kind) return;
  const bool is_nobodys = event.owner == world_.setup.recovery_client() && !world_.run_end.is_recovering();
  if (event.kind == TraceEvent::Kind::Expired && (world_.stores.is_disk(event.store) || is_nobodys)) return;
  if (event.kind == TraceEvent::Kind::Disconnected && event.amount == 0) return;
  add_step(*kind, event, wording_.sentence(event));
  close_overlaps(false);
}

void Narrator::on_broken(const TraceEvent& event) {
  const Instant now = world_.kernel.now();
  const std::string text = wording_.violation(event).sentence;
  const bool is_first = std::ranges::count(trace_.violations, event.property, &Violation::property) == 0;
  if (is_first) trace_.violations.push_back({event.property, now, text});
  // Sales add up, so the latest count is the one to tell.
  if (event.property == Property::NoLostUpdate) {
    std::ranges::find(trace_.violations, event.property, &Violation::property)->summary = text;
  }
  if (event.property == Property::MutualExclusion) {
    const auto known = causes_.contains(event.owner) ? causes_.find(event.owner) : causes_.find(event.client);
    overlaps_.push_back({event.owner, event.client, now,
                         known != causes_.end() ? known->second : wording_.cause_without_loss(), is_first});
  }
  add_step(StepKind::Violation, event, text);
  steps_that_matter_ = trace_.steps.size();
}

void Narrator::close_overlaps(bool has_run_ended) {
  std::erase_if(overlaps_, [&](const Overlap& overlap) {
    const auto holds = [&](ClientId client) { return world_.workload.contender(client).holds; };
    if (!has_run_ended && holds(overlap.first) && holds(overlap.second)) return false;
    steps_that_matter_ = trace_.steps.size();
    if (overlap.is_summarised) {
      std::ranges::find(trace_.violations, Property::MutualExclusion, &Violation::property)->summary =
          wording_.overlap(overlap.first, overlap.second, world_.kernel.now() - overlap.since, overlap.cause);
    }
    return true;
  });
}

Trace Narrator::finish() {
  close_overlaps(true);
  if (!trace_.violations.empty()) trace_.steps.resize(steps_that_matter_);
  return std::move(trace_);
}

}  // namespace locklab
