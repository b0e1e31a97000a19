#pragma once

#include "sim/code/setup.hpp"
#include "sim/faults/fault.hpp"

// The keys of a scenario's sections, written once for the reader and the writer. A Form has `field(key,
// value)` and `count(key, value, least, most)`.

namespace locklab {

constexpr uint32_t kMostClients = 100'000;
constexpr uint32_t kMostAttempts = 1'000'000;

inline FaultScope scope_of(const Setup& setup, FaultKind kind) {
  return {setup.faults[kind], setup, setup.server().failure, setup.server().name};
}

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
void describe(Form& form, WorkloadSettings& workload) {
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

template <class Form>
void describe(Form& form, Fault& fault, FaultKind kind) {
  const FaultSpec& spec = spec_of(kind);
  const auto offer = [&](FaultField field, const char* key, auto&& value) {
    if (spec.fields.has(field)) form.field(key, value);
  };
  form.count("count", fault.count, 0, 100);
  offer(FaultField::Length, "min", fault.min);
  offer(FaultField::Length, "max", fault.max);
  offer(FaultField::Max, "max", fault.max);
  offer(FaultField::Rate, "max", PartsPerMillion{fault.drift_ppm});
  offer(FaultField::Gap, "gap", fault.gap);
  offer(FaultField::During, "during", fault.during);
  offer(FaultField::Down, "down", fault.down);
  offer(FaultField::Lag, "lag", fault.lag);
  offer(FaultField::Stale, "stale", fault.stale);
  offer(FaultField::Promotes, "promotes", fault.promotes);
  offer(FaultField::Keys, "keys", fault.keys);
  offer(FaultField::Persistence, "persistence", fault.persistence);
  offer(FaultField::Clocks, "clocks", fault.clocks);
  offer(FaultField::Direction, "direction", fault.direction);
  if (spec.strikes()) form.field("at", fault.at);
  form.field("on", fault.on);
}

}  // namespace locklab
