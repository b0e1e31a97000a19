#include "real/services/shadow.hpp"
#include <fmt/format.h>
#include "real/system/fake_clock.hpp"

namespace locklab {

Shadow::Shadow(ReplayHarness& harness, Table<NodeId, std::unique_ptr<Service>>& services, Live& live)
    : world_(harness.world),
      services_(services),
      comparison_(harness.world, live),
      pool_(world_, comparison_, [this](StoreId store) { return services_[world_.node_of(store)]->connect({}); }) {
  if (live.server.empty()) live.server = services.front()->product();
}

// The clock follows the model's, but never goes back, and waits for as long as the schedule lets a lease last.
Duration Shadow::set_clock(const TraceEvent& fact) {
  const ClockId id(fact.node, world_.roles[fact.client].lock);
  Duration reading = FakeClock::kFirstReading + world_.scheduler.now().time_since_epoch() +
                     world_.node_clocks[fact.node].wall_offset;
  const auto hold_back = [&](const Deadline& deadline) {
    if (deadline.clock == id) reading = std::min(reading, deadline.readings.low);
  };
  for (const auto& [event, deadline] : deadlines_) hold_back(deadline);
  std::ranges::for_each(std::exchange(cancelled_, {}), hold_back);
  clocks_[id] = std::max(clocks_[id], reading);
  services_[fact.node]->set_clock(clocks_[id]);
  return clocks_[id];
}

void Shadow::check_times(const TraceEvent& executed, Duration reading) {
  for (const Change& change : executed.effect->changes) {
    if (change.expiry != Expiry::Renewed) continue;
    const std::string& key = world_.symbols.keys[change.key];
    if (is_hidden(key)) throw Inconclusive("a live run cannot let a connection idle for hours; shorten the work");
    const Duration stored = services_[executed.node]->time_in(key);
    const bool is_whole_seconds = change.ttl.high - change.ttl.low > 1ms;
    const Range readings =
        is_whole_seconds ? Range(stored + 999ms, stored + 1s) : Range(stored - 1ms, stored + 1ms);
    const Duration real = readings.high - reading;
    if (real < change.ttl.low || real > change.ttl.high)
      comparison_.disagree(executed.store, "the time in " + key, in_words(change.ttl), in_words(real));
    deadlines_[world_.peek(executed.store, change.key).deadline] = {
        {executed.node, world_.roles[executed.client].lock}, readings};
  }
}

ValueId Shadow::reply_to(const TraceEvent& executed) {
  Value real;
  try {
    const Duration reading = set_clock(executed);
    real = pool_.run(executed, world_.symbols.commands[executed.command].words);
    if (world_.server_kind().nature == Nature::Database) check_times(executed, reading);
  } catch (const Unreachable& cause) {
    services_[executed.node]->fail(fmt::format("stopped answering: {}", cause.what()));
  }
  return world_.symbols.values.id_of(real);
}

void Shadow::confirm_block(const TraceEvent& blocked) {
  const Value real = pool_.connection_of(blocked).run_at_once(world_.symbols.commands[blocked.command].words, {});
  if (!real.failed()) comparison_.disagree(blocked.store, "whether a row is locked", "it is", as_shown(real));
  comparison_.remark(blocked.store, "with NOWAIT, it gets " + as_shown(real));
}

// A real lease ends at some time within a window, and on a clock that cannot be set.
void Shadow::end_lease(const TraceEvent& expired) {
  const ServerModel& kind = world_.server_kind();
  const Command command{kind.ends_lease, world_.symbols.keys[expired.key].substr(kind.lease.size() + 1)};
  const Value reply = services_[expired.node]->connect({})->run(command);
  if (reply.failed())
    comparison_.disagree(expired.store, world_.symbols.keys[expired.key], "it ends now", as_shown(reply));
  comparison_.remark(
      expired.store,
      fmt::format("{}'s {} has run out, so locklab ends it", world_.setup.name(expired.owner), kind.lease),
      as_typed(command), as_shown(reply));
  pool_.check_messages(expired.store);
}

void Shadow::follow(const TraceEvent& fact) {
  using Kind = TraceEvent::Kind;
  if (const auto found = deadlines_.extract(fact.deadline)) {
    const Deadline& deadline = found.mapped();
    if (fact.kind == Kind::DeadlineCancelled) cancelled_.push_back(deadline);
    if (fact.kind == Kind::DeadlineCame)
      clocks_[deadline.clock] = std::max(clocks_[deadline.clock], deadline.readings.high);
  }
  if (fact.kind == Kind::Blocked) confirm_block(fact);
  if (fact.kind == Kind::Expired && world_.server_kind().nature == Nature::Consensus) end_lease(fact);
  if (fact.kind == Kind::Expired && world_.server_kind().nature == Nature::Database) {
    comparison_.remark(fact.store, "by SET timestamp, NOW() passes " + world_.symbols.keys[fact.key]);
  }
  if (fact.kind == Kind::Stopped) {
    services_[fact.node]->kill();
    comparison_.remark(fact.store, "killed with SIGKILL");
  }
  if (fact.kind == Kind::Rebooted) {
    services_[fact.node]->start();
    comparison_.remark(fact.store, "started again");
  }
}

void Shadow::observe(const TraceEvent& fact) {
  try {
    comparison_.narrate(fact);
    pool_.observe(fact);
    follow(fact);
  } catch (const Unreachable& cause) {
    services_[fact.node == kNo<NodeId> ? NodeId{} : fact.node]->fail(
        fmt::format("stopped answering: {}", cause.what()));
  }
}

void refuse_replicas(const Setup& setup) {
  if (setup.servers.replicas != 0)
    throw BadInput("--live: here locklab starts a " + setup.protocol.server->name +
                   " server with no replicas; set servers.replicas=0");
  const Fault& restart = setup.faults[FaultKind::Restart];
  if (restart.is_on() && restart.persistence != Persistence::Always)
    throw BadInput(R"(--live: the real database saves each write; set faults.restart.persistence to "always")");
}

}  // namespace locklab
