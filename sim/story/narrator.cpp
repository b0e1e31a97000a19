#include "sim/story/narrator.hpp"

#include "sim/story/reasons.hpp"

namespace locklab {
namespace {

StepKind step_kind(TraceEvent::Kind kind) {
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
    case Kind::Left:
    case Kind::Aborted: return StepKind::Leave;
    case Kind::Disconnected:
    case Kind::Expired: return StepKind::Expire;
    case Kind::Copied: return StepKind::Copy;
    case Kind::StockRead:
    case Kind::ReadRefused:
    case Kind::StockWritten:
    case Kind::WriteRefused: return StepKind::Stock;
    case Kind::Woke:
    case Kind::Healed:
    case Kind::Rebooted:
    case Kind::Promoted:
    case Kind::StaleEnded: return StepKind::Recover;
    case Kind::RequestDelayed:
    case Kind::ReplyDelayed:
    case Kind::PushDelayed:
    case Kind::GaveUpSession:
    case Kind::Saved:
    case Kind::Unconfirmed:
    case Kind::Probing: return StepKind::Note;
    default: return StepKind::Fault;
  }
}

}  // namespace

Narrator::Narrator(const World& world, DueTimes due)
    : world_(world), wording_(world), lanes_(world, std::move(due)), links_(world, lanes_) {
  trace_.lanes = lanes_.all();
  shown_ = trace_.first_states();
}

LaneId Narrator::lane_of(const TraceEvent& fact) const {
  if (fact.store != kNo<StoreId> && fact.kind != TraceEvent::Kind::Broken) return lanes_.of(fact.store);
  return fact.client != kNo<ClientId> && fact.kind != TraceEvent::Kind::Rejected ? Lanes::of(fact.client)
                                                                                 : lanes_.of_primary(fact.node);
}

std::string Narrator::why(const TraceEvent& fact, LaneId lane) const {
  const bool is_on_a_machine = fact.store != kNo<StoreId> && !world_.is_disk(fact.store);
  return why_it_matters(
      world_, fact,
      {shown_[lane], is_on_a_machine ? lanes_.state_of(fact.store) : shown_[lane], causes_.contains(fact.client)});
}

void Narrator::add_step(StepKind kind, const TraceEvent& fact, std::string text) {
  const LaneId lane = lane_of(fact);
  Step step{world_.scheduler.now(), kind, lane, std::move(text), wording_.label(fact), why(fact, lane)};
  if (fact.kind == TraceEvent::Kind::Sent) {
    wording_.note_call(fact);
    if (const uint32_t line = world_.symbols.commands[fact.command].line; line != 0)
      step.source = world_.setup.protocol.place(line);
  }
  links_.tie(fact, step, trace_.steps);
  if (fact.kind == TraceEvent::Kind::Answered) step.text = wording_.answer(fact, !step.messages.empty());
  trace_.steps.push_back(std::move(step));
  note_changes(fact.client, fact.node);
}

/// What a client concludes from a reply belongs to the step in which it gets the reply.
void Narrator::add_outcome(StepKind kind, const TraceEvent& fact) {
  const std::string outcome = wording_.outcome(fact);
  Step* last = trace_.steps.empty() ? nullptr : &trace_.steps.back();
  if (last == nullptr || last->kind != StepKind::Receive || last->lane != Lanes::of(fact.client) ||
      last->at != world_.scheduler.now()) {
    return add_step(kind, fact, world_.setup.name(fact.client) + " " + outcome);
  }
  last->text += ", " + outcome;
  if (std::string reason = why(fact, last->lane); !reason.empty()) last->why = std::move(reason);
  if (kind == StepKind::Acquire) last->kind = kind;
  note_changes(fact.client, fact.node);
}

void Narrator::catch_up(ClientId client) {
  if (!trace_.steps.empty() && trace_.steps.back().at == world_.scheduler.now()) note_changes(client, kNo<NodeId>);
}

void Narrator::note_changes(ClientId client, NodeId node) {
  const auto note = [&](const LaneState& state) {
    if (shown_[state.lane] == state) return;
    shown_[state.lane] = state;
    trace_.steps.back().changes.push_back(state);
  };
  if (client != kNo<ClientId>) {
    const size_t first = index(world_.first_client(world_.process_of(client)));
    for (size_t thread = first; thread < std::min(first + world_.setup.workload.threads, world_.roles.size());
         ++thread) {
      note(lanes_.state_of(id_at<ClientId>(thread)));
    }
  }
  for (uint32_t machine = 0; machine <= world_.setup.servers.replicas && node != kNo<NodeId>; ++machine) {
    note(lanes_.state_of(world_.store(node, machine)));
  }
}

