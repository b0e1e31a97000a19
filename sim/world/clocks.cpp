#include "sim/world/parts.hpp"

namespace locklab::clocks {
namespace {

constexpr int64_t kMillion = 1'000'000;
/// What every wall clock shows as a run begins, but for skew.
constexpr Duration kEpoch = 1'700'000'000s;

/// Steps a node's wall clock forward by `by`, so its keys' deadlines come that much sooner. Gives the step.
Range step_node(World& w, NodeId node, Range by, const ChoiceId& label) {
  std::vector<EventId> deadlines;
  for (const EventId id : ids(w.state.events)) {
    if (w.state.events[id].kind == Event::Kind::Expire && w.state.events[id].node == node &&
        w.server_kind().nature != Nature::Consensus) {
      deadlines.push_back(id);
    }
  }
  const Range moved = w.scheduler.shift(deadlines, {-by.high, -by.low}, label);
  w.node_clocks[node].wall_offset -= moved.low;
  w.tell([&] {
    return TraceEvent{
        .kind = TraceEvent::Kind::Jumped, .node = node, .amount = -moved.low.count(), .fault = label.fault};
  });
  return {-moved.high, -moved.low};
}

ChoiceId label_for(const World& w, ProcessId process, ChoiceKind topic, FaultKind fault) {
  return {.kind = topic, .fault = fault, .client = w.first_client(process)};
}
ChoiceId label_for(const World& /*w*/, NodeId node, ChoiceKind topic, FaultKind fault) {
  return {.kind = topic, .fault = fault, .node = node};
}

template <class Machine>
MachineClock first_clock(World& w, Machine machine) {
  const Fault& skew = w.fault(FaultKind::ClockSkew);
  if (!skew.is_on() || !skew.may_hit(machine)) return {};
  return {
      w.scheduler.shift({}, {-skew.max, skew.max}, label_for(w, machine, ChoiceKind::Length, FaultKind::ClockSkew))
          .low};
}

template <class Machine>
int32_t pick_rate(World& w, Machine machine) {
  const Fault& drift = w.fault(FaultKind::ClockDrift);
  if (!drift.is_on() || !drift.may_hit(machine)) return 0;
  const auto most = static_cast<int32_t>(drift.drift_ppm);
  return std::array{0, most, -most}.at(
      w.scheduler.choose(3, label_for(w, machine, ChoiceKind::Which, FaultKind::ClockDrift)));
}

template <class Machine>
Duration read_monotonic(World& w, Machine machine, MachineClock& clock) {
  const Duration elapsed = w.scheduler.now().time_since_epoch();
  w.reactions.expect_no_repeats();
  ++w.tally.time_readings;
  if (!clock.rate_ppm) clock.rate_ppm = pick_rate(w, machine);
  return elapsed + elapsed * *clock.rate_ppm / kMillion;
}

}  // namespace

void plan(World& w) {
  for (const ProcessId process : ids(w.setup.clients)) w.clocks[process] = first_clock(w, process);
  for (const NodeId node : ids(w.node_clocks)) w.node_clocks[node] = first_clock(w, node);
  w.clocks.back() = {};
  for (const FaultKind kind : {FaultKind::ClockDrift, FaultKind::ClockSkew}) {
    if (w.fault(kind).is_on()) w.tally.faults |= 1U << index(kind);
  }
}

// Rounded to the whole milliseconds inside the exact range.
Range stretch(Range nominal, uint32_t drift_ppm) {
  const auto scaled = [](Duration length, int64_t rate, bool rounds_up) {
    const auto [whole, rest] = std::lldiv(length.count() * kMillion, rate);
    return Duration(whole + (rounds_up && rest != 0 ? 1 : 0));
  };
  return {scaled(nominal.low, kMillion + drift_ppm, true), scaled(nominal.high, kMillion - drift_ppm, false)};
}

Duration read(World& w, ProcessId process, bool wall) {
  const Duration monotonic = read_monotonic(w, process, w.clocks[process]);
  return wall ? kEpoch + w.clocks[process].wall_offset + monotonic : monotonic;
}

Duration read(World& w, NodeId node) {
  return read_monotonic(w, node, w.node_clocks[node]) + kEpoch + w.node_clocks[node].wall_offset;
}

bool jump(World& w, const ChoiceId& label) {
  const Fault& fault = w.fault(FaultKind::ClockJump);
  const bool is_forward = fault.direction == Direction::Both
                              ? w.scheduler.choose(2, label.about(ChoiceKind::Which)) == 0
                              : fault.direction == Direction::Forward;
  const Range by = is_forward ? Range(fault.min, fault.max) : Range(-fault.max, -fault.min);
  if (faults::picks_server(w, label)) {
    const NodeId node = faults::pick_node(w, label);
    const Range step = step_node(w, node, by, label.about(ChoiceKind::Length));
    Node& jumped = w.state.nodes[node];
    if (jumped.is_up && w.fault(FaultKind::Failover).is_on() && w.setup.servers.replicas != 0) {
      jumped.lead = {jumped.lead.low + step.low, jumped.lead.high + step.high};
    }
    return true;
  }
  const ProcessId process = faults::pick_process(w, label);
  const Duration step = w.scheduler.shift({}, by, label.about(ChoiceKind::Length)).low;
  w.clocks[process].wall_offset += step;
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::Jumped,
                      .client = w.first_client(process),
                      .amount = step.count(),
                      .fault = label.fault};
  });
  return true;
}

// Expiry replicates as an absolute time. The replica's clock has made none of the primary's jumps, and with skew
// the two may each be off by the most, in opposite ways.
void change_hands(World& w, NodeId node, const ChoiceId& origin) {
  const Fault& skew = w.fault(FaultKind::ClockSkew);
  const Duration apart = skew.is_on() && skew.may_hit(node) ? 2 * skew.max : 0ms;
  const Range lead = std::exchange(w.state.nodes[node].lead, {});
  const Range by(-lead.high - apart, -lead.low + apart);
  if (by != Range{}) step_node(w, node, by, origin.about(ChoiceKind::Length, FaultKind::ClockSkew));
}

}  // namespace locklab::clocks
