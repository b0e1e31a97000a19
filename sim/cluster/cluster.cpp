#include "sim/cluster/cluster.hpp"

namespace locklab {

// A scenario gives the servers' persistence and lag under the faults that show them.

Persistence persistence_in(const Config& config) {
  const Fault& restart = config.faults[FaultKind::Restart];
  return restart.is_on() ? restart.persistence : Persistence::None;
}

namespace {

/// With no persistence there is no disk, and with "always" it is never behind the primary.
bool has_lagging_disk(const Config& config) {
  return persistence_in(config) == Persistence::EverySecond || persistence_in(config) == Persistence::Snapshot;
}

Duration clock_error_in(const Config& config) {
  const Fault& jump = config.faults[FaultKind::ClockJump];
  return 2 * (jump.count * jump.max +
              config.faults[FaultKind::Failover].count * config.faults[FaultKind::ClockSkew].max);
}

}  // namespace

Cluster::Cluster(const Environment& environment, const Workload& workload, const Faults& faults, Callers& callers,
                 const ServerModel& model, CommandRunner& runner, bool may_count_replicas, bool tracks_wait)
    : stores(environment, has_lagging_disk(environment.config)),
      replication(environment, stores, callers,
                  {.lag = environment.config.faults[FaultKind::Failover].lag,
                   .takes_snapshots = persistence_in(environment.config) == Persistence::Snapshot,
                   .may_restart = [&faults] { return faults.is_pending(FaultKind::Restart); },
                   .tracks_wait = tracks_wait && environment.config.servers.replicas != 0}),
      channels(environment.kernel, callers),
      commands(environment, workload, stores, replication, channels, callers,
               {model, runner, may_count_replicas, clock_error_in(environment.config)}),
      backend(environment, stores, commands, callers),
      server_faults(environment, stores, replication, channels, commands,
                    environment.config.faults[FaultKind::Failover].count) {}

}  // namespace locklab
