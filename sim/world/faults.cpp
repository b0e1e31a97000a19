#include "sim/world/parts.hpp"

namespace locklab::faults {
namespace {

/// These wait for a call or a cue. The others strike at any time.
bool needs_occasion(FaultKind kind) { return kind <= FaultKind::Interrupt && kind != FaultKind::Crash; }

uint8_t& strikes_left(World& w, FaultKind kind) { return w.state.progress.strikes_left.at(index(kind)); }

void note_for_release_frees(World& w) {
  w.state.progress.has_had_fault = w.setup.check.has(Property::ReleaseFrees);
}

void begin_pause(World& w, ProcessId process, const ChoiceId& label) {
  const Fault& pause = w.fault(FaultKind::Pause);
  const ClientId client = w.first_client(process);
  w.state.processes[process].is_paused = true;
  processes::drop_echoes(w, process);
  recovery::begin_busy(w);
  w.origins[w.post({.kind = Event::Kind::Wake, .client = client}, {pause.min, pause.max},
                   label.about(ChoiceKind::Length))] = label;
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Paused, .client = client}; });
}

bool may_pause(const World& w, ProcessId process) {
  const Process& me = w.state.processes[process];
  return me.history != kNo<HistoryId> && !me.is_paused && !me.is_in_gap &&
         w.fault(FaultKind::Pause).may_hit(process);
}

bool falls_during(During during, Stage stage, const PendingInput& cue, Phase phase) {
  switch (during) {
    case During::Any: return true;
    case During::AcquireReply: return cue.kind == PendingInput::Kind::Reply && phase == Phase::Acquire;
    case During::Work: return stage == Stage::Working;
    case During::Release: return stage == Stage::Releasing;
  }
  return false;
}

bool pause_now(World& w, const ChoiceId& label) {
  const ProcessId process = pick_process(w, label);
  if (!may_pause(w, process)) return false;
  begin_pause(w, process, label);
  return true;
}

bool crash(World& w, const ChoiceId& label) {
  const ProcessId process = pick_process(w, label);
  Process& me = w.state.processes[process];
  if (me.history == kNo<HistoryId>) return false;
  const ClientId first = w.first_client(process);
  processes::kill(w, process);
  for (const EventId id : ids(w.state.events)) {
    if (w.state.events[id].kind == Event::Kind::Wake && w.state.events[id].client == first) w.drop(id);
  }
  if (std::exchange(me.is_paused, false)) recovery::end_busy(w);
  note_for_release_frees(w);
  for (uint32_t thread = 0; thread < w.setup.workload.threads; ++thread) {
    workload::retire(w, id_at<ClientId>(index(first) + thread), Stage::Dead);
  }
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Crashed, .client = first}; });
  return true;
}

/// Any set but the empty one: its lowest node, and then each higher one in or out.
NodeSet pick_nodes(World& w, ChoiceId label) {
  const auto count = static_cast<uint32_t>(w.state.nodes.size());
  label = label.about(ChoiceKind::Target);
  const uint32_t lowest = w.scheduler.choose(count, label);
  NodeSet nodes = 1U << lowest;
  for (uint32_t node = lowest + 1; node < count; ++node) {
    label.node = id_at<NodeId>(node);
    nodes |= w.scheduler.choose(2, label) << node;
  }
  return nodes;
}

