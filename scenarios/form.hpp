#pragma once

#include "sim/setup.hpp"

// The keys of a scenario's sections, written once for the reader and the writer. A Form has `field(key,
// value)` and `count(key, value, least, most)`.

namespace locklab {

constexpr uint32_t kMostClients = 100'000;
constexpr uint32_t kMostAttempts = 1'000'000;

/// Marks a field that is a percentage in the file.
struct PartsPerMillion {
  uint32_t& value;
};

template <class Form>
void describe(Form& form, ClientSetup& client) {
  form.field("name", client.name);
  form.field("start", client.start);
  form.field("work", client.work);
}

template <class Form>
void describe(Form& form, Workload& workload) {
  form.field("start", workload.start);
  form.field("work", workload.work);
  form.field("attempts", workload.attempts);
  form.field("retry", workload.retry);
  form.count("rounds", workload.rounds, 1, 10'000);
  form.field("rest", workload.rest);
  form.count("depth", workload.depth, 1, 100);
  form.count("threads", workload.threads, 1, 1'000);
  form.count("keys", workload.keys, 1, 10'000);
  form.field("on_lost", workload.on_lost);
}

template <class Form>
void describe(Form& form, Servers& servers) {
  form.count("nodes", servers.nodes, 1, kMostNodes);
  form.count("replicas", servers.replicas, 0, kMostReplicas);
  form.field("session", servers.session);
}

template <class Form>
void describe(Form& form, Network& network) {
  form.field("latency", network.latency);
  form.field("timeout", network.timeout);
}

template <class Form>
void describe(Form& form, Resource& resource) {
  form.count("stock", resource.stock, 1, 1'000'000'000);
  form.field("guard", resource.guard);
}

inline bool has_length(FaultKind kind) {
  return kind == FaultKind::Pause || kind == FaultKind::Partition || kind == FaultKind::ClockJump;
}

inline bool needs_max(FaultKind kind) { return has_length(kind) || kind > FaultKind::ClockJump; }

/// A fault as it is when the scenario names it and says no more.
inline Fault bare_fault(FaultKind kind, const ServerModel& server) {
  Fault fault;
  if (server.nature != Nature::Cache) fault.persistence = Persistence::Always;
  fault.count = 1;
  fault.down = Range(0s, kind == FaultKind::Failover ? 35s : 5s);
  return fault;
}

template <class Form>
void describe(Form& form, Fault& fault, FaultKind kind) {
  form.count("count", fault.count, 0, 100);
  if (has_length(kind)) form.field("min", fault.min);
  if (has_length(kind) || kind == FaultKind::ClockSkew) form.field("max", fault.max);
  if (kind == FaultKind::ClockDrift) form.field("max", PartsPerMillion{fault.drift_ppm});
  if (kind == FaultKind::Pause) {
    form.field("gap", fault.gap);
    form.field("during", fault.during);
  }
  if (kind == FaultKind::Failover || kind == FaultKind::Restart) form.field("down", fault.down);
  if (kind == FaultKind::Failover) {
    form.field("lag", fault.lag);
    form.field("stale", fault.stale);
    form.field("promotes", fault.promotes);
  }
  if (kind == FaultKind::Evict) form.field("keys", fault.keys);
  if (kind == FaultKind::Restart) form.field("persistence", fault.persistence);
  if (kind >= FaultKind::ClockJump) form.field("clocks", fault.clocks);
  if (kind == FaultKind::ClockJump) form.field("direction", fault.direction);
  if (kind <= FaultKind::ClockJump) form.field("at", fault.at);
  form.field("on", fault.on);
}

}  // namespace locklab
