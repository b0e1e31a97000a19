#pragma once

#include "sim/faults/faults.hpp"
#include "sim/properties/property.hpp"

namespace locklab {

/// A run without its clients and servers: the kernel, the workload, the monitors and the faults. The system under
/// test attaches to it. That may be a model, as in World, or real programs.
class Simulation {
 public:
  Simulation(const Config& for_config, Symbols& with_symbols, Scheduler& scheduler);

  /// Once, before the first run.
  void attach(ClientDriver& driver, ClientTarget& clients, ServerTarget& servers);
  Environment environment() { return {config, symbols, kernel, stats}; }

  /// Begins a run. The scheduler must have no events.
  void begin();
  void fire(EventId id) { kernel.fire(id); }
  bool is_over() const { return kernel.is_over(); }
  Explanation explain(const TraceEvent& broken, const ViolationWords& words) const {
    return monitors_[broken.property]->explain(broken, words);
  }

  const Config& config;
  Symbols& symbols;
  RunStats stats;
  Kernel kernel;
  Workload workload;
  RunEnd run_end;
  Faults faults;

 private:
  PerEach<Property, std::unique_ptr<Monitor>> monitors_;
};

}  // namespace locklab
