#pragma once

#include "sim/cluster/model_backend.hpp"
#include "sim/cluster/server_faults.hpp"
#include "sim/faults/faults.hpp"

namespace locklab {

/// The modelled servers of a run: their nodes, replicas and disks, whatever their kind.
struct Cluster {
  /// With `tracks_wait`, it keeps what is needed to count the replicas that have a client's writes.
  Cluster(const Environment& environment, const Workload& workload, const Faults& faults, Callers& callers,
          const ServerModel& model, CommandRunner& runner, bool may_count_replicas, bool tracks_wait);

  Stores stores;
  Replication replication;
  Channels channels;
  Commands commands;
  ModelBackend backend;
  ServerFaults server_faults;
};

/// What the servers save, for a restart to find.
Persistence persistence_in(const Config& config);

}  // namespace locklab
