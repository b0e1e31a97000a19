#include "sim/simulation/simulation.hpp"

namespace locklab {

namespace {

RunEnd::Options run_end_options(Properties check) {
  const Properties judged_then = with_need(&Needs::recovery_time, check);
  return {.awaits_recovery = !judged_then.empty(), .outlasts_recovery = judged_then != check};
}

}  // namespace

Simulation::Simulation(const Config& for_config, Symbols& with_symbols, Scheduler& scheduler)
    : config(for_config),
      symbols(with_symbols),
      kernel({config.clients.size(), config.workload.threads, config.servers.nodes, config.network.latency,
              config.is_format_1},
             scheduler),
      workload(environment()),
      run_end(environment(), workload, run_end_options(config.check)),
      faults(environment(), workload) {
  for (uint32_t lock = 0; lock < config.workload.keys; ++lock)
    invariant(index(symbols.keys.id_of(config.lock_name(lock))) == lock, "the locks are the first keys");
  for (const Property property : each<Property>()) {
    if (config.check.has(property) || config.steering.has(property))
      monitors_[property] = spec_of(property).make({environment(), property, workload, run_end});
  }
}

void Simulation::attach(ClientDriver& driver, ClientTarget& clients, ServerTarget& servers) {
  workload.drive(driver);
  faults.attach(clients, servers);
}

void Simulation::begin() {
  kernel.begin();
  stats = {};
  workload.begin();
  run_end.begin();
  for (const auto& monitor : monitors_) {
    if (monitor) monitor->begin();
  }
  faults.begin();
}

}  // namespace locklab
