#include "sim/faults/fault.hpp"

namespace locklab::faults {
namespace {

/// A process dies, and never comes back.
class Crash final : public Injector {
 public:
  using Injector::Injector;

  bool inject(const ChoiceId& label) override {
    const ProcessId process = pick_process(label);
    if (!kernel.inbox.is_alive(process)) return false;
    const ClientId first = kernel.first_client(process);
    clients.kill(process);
    kernel.emit({.kind = TraceEvent::Kind::Killed, .client = first});
    for (uint32_t thread = 0; thread < config.workload.threads; ++thread)
      workload.on_death(id_at<ClientId>(index(first) + thread));
    kernel.emit({.kind = TraceEvent::Kind::Crashed, .client = first});
    return true;
  }
};

}  // namespace

FaultSpec crash() {
  return {.targets = Targets::Clients,
          .make = make_injector<Crash>,
          .longest_silence = no_silence,
          .describe = [](const FaultScope& scope) {
            return std::string(scope.server.has_connection_locks ? ", which closes the client's connections" : "");
          }};
}

}  // namespace locklab::faults