void Narrator::note_cause(const TraceEvent& fact) {
  const auto blame_missing = [&](const std::vector<LaneId>& before) {
    const std::vector<LaneId> after = lanes_.state_of(fact.store).owners;
    for (const LaneId owner : before) {
      const auto client = id_at<ClientId>(index(owner));
      const bool gave_it_back = fact.kind == TraceEvent::Kind::Executed && client == fact.client;
      if (std::ranges::count(after, owner) == 0 && !gave_it_back) {
        causes_[client] = wording_.cause(fact, client, false);
      }
    }
  };
  switch (fact.kind) {
    case TraceEvent::Kind::Jumped:
      if (world_.server_kind().nature != Nature::Consensus) jumped_.insert(fact.node);
      break;
    case TraceEvent::Kind::Expired:
    case TraceEvent::Kind::Evicted:
      if (world_.state.stores[fact.store].follows && world_.state.nodes[fact.node].is_up) break;
      causes_[fact.owner] = wording_.cause(fact, fact.owner, jumped_.contains(fact.node));
      std::erase(owners_when_deposed_[fact.node], Lanes::of(fact.owner));
      break;
    case TraceEvent::Kind::Executed:
    case TraceEvent::Kind::Stopped: blame_missing(shown_[lanes_.of(fact.store)].owners); break;
    case TraceEvent::Kind::Deposed: owners_when_deposed_[fact.node] = shown_[lanes_.of(fact.store)].owners; break;
    case TraceEvent::Kind::Promoted: blame_missing(owners_when_deposed_[fact.node]); break;
    default: break;
  }
  // What it lost in an earlier try no longer matters. A wait in a line is one try, however many calls it has.
  const bool is_trying = world_.server_kind().nature == Nature::Consensus
                             ? fact.kind == TraceEvent::Kind::Began || fact.kind == TraceEvent::Kind::Denied
                             : fact.kind == TraceEvent::Kind::Sent && fact.slot == world_.roles[fact.client].slot &&
                                   world_.state.contenders[fact.client].stage == Stage::Acquiring;
  if (is_trying) causes_.erase(fact.client);
}

void Narrator::observe(const TraceEvent& fact) {
  note_cause(fact);
  switch (fact.kind) {
    case TraceEvent::Kind::Began:
    case TraceEvent::Kind::Roused:
    case TraceEvent::Kind::GaveUpCall:
    case TraceEvent::Kind::DeadlineCame:
    case TraceEvent::Kind::DeadlineCancelled: return;
    case TraceEvent::Kind::CopySent: return links_.note_copy_sent(fact.store, id_at<StepId>(trace_.steps.size()));
    case TraceEvent::Kind::Pushed: return links_.note_push(fact, id_at<StepId>(trace_.steps.size()));
    case TraceEvent::Kind::Unsubscribed: return links_.forget_pushes(fact);
    case TraceEvent::Kind::TaskBegan: return wording_.note_task(fact);
    case TraceEvent::Kind::Broken: return on_broken(fact);
    case TraceEvent::Kind::Acquired: return add_outcome(StepKind::Acquire, fact);
    case TraceEvent::Kind::Denied:
    case TraceEvent::Kind::TimerRead:
    case TraceEvent::Kind::ToldLost: return add_outcome(StepKind::Note, fact);
    case TraceEvent::Kind::Answered: return add_step(StepKind::Receive, fact, "");
    default: break;
  }
  const bool is_nobodys = fact.owner == world_.setup.probe() && !world_.state.progress.is_probing();
  if (fact.kind == TraceEvent::Kind::Expired && (world_.is_disk(fact.store) || is_nobodys)) return;
  if (fact.kind == TraceEvent::Kind::Disconnected && fact.amount == 0) return;
  add_step(step_kind(fact.kind), fact, wording_.sentence(fact));
  close_overlaps(false);
}

void Narrator::on_broken(const TraceEvent& fact) {
  const Instant now = world_.scheduler.now();
  const std::string text = wording_.violation(fact);
  const bool is_first = std::ranges::count(trace_.violations, fact.property, &Violation::property) == 0;
  if (is_first) trace_.violations.push_back({fact.property, now, text});
  // Sales add up, so the latest count is the one to tell.
  if (fact.property == Property::NoLostUpdate) {
    std::ranges::find(trace_.violations, fact.property, &Violation::property)->summary = text;
  }
  if (fact.property == Property::MutualExclusion) {
    const auto known = causes_.contains(fact.owner) ? causes_.find(fact.owner) : causes_.find(fact.client);
    overlaps_.push_back({fact.owner, fact.client, now,
                         known != causes_.end() ? known->second : wording_.cause_without_loss(), is_first});
  }
  add_step(StepKind::Violation, fact, text);
  steps_that_matter_ = trace_.steps.size();
}

void Narrator::close_overlaps(bool has_run_ended) {
  std::erase_if(overlaps_, [&](const Overlap& overlap) {
    const auto& contenders = world_.state.contenders;
    if (!has_run_ended && contenders[overlap.first].holds && contenders[overlap.second].holds) return false;
    steps_that_matter_ = trace_.steps.size();
    if (overlap.is_summarised) {
      std::ranges::find(trace_.violations, Property::MutualExclusion, &Violation::property)->summary =
          wording_.overlap(overlap.first, overlap.second, world_.scheduler.now() - overlap.since, overlap.cause);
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
