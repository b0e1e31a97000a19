#include "sim/faults/fault.hpp"

namespace locklab::faults {
namespace {

/// A connection is reset while its client lives. An idle timeout does that to one of a process's connections to a
/// node, and a proxy that restarts to all of them.
class Disconnect final : public Injector {
 public:
  using Injector::Injector;

  bool inject(const ChoiceId& label) override {
    const ProcessId process = pick_process(label);
    const NodeId node = pick_node(label);
    std::vector<Slot> connections = clients.connections(process, node);
    if (connections.empty() || !servers.is_up(node)) return false;
    const uint32_t one =
        connections.size() == 1 ? 0 : kernel.choose(connections.size() + 1, label.about(ChoiceKind::Which));
    if (one != 0) connections = {connections[one - 1]};
    kernel.emit(
        {.kind = TraceEvent::Kind::Injected, .client = kernel.first_client(process), .node = node, .fault = kind});
    for (const Slot connection : connections) {
      ChoiceId its_own = label;
      its_own.item = static_cast<uint16_t>(index(connection));
      clients.reset_connection(process, connection, node, its_own);
    }
    return true;
  }
};

}  // namespace

FaultSpec disconnect() {
  return {.make = make_injector<Disconnect>,
          .resets_connections = true,
          .words = {.sentence = "a connection from {client} to {node} is reset",
                    .label = "reset",
                    .why = "What the server kept for it goes, and the client finds out only at its next call."}};
}

}  // namespace locklab::faults
