#include "story/causality.hpp"

namespace locklab {

namespace {

/// A violation follows from the step just before it, and from what the other party had done by then. In a deadlock,
/// what counts is that everybody has fallen silent.
void tie_violation(const TraceEvent& broken, Step& step, const Table<StepId, Step>& steps) {
  if (steps.empty()) return;
  step.causes = {id_at<StepId>(steps.size() - 1)};
  std::map<LaneId, StepId> latest;
  for (const StepId id : ids(steps)) latest[steps[id].lane] = id;
  for (const auto& [lane, id] : latest) {
    if (spec_of(broken.property).needs.end_of_run || lane == Lanes::of(broken.owner)) step.causes.push_back(id);
  }
}

}  // namespace

void Causality::on_sent(const TraceEvent& event, Step& step, StepId id) {
  step.peers = lanes_.reached_by(event.client, event.node);
  calls_[{event.client, event.slot}] = {id, {}};
  for (size_t position = 0; position < step.peers.size(); ++position) {
    const NodeId node = event.node != kNo<NodeId> ? event.node : id_at<NodeId>(position);
    in_flight_[{event.client, event.slot, node}].push_back({id, event.command, step.peers[position]});
  }
}

void Causality::on_arrival(const TraceEvent& event, Step& step, StepId id) {
  if (event.was_blocked) {
    if (!event.is_unheeded) calls_[{event.client, event.slot}].answers[event.node] = id;
    return;
  }
  std::deque<Request>& link = in_flight_[{event.client, event.slot, event.node}];
  const auto request = std::ranges::find(link, event.command, &Request::command);
  invariant(request != link.end(), "what arrives was sent");
  step.messages = {request->sent};
  Call& call = calls_[{event.client, event.slot}];
  if (event.kind == TraceEvent::Kind::RequestLost) {
    step.peers = {request->to};
  } else if (call.sent == request->sent && event.kind != TraceEvent::Kind::Blocked) {
    call.answers[event.node] = id;
  }
  link.erase(request);
}

void Causality::forget_copies(NodeId node) {
  std::erase_if(copies_, [&](const auto& entry) { return world_.stores.node_of(entry.first) == node; });
}

void Causality::tie(const TraceEvent& event, Step& step, const Table<StepId, Step>& steps) {
  using Kind = TraceEvent::Kind;
  const auto id = id_at<StepId>(steps.size());
  const auto take_answer = [&](StepId answer) {
    step.messages.push_back(answer);
    step.peers.push_back(steps[answer].lane);
  };
  switch (event.kind) {
    case Kind::Sent: return on_sent(event, step, id);
    case Kind::Heard:
    case Kind::PushLost:
      invariant(!pushes_[{event.client, event.slot}].empty(), "what is heard was published");
      take_answer(pushes_[{event.client, event.slot}].front());
      return pushes_[{event.client, event.slot}].pop_front();
    case Kind::Blocked:
    case Kind::Executed:
    case Kind::Rejected:
    case Kind::RequestLost: return on_arrival(event, step, id);
    case Kind::ReplyLost:
      if (auto answer = calls_[{event.client, event.slot}].answers.extract(event.node))
        take_answer(answer.mapped());
      return;
    case Kind::Answered:
      if (event.value == world_.calls.replies().timeout || event.value == world_.calls.replies().interrupted)
        return;
      for (const auto& [node, answer] : calls_[{event.client, event.slot}].answers) take_answer(answer);
      return;
    case Kind::Copied:
      if (!world_.stores.is_disk(event.store)) step.messages = {copies_[event.store].front()};
      return copies_[event.store].pop_front();
    case Kind::ServerCrashed:
    case Kind::Deposed: outages_[event.node] = id; return forget_copies(event.node);
    case Kind::Promoted: step.causes = {outages_[event.node]}; return;
    case Kind::StockRead:
    case Kind::StockWritten: {
      const auto [last, is_first] = stock_steps_.try_emplace(world_.workload.role(event.client).lock, id);
      if (!is_first) step.causes = {std::exchange(last->second, id)};
      return;
    }
    case Kind::Violation: break;
    default: return;
  }
  tie_violation(event, step, steps);
}

}  // namespace locklab
