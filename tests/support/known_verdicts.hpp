#pragma once

#include <string>
#include <vector>

namespace locklab::test {

struct KnownVerdict {
  std::string protocol;
  std::string settings;
  std::string check;
  bool is_broken;
};

constexpr bool kSafe = false;
constexpr bool kBroken = true;

/// Each follows from the reference world's numbers. The pauses lie 1 ms under a lock's margin, or 5 ms over it.
inline const std::vector<KnownVerdict> kKnownVerdicts{
    {"setnx-expire", "", "", kSafe},
    {"plain-del", "", "", kSafe},
    {"get-then-del", "", "", kSafe},
    {"lua-release", "", "", kSafe},
    {"watchdog", "", "", kSafe},
    // The release overtakes a renewal, which then lands on the next holder's key.
    {"blind-renew", "", "owner-release", kBroken},
    {"redlock", "", "", kSafe},
    {"fenced", "", "", kSafe},
    {"reentrant", "", "", kSafe},
    {"local-mutex", "clients=3", "mutual-exclusion", kBroken},
    {"setnx-expire", "faults.crash.count=1", "no-deadlock", kBroken},
    {"setnx-expire", "faults.lost_reply.count=1", "no-deadlock", kBroken},
    {"lua-release", "faults.crash.count=1", "no-deadlock", kSafe},
    {"lua-release", "faults.lost_reply.count=1", "no-deadlock", kSafe},
    {"watchdog", "faults.crash.count=1 workload.work=1s..90s", "no-deadlock", kSafe},
    {"redlock", "faults.crash.count=1", "no-deadlock", kSafe},
    {"plain-del", "workload.work=1s..35s", "owner-release", kBroken},
    {"get-then-del", "workload.work=1s..35s", "owner-release", kBroken},
    {"lua-release", "workload.work=1s..35s faults.pause.max=60s", "owner-release", kSafe},
    {"lua-release", "workload.work=1s..35s", "mutual-exclusion", kBroken},
    {"redlock", "workload.work=1s..35s", "mutual-exclusion", kBroken},
    {"watchdog", "clients=3 workload.work=1s..90s", "mutual-exclusion", kSafe},
    {"blind-renew", "workload.work=1s..90s faults.pause.max=30s", "owner-release", kBroken},
    {"watchdog", "workload.work=1s..90s faults.lost_request.count=1", "mutual-exclusion", kSafe},
    {"watchdog", "workload.work=1s..90s faults.lost_request.count=2", "mutual-exclusion", kBroken},
    {"watchdog", "workload.work=1s..90s faults.partition.max=30s", "mutual-exclusion", kBroken},
    {"lua-release", "servers.replicas=1 faults.failover.count=1", "mutual-exclusion", kBroken},
    {"watchdog", "servers.replicas=1 faults.failover.count=1", "mutual-exclusion", kBroken},
    {"lua-release", "servers.replicas=1 faults.failover.count=1", "owner-release", kSafe},
    {"lua-release", "faults.evict.count=1", "mutual-exclusion", kBroken},
    {"lua-release", "faults.restart.persistence=none", "mutual-exclusion", kBroken},
    {"lua-release", "faults.restart.persistence=always", "mutual-exclusion", kSafe},
    {"redlock", "clients=3 servers.nodes=3 faults.restart.down=1s", "mutual-exclusion", kBroken},
    {"redlock", "clients=3 servers.nodes=3 faults.restart.down=31s", "mutual-exclusion", kSafe},
    {"redlock", "clients=3 servers.nodes=3 faults.restart.persistence=always", "mutual-exclusion", kSafe},
    {"redlock", "faults.clock_jump.max=31s faults.clock_jump.clocks=servers", "mutual-exclusion", kBroken},
    {"lua-release", "workload.work=1s..29s faults.clock_drift.max=1% faults.clock_drift.clocks=servers",
     "mutual-exclusion", kSafe},
    {"lua-release", "workload.work=1s..29s faults.clock_drift.max=5% faults.clock_drift.clocks=servers",
     "mutual-exclusion", kBroken},
    {"lua-release", "faults.clock_skew.max=60s", "mutual-exclusion", kSafe},
    {"lua-release", "faults.pause.max=9950ms", "mutual-exclusion", kSafe},
    {"lua-release", "faults.pause.max=9956ms", "mutual-exclusion", kBroken},
    {"lua-release", "faults.pause.count=2 faults.pause.max=4975ms", "mutual-exclusion", kSafe},
    {"lua-release", "faults.pause.count=2 faults.pause.max=4981ms", "mutual-exclusion", kBroken},
    {"plain-del", "faults.pause.max=9899ms", "owner-release", kSafe},
    {"plain-del", "faults.pause.max=9905ms", "owner-release", kBroken},
    {"get-then-del", "faults.pause.max=9799ms", "owner-release", kSafe},
    {"get-then-del", "faults.pause.max=9805ms", "owner-release", kBroken},
    {"watchdog", "workload.work=1s..90s faults.pause.max=19899ms", "mutual-exclusion", kSafe},
    {"watchdog", "workload.work=1s..90s faults.pause.max=19905ms", "mutual-exclusion", kBroken},
    {"watchdog", "workload.work=1s..90s faults.pause.count=2 faults.pause.max=9949ms", "mutual-exclusion", kSafe},
    {"watchdog", "workload.work=1s..90s faults.pause.count=2 faults.pause.max=9955ms", "mutual-exclusion", kBroken},
    {"redlock", "servers.nodes=3 faults.pause.max=9901ms", "mutual-exclusion", kSafe},
    {"redlock", "servers.nodes=3 faults.pause.max=9907ms", "mutual-exclusion", kBroken},
    {"redlock", "faults.pause.max=9901ms", "mutual-exclusion", kSafe},
    {"redlock", "faults.pause.max=9907ms", "mutual-exclusion", kBroken},
    {"none", "resource.stock=100", "no-lost-update", kBroken},
    {"local-mutex", "clients=3 resource.stock=100", "no-lost-update", kBroken},
    {"lua-release", "resource.stock=100", "no-lost-update", kSafe},
    {"lua-release", "faults.pause.max=60s resource.stock=100", "no-lost-update", kBroken},
    {"fenced", "faults.pause.max=60s", "mutual-exclusion", kBroken},
    {"fenced", "faults.pause.max=60s resource.stock=100 resource.guard=fence-writes", "no-lost-update", kBroken},
    {"fenced", "faults.pause.max=60s resource.stock=100 resource.guard=fence-all", "no-lost-update", kSafe},
    {"none", "faults.pause.max=60s resource.stock=100 resource.guard=conditional-update", "no-lost-update", kSafe},
    {"none", "faults.pause.max=60s resource.stock=100 resource.guard=version", "no-lost-update", kSafe},
    {"reentrant", "workload.depth=2 workload.work=1s..90s", "mutual-exclusion", kSafe},
    {"reentrant", "workload.depth=2 faults.crash.count=1", "no-deadlock", kSafe},
};

inline const std::vector<KnownVerdict> kOtherServers{
    {"zookeeper", "clients=3 workload.work=1s..90s", "mutual-exclusion", kSafe},
    {"zookeeper", "faults.crash.count=1", "no-deadlock", kSafe},
    {"zookeeper", "faults.pause.max=60s", "mutual-exclusion", kBroken},
    {"zookeeper", "faults.pause.max=60s resource.guard=fence-all", "no-lost-update", kSafe},
    {"zookeeper", "clients=3 workload.start=0s..3s", "fairness", kSafe},
    {"zookeeper", "workload.depth=2 faults.lost_reply.count=1", "", kSafe},
    {"zookeeper", "faults.failover.count=1 faults.clock_jump.max=60s", "mutual-exclusion", kSafe},
    {"zookeeper-herd", "clients=3", "mutual-exclusion", kSafe},
    {"etcd", "clients=3 workload.work=1s..90s", "mutual-exclusion", kSafe},
    {"etcd", "faults.crash.count=1", "no-deadlock", kSafe},
    {"etcd", "faults.pause.max=60s", "mutual-exclusion", kBroken},
    {"etcd", "faults.pause.max=60s resource.guard=fence-all", "no-lost-update", kSafe},
    {"etcd", "workload.work=1s..90s faults.restart.down=50s", "mutual-exclusion", kBroken},
    {"etcd", "workload.work=1s..90s faults.restart.down=5s", "mutual-exclusion", kSafe},
    {"zookeeper", "workload.work=1s..90s faults.failover.count=1", "mutual-exclusion", kBroken},
    {"zookeeper", "params.ttl=60s servers.session=4s..60s workload.work=1s..90s faults.pause.max=35s",
     "mutual-exclusion", kSafe},
    {"sql-for-update", "workload.work=1s..7h", "mutual-exclusion", kSafe},
    {"sql-for-update", "workload.work=1s..10h", "mutual-exclusion", kBroken},
    {"sql-table", "", "", kSafe},
    {"sql-table", "workload.depth=3", "", kSafe},
    {"sql-table", "workload.work=1s..35s", "mutual-exclusion", kBroken},
    {"sql-table", "workload.work=1s..35s", "owner-release", kSafe},
    {"sql-table", "faults.crash.count=1", "no-deadlock", kSafe},
    {"sql-table", "faults.restart.count=1", "mutual-exclusion", kSafe},
    {"sql-table", "servers.replicas=1 faults.failover.count=1", "mutual-exclusion", kBroken},
    {"sql-upsert", "params.found_rows=true", "mutual-exclusion", kBroken},
    {"sql-upsert", "params.found_rows=false", "mutual-exclusion", kSafe},
    {"sql-for-update", "faults.pause.max=60s", "mutual-exclusion", kSafe},
    {"sql-for-update", "faults.crash.count=1", "no-deadlock", kSafe},
    {"sql-for-update", "faults.partition.max=10s faults.error.count=1", "no-deadlock", kSafe},
    {"sql-for-update", "faults.restart.count=1", "mutual-exclusion", kBroken},
    {"upsert-row-count", "params.draft=first params.found_rows=false", "mutual-exclusion", kBroken},
};

}  // namespace locklab::test
