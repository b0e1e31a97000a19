#pragma once

#include "sim/kernel/clocks.hpp"
#include "sim/kernel/inbox.hpp"
#include "sim/kernel/links.hpp"

namespace locklab {

/// Events, inputs, links and clocks. It knows no server, property, fault or cache: those register handlers, keep
/// their state in its store, and watch its trace events.
class Kernel : public EventLoop {
 public:
  Kernel(const Topology& topology, Scheduler& scheduler) : EventLoop(topology, scheduler) {
    clocks.processes.resize(topology.processes + 1);
    clocks.nodes.resize(topology.nodes);
  }

  void begin() {
    reset();
    for (Clock& clock : clocks.processes) clock.reset();
    for (Clock& clock : clocks.nodes) clock.reset();
  }
  Clock& clock_of(ClientId client) { return clocks.processes[process_of(client)]; }
  /// How long a timer really lasts on the client's machine.
  Range real(ClientId client, Range nominal) { return clocks.has_drift ? clock_of(client).real(nominal) : nominal; }

  Inbox inbox{*this};
  Links links{*this};
  Clocks clocks;
};

}  // namespace locklab
