#include "sim/faults/fault.hpp"

namespace locklab::faults {
namespace {

/// A client is cut off from some nodes for a while, or a replica from its primary. `Links` holds the messages.
class Partition final : public Injector {
 public:
  explicit Partition(const InjectorContext& context)
      : Injector(context), replica_heal_(kernel.new_kind([this](const Kernel::Fired& fired) {
          end();
          servers.heal_replica(fired.event.node, fired.event.detail, longest_wait(), fired.origin);
        })) {
    kernel.on(Event::Kind::Heal, [this](const Kernel::Fired& fired) {
      end();
      kernel.links.heal(fired.event, longest_wait());
    });
  }

  void begin() override { kernel.links.set_cuts_to_heal(fault.count); }

  bool inject(const ChoiceId& label) override {
    const Range length(fault.min, fault.max);
    kernel.begin_busy();
    if (config.servers.replicas != 0 && picks_server(label)) {
      const NodeId node = pick_node(label);
      const uint32_t machine =
          servers.cut_replica(node, 1 + kernel.choose(config.servers.replicas, label.about(ChoiceKind::Which)));
      kernel.post({.kind = replica_heal_, .node = node, .detail = machine}, length,
                  label.about(ChoiceKind::Length));
    } else {
      const ProcessId process = pick_process(label);
      kernel.links.cut(process, pick_nodes(label.about(ChoiceKind::Target)), length,
                       label.about(ChoiceKind::Length));
    }
    return true;
  }

 private:
  /// Any set but the empty one: its lowest node, and then each higher one in or out.
  NodeSet pick_nodes(ChoiceId label) {
    const uint32_t lowest = kernel.choose(config.servers.nodes, label);
    NodeSet nodes = 1U << lowest;
    for (uint32_t node = lowest + 1; node < config.servers.nodes; ++node) {
      label.node = id_at<NodeId>(node);
      nodes |= kernel.choose(2, label) << node;
    }
    return nodes;
  }

  void end() {
    kernel.links.set_cuts_to_heal(kernel.links.cuts_to_heal() - 1);
    kernel.end_busy();
  }

  /// The longest that a message can have waited by now. It may meet each partition just as it is sent again.
  Duration longest_wait() const {
    Duration waited = fault.max;
    for (uint32_t healed = fault.count - kernel.links.cuts_to_heal(); healed > 1; --healed)
      waited = std::min(2 * (waited + config.network.latency.high) + fault.max, kLongestDuration);
    return waited;
  }

  const Event::Kind replica_heal_;
};

std::optional<FaultRefusal> refuse_lone_node(const FaultScope& scope) {
  if (scope.fault.on.node == kNo<NodeId> || scope.config.servers.replicas != 0) return std::nullopt;
  return {{"on", "a partition on a node cuts it from its replica, and servers.replicas is 0"}};
}

}  // namespace

FaultSpec partition() {
  return {.fields = {FaultField::Length},
          .make = make_injector<Partition>,
          .delays_messages = true,
          .refusal = refuse_lone_node};
}

}  // namespace locklab::faults
