#include "sim/story/links.hpp"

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
    if (broken.property == Property::NoDeadlock || broken.property == Property::ReleaseFrees ||
        lane == Lanes::of(broken.owner))
      step.causes.push_back(id);
  }
}

}  // namespace

void Links::on_sent(const TraceEvent& fact, Step& step, StepId id) {
  step.peers = lanes_.reached_by(fact.client, fact.node);
  calls_[{fact.client, fact.slot}] = {id, {}};
  for (size_t position = 0; position < step.peers.size(); ++position) {
    const NodeId node = fact.node != kNo<NodeId> ? fact.node : id_at<NodeId>(position);
    in_flight_[{fact.client, fact.slot, node}].push_back({id, fact.command, step.peers[position]});
  }
}

void Links::on_arrival(const TraceEvent& fact, Step& step, StepId id) {
  if (fact.was_blocked) {
    calls_[{fact.client, fact.slot}].answers[fact.node] = id;
    return;
  }
  std::deque<Request>& link = in_flight_[{fact.client, fact.slot, fact.node}];
  const auto request = std::ranges::find(link, fact.command, &Request::command);
  invariant(request != link.end(), "what arrives was sent");
  step.messages = {request->sent};
  Call& call = calls_[{fact.client, fact.slot}];
  if (fact.kind == TraceEvent::Kind::RequestLost) {
    step.peers = {request->to};
  } else if (call.sent == request->sent && fact.kind != TraceEvent::Kind::Blocked) {
    call.answers[fact.node] = id;
  }
  link.erase(request);
}

void Links::forget_copies(NodeId node) {
  std::erase_if(copies_, [&](const auto& entry) { return world_.node_of(entry.first) == node; });
}

void Links::tie(const TraceEvent& fact, Step& step, const Table<StepId, Step>& steps) {
  using Kind = TraceEvent::Kind;
  const auto id = id_at<StepId>(steps.size());
  const auto take_answer = [&](StepId answer) {
    step.messages.push_back(answer);
    step.peers.push_back(steps[answer].lane);
  };
  switch (fact.kind) {
    case Kind::Sent: return on_sent(fact, step, id);
    case Kind::Heard:
    case Kind::PushLost:
      take_answer(pushes_[{fact.client, fact.slot}].front());
      return pushes_[{fact.client, fact.slot}].pop_front();
    case Kind::Blocked:
    case Kind::Executed:
    case Kind::Rejected:
    case Kind::RequestLost: return on_arrival(fact, step, id);
    case Kind::ReplyLost:
      if (auto answer = calls_[{fact.client, fact.slot}].answers.extract(fact.node)) take_answer(answer.mapped());
      return;
    case Kind::Answered:
      if (fact.value == world_.replies.timeout || fact.value == world_.replies.interrupted) return;
      for (const auto& [node, answer] : calls_[{fact.client, fact.slot}].answers) take_answer(answer);
      return;
    case Kind::Copied:
      if (!world_.is_disk(fact.store)) step.messages = {copies_[fact.store].front()};
      return copies_[fact.store].pop_front();
    case Kind::Stopped:
    case Kind::Deposed: outages_[fact.node] = id; return forget_copies(fact.node);
    case Kind::Promoted: step.causes = {outages_[fact.node]}; return;
    case Kind::StockRead:
    case Kind::StockWritten: {
      const auto [last, is_first] = stock_steps_.try_emplace(world_.roles[fact.client].lock, id);
      if (!is_first) step.causes = {std::exchange(last->second, id)};
      return;
    }
    case Kind::Broken: break;
    default: return;
  }
  tie_violation(fact, step, steps);
}

}  // namespace locklab
