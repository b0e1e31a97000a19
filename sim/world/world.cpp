#include "sim/world/world.hpp"

#include "sim/world/parts.hpp"

namespace locklab {
namespace {

uint32_t count_stores(const Setup& setup) {
  const Fault& restart = setup.faults[FaultKind::Restart];
  // With no persistence there is no disk, and with "always" it is never behind the primary.
  const bool has_lagging_disk = restart.is_on() && (restart.persistence == Persistence::EverySecond ||
                                                    restart.persistence == Persistence::Snapshot);
  return 1 + setup.servers.replicas + (has_lagging_disk ? 1 : 0);
}

void on_workload_event(World& w, const Event& event, PendingInput::Kind kind) {
  w.state.contenders[event.client].next = kNo<EventId>;
  processes::offer(w, {.kind = kind, .slot = w.roles[event.client].slot, .client = event.client});
}

}  // namespace

World::World(const Setup& for_setup, Symbols& with_symbols, Scheduler& under, Shortcuts taking)
    : setup(for_setup),
      symbols(with_symbols),
      shortcuts(taking),
      scheduler(under),
      stores_per_node(count_stores(setup)),
      recovery_time(setup.recovery_time()),
      reactions(setup, symbols),
      effects(setup, symbols,
              !setup.caches.memoise_commands ? Effects::Keeps::None
              : taking.runs_directly         ? Effects::Keeps::Idle
                                             : Effects::Keeps::All,
              setup.protocol.has_connections && !taking.forget_scripts),
      has_delays(setup.can_delay_messages()),
      tracks_wait(setup.protocol.counts_replicas && setup.servers.replicas != 0 && !taking.forget_wait),
      patience(setup.protocol.patience == nullptr || setup.is_format_1
                   ? std::nullopt
                   : std::optional(setup.protocol.patience(setup))) {
  for (uint32_t lock = 0; lock < setup.workload.keys; ++lock) {
    invariant(index(symbols.keys.id_of(setup.lock_name(lock))) == lock, "the locks are the first keys");
  }
  if (shortcuts.runs_directly) symbols.is_swept = true;
  const auto error = [&](const char* text) { return symbols.values.id_of(Value::error(text)); };
  replies = {error("timeout"),
             error("interrupted"),
             error("ERR the node is down"),
             error("BUSY the server cannot answer now"),
             symbols.values.id_of(Value::integer(1)),
             symbols.values.id_of(Value::integer(0))};
  for (const FaultKind kind :
       {FaultKind::LostRequest, FaultKind::LostReply, FaultKind::Error, FaultKind::Interrupt}) {
    has_call_faults |= fault(kind).is_on();
  }
  cast_roles();
  build_first_state();
}

void World::cast_roles() {
  const Workload& workload = setup.workload;
  for (const ProcessId process : ids(setup.clients)) {
    const ClientSetup& client = setup.clients[process];
    for (const Slot slot : Ids<Slot>(workload.threads)) {
      roles.push_back({process, slot, id_at<LockId>(roles.size() % workload.keys),
                       client.start.value_or(workload.start.value_or(kAnyTime)),
                       client.work.value_or(workload.work)});
    }
  }
  roles.push_back({id_at<ProcessId>(setup.clients.size()), Slot{}, LockId{}, {}, {}});
}

void World::build_first_state() {
  state.progress.present = static_cast<uint32_t>(setup.contenders());
  state.contenders.resize(roles.size());
  state.contenders[setup.probe()].stage = Stage::Finished;
  state.processes.resize(setup.clients.size() + 1);
  for (const ProcessId process : ids(state.processes)) {
    state.processes[process].history = shortcuts.runs_directly ? HistoryId{} : reactions.first_history(process);
  }
  state.tasks.resize(state.processes.size() * setup.workload.threads);
  for (const ClientId client : ids(roles)) {
    task(process_of(client), roles[client].slot) = {.kind = Task::Kind::Thread, .client = client};
  }
  state.nodes.resize(setup.servers.nodes);
  state.stores.resize(size_t{setup.servers.nodes} * stores_per_node);
  for (const StoreId id : ids(state.stores)) state.stores[id].follows = which(id) != 0;
  state.entries.resize(state.stores.size() * setup.workload.keys);
  state.locks.assign(setup.workload.keys, {.stock = setup.resource ? setup.resource->stock : 0});
  counters.resize(roles.size());
  clocks.resize(state.processes.size());
  if (shortcuts.runs_directly) executors.resize(state.processes.size());
  node_clocks.resize(state.nodes.size());
  prepare_servers();
  first_state_ = state;
}

void World::prepare_servers() {
  if (server_kind().preparation == nullptr) return;
  for (const Command& command : server_kind().preparation(setup)) {
    const CommandId id = symbols.commands.id_of({command});
    const Effect& effect =
        servers::effect_of(*this, StoreId{}, {.node = NodeId{}, .client = setup.probe(), .detail = index(id)});
    if (std::ranges::count(effect.changes, Expiry::Renewed, &Change::expiry) != 0)
      throw BadInput(setup.protocol.name + ": a row of servers.schema cannot have a time that is still to come");
    for (const StoreId store : ids(state.stores)) servers::run_own(*this, store, id, {});
  }
}

void World::begin() {
  // Rows that the last run added will be wanted again.
  first_state_.tasks.resize(std::max(first_state_.tasks.size(), state.tasks.size()));
  state = first_state_;
  tally = {};
  recoveries = lingerings = 0;
  if (!clock_notes.readings.empty()) clock_notes = {};
  std::ranges::fill(counters, Counters{});
  workload::plan_starts(*this);
  clocks::plan(*this);
  faults::plan(*this);
}

void World::fire(EventId id) {
  const Event::Kind kind = state.events[id].kind;
  dispatch(id);
  if (!state.blocked.empty() && remote == nullptr) blocking::retry(*this, kind >= Event::Kind::Inject);
}

inline void World::dispatch(EventId id) {
  using Kind = Event::Kind;
  const Event event = state.events[id];
  state.events[id].kind = Kind::None;
  state.free_events.push_back(id);
  // The first new event will take this one's place, and its origin with it.
  const auto origin = [&] { return origins[id]; };
  switch (event.kind) {
    case Kind::Start: return on_workload_event(*this, event, PendingInput::Kind::Start);
    case Kind::Retry: return on_workload_event(*this, event, PendingInput::Kind::Retry);
    case Kind::WorkEnd: return on_workload_event(*this, event, PendingInput::Kind::WorkEnd);
    case Kind::Request: return network::on_request(*this, event, id);
    case Kind::Reply: return network::on_reply(*this, event, id);
    case Kind::Push: return channels::on_push(*this, event, id);
    case Kind::Unblock: return blocking::on_run_out(*this, id);
    case Kind::Disconnect: return network::on_disconnect(*this, event, id);
    case Kind::Timeout:
    case Kind::Interrupt: return network::on_give_up(*this, event);
    case Kind::Alarm: return processes::on_alarm(*this, event);
    case Kind::Expire: return servers::on_expire(*this, event, id);
    case Kind::Copy: return replication::on_copy(*this, store(event.node, event.detail));
    case Kind::Resend: return replication::on_resend(*this, event);
    case Kind::Recovery: return recovery::on_run_out(*this);
    case Kind::Linger: return recovery::on_linger_end(*this);
    case Kind::ReleaseLimit: return releases::on_limit(*this, event.client);
    case Kind::Landing: return releases::await_landing(*this, event.detail);
    case Kind::Newcomer: return releases::send_newcomer(*this);
    case Kind::Inject:
      return faults::on_strike(*this, origin().about(ChoiceKind::Inject, id_at<FaultKind>(event.detail)));
    case Kind::Wake: return faults::on_wake(*this, process_of(event.client), origin());
    case Kind::GapEnd: state.processes[process_of(event.client)].is_in_gap = false; return;
    case Kind::Heal: return faults::on_heal(*this, event, origin());
    case Kind::Reboot: return outages::on_reboot(*this, event.node, origin());
    case Kind::Promote: return outages::on_promote(*this, event.node, origin());
    case Kind::StaleEnd: return outages::on_stale_end(*this, event.node, origin());
    case Kind::None: break;
  }
  invariant_broken("only a pending event fires");
}

void World::drop_delayed(EventId id) {
  const Event event = std::exchange(state.events[id], {});
  state.free_events.push_back(id);
  if (event.has(Event::kHeld)) return;
  scheduler.cancel(id);
  recovery::end_busy(*this);
}

void World::report(TraceEvent broken) {
  const Property property = broken.property;
  if (!setup.check.has(property) || (state.progress.is_probing() && property != state.progress.probing_for)) return;
  tally.broken.add(property);
  broken.kind = TraceEvent::Kind::Broken;
  tell([&] { return broken; });
}

}  // namespace locklab