bool partition(World& w, const ChoiceId& label) {
  const Fault& fault = w.fault(FaultKind::Partition);
  Event heal{.kind = Event::Kind::Heal};
  TraceEvent cut{.kind = TraceEvent::Kind::Cut};
  if (w.setup.servers.replicas != 0 && picks_server(w, label)) {
    heal.node = cut.node = pick_node(w, label);
    heal.detail = 1 + w.scheduler.choose(w.setup.servers.replicas, label.about(ChoiceKind::Which));
    // After a failover, the first primary stands in the place of the replica that took over.
    if (heal.detail == w.state.nodes[heal.node].primary && !w.setup.is_format_1) heal.detail = 0;
    cut.store = w.store(heal.node, heal.detail);
    ++w.state.stores[cut.store].cuts;
  } else {
    const ProcessId process = pick_process(w, label);
    heal.client = cut.client = w.first_client(process);
    heal.detail = cut.nodes = pick_nodes(w, label);
    w.state.processes[process].cut_from |= cut.nodes;
  }
  recovery::begin_busy(w);
  w.origins[w.post(heal, {fault.min, fault.max}, label.about(ChoiceKind::Length))] = label;
  w.tell([&] { return cut; });
  return true;
}

void heal_replica(World& w, StoreId id, const ChoiceId& origin) {
  Store& store = w.state.stores[id];
  --store.cuts;
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Healed, .node = w.node_of(id), .store = id}; });
  if (store.cuts == 0) replication::on_heal(w, id, origin);
}

void heal_client(World& w, ClientId client, NodeSet nodes) {
  NodeSet still_cut = 0;
  for (const Event& other : w.state.events) {
    if (other.kind == Event::Kind::Heal && other.client == client) still_cut |= other.detail;
  }
  w.state.processes[w.process_of(client)].cut_from = still_cut;
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Healed, .client = client, .nodes = nodes}; });
  links::on_heal(w, w.process_of(client));
}

bool strike(World& w, FaultKind kind, const ChoiceId& label) {
  switch (kind) {
    case FaultKind::Pause: return pause_now(w, label);
    case FaultKind::Crash: return crash(w, label);
    case FaultKind::Partition: return partition(w, label);
    case FaultKind::Failover: return outages::fail_over(w, label);
    case FaultKind::Restart: return outages::restart(w, label);
    case FaultKind::Evict: return outages::evict(w, label);
    case FaultKind::ClockJump: return clocks::jump(w, label);
    default: invariant_broken("only a fault that needs no call strikes by itself");
  }
}

void plan_strikes(World& w, FaultKind kind) {
  const Fault& fault = w.fault(kind);
  if (!fault.at && needs_occasion(kind)) {
    strikes_left(w, kind) = static_cast<uint8_t>(fault.count);
    return;
  }
  for (uint32_t number = 1; number <= fault.count; ++number) {
    const ChoiceId label{.kind = ChoiceKind::Inject, .fault = kind, .number = number};
    const EventId id = w.place({.kind = Event::Kind::Inject, .detail = index(kind)});
    w.origins[id] = label;
    if (fault.at) {
      w.scheduler.add(id, *fault.at, label);
    } else {
      w.scheduler.allow(id, label);
    }
  }
}

}  // namespace

void plan(World& w) {
  w.state.progress.partitions_to_heal = static_cast<uint16_t>(w.fault(FaultKind::Partition).count);
  for (const FaultKind kind : striking_faults()) {
    if (w.fault(kind).is_on()) plan_strikes(w, kind);
  }
  if (w.fault(FaultKind::ClockDrift).is_on() || w.fault(FaultKind::ClockSkew).is_on()) note_for_release_frees(w);
}

void on_strike(World& w, const ChoiceId& label) {
  const FaultKind kind = label.fault;
  if (needs_occasion(kind) && kind != FaultKind::Pause) {
    ++strikes_left(w, kind);  // pinned to a time, so it waits for the next call
    return;
  }
  w.tally.was_futile = !strike(w, kind, label);
  if (!w.tally.was_futile) count(w, kind);
}

bool pauses_before(World& w, const PendingInput& cue) {
  const bool is_release = cue.kind == PendingInput::Kind::Release;
  if (cue.kind == PendingInput::Kind::Start || cue.kind == PendingInput::Kind::Acquire ||
      (is_release && !may_pause_before_release(w))) {
    return false;
  }
  const Phase phase = cue.kind == PendingInput::Kind::WorkEnd ? Phase::Work : w.phase_of(cue.client, cue.slot);
  ChoiceId label =
      w.label(ChoiceKind::Inject, cue.client, phase, is_release ? 0 : ++w.counters[cue.client].cues[phase]);
  // A second pause may follow the first at the same point.
  if (is_release)
    label.item = static_cast<uint16_t>(w.fault(FaultKind::Pause).count - strikes_left(w, FaultKind::Pause));
  label.fault = FaultKind::Pause;
  const ProcessId process = w.process_of(cue.client);
  const During during = w.fault(FaultKind::Pause).during;
  if (!may_pause(w, process) || !falls_during(during, w.state.contenders[cue.client].stage, cue, phase) ||
      !w.scheduler.injects(label)) {
    return false;
  }
  --strikes_left(w, FaultKind::Pause);
  begin_pause(w, process, label);
  count(w, FaultKind::Pause);
  return true;
}

bool hits_call(World& w, FaultKind kind, ClientId client, NodeId node, const ChoiceId& label) {
  const Fault& fault = w.fault(kind);
  if (strikes_left(w, kind) == 0 ||
      !(fault.may_hit(w.process_of(client)) || (node != kNo<NodeId> && fault.may_hit(node))))
    return false;
  if (!fault.at && !w.scheduler.injects(label.about(ChoiceKind::Inject, kind))) return false;
  --strikes_left(w, kind);
  // An interrupt counts only if it comes before the reply.
  if (kind != FaultKind::Interrupt) count(w, kind);
  return true;
}

void on_wake(World& w, ProcessId process, const ChoiceId& origin) {
  const Duration gap = w.fault(FaultKind::Pause).gap;
  const ClientId client = w.first_client(process);
  if (gap > 0ms) {
    w.state.processes[process].is_in_gap = true;
    w.post({.kind = Event::Kind::GapEnd, .client = client}, Range(gap), origin.about(ChoiceKind::Aftermath));
  }
  w.state.processes[process].is_paused = false;
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Woke, .client = client}; });
  processes::drain(w, process);
  recovery::end_busy(w);
}

void on_heal(World& w, const Event& heal, const ChoiceId& origin) {
  --w.state.progress.partitions_to_heal;
  recovery::end_busy(w);
  if (heal.client == kNo<ClientId>) return heal_replica(w, w.store(heal.node, heal.detail), origin);
  heal_client(w, heal.client, heal.detail);
}

void switch_off(World& w) {
  w.state.progress.strikes_left = {};
  w.state.progress.partitions_to_heal = 0;
  for (const EventId id : ids(w.state.events)) {
    if (w.state.events[id].kind == Event::Kind::Inject) w.drop(id);
  }
}

void count(World& w, FaultKind kind) {
  w.tally.faults |= 1U << index(kind);
  note_for_release_frees(w);
  recovery::restart(w);
}

NodeId pick_node(World& w, const ChoiceId& label) {
  const NodeId pinned = w.fault(label.fault).on.node;
  return pinned != kNo<NodeId>
             ? pinned
             : id_at<NodeId>(w.scheduler.choose(w.setup.servers.nodes, label.about(ChoiceKind::Target)));
}

ProcessId pick_process(World& w, const ChoiceId& label) {
  const ProcessId pinned = w.fault(label.fault).on.process;
  if (pinned != kNo<ProcessId>) return pinned;
  return id_at<ProcessId>(
      w.scheduler.choose(static_cast<uint32_t>(w.setup.clients.size()), label.about(ChoiceKind::Victim)));
}

bool picks_server(World& w, const ChoiceId& label) {
  const Fault& fault = w.fault(label.fault);
  if (fault.on != Pin{}) return fault.on.node != kNo<NodeId>;
  if (fault.clocks != ClockScope::Both) return fault.clocks == ClockScope::Servers;
  return w.scheduler.choose(2, label.about(ChoiceKind::Side)) == 0;
}

}  // namespace locklab::faults
