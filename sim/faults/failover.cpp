#include "sim/faults/restart.hpp"

namespace locklab::faults {
namespace {

/// A node's primary is lost, and a replica takes over with what had reached it.
class Failover final : public Restart {
 public:
  explicit Failover(const InjectorContext& context)
      : Restart(context),
        promotion_(
            kernel.new_kind([this](const Kernel::Fired& fired) { promote(fired.event.node, fired.origin); })),
        split_end_(kernel.new_kind([this](const Kernel::Fired& fired) {
          servers.end_split(fired.event.node, fired.origin);
          kernel.end_busy();
        })) {}

  bool inject(const ChoiceId& label) override {
    // An election loses nothing, so clients see what they would of a restart.
    if (servers.failure_model().is_one_service) return Restart::inject(label);
    const NodeId node = pick_node(label);
    if (!servers.is_up(node) || !servers.prepare_failover(node, fault.promotes)) return false;
    take_down(node, promotion_, label);
    if (splits()) split_brain(node, label);
    servers.depose(node);
    return true;
  }

 private:
  bool splits() const { return fault.stale.high > 0ms; }

  void split_brain(NodeId node, ChoiceId label) {
    kernel.begin_busy();
    servers.split(node, label);
    for (const ProcessId process : ids(config.clients)) {
      label.client = kernel.first_client(process);
      if (kernel.choose(2, label.about(ChoiceKind::Side)) == 1) servers.keep_with_old_primary(node, process);
    }
  }

  // With skew, the two machines' clocks may each be off by the most, in opposite ways.
  void promote(NodeId node, const ChoiceId& origin) {
    servers.promote(node, origin);
    kernel.end_busy();
    if (splits()) kernel.post({.kind = split_end_, .node = node}, fault.stale, origin.about(ChoiceKind::Aftermath));
    const Fault& skew = config.faults[FaultKind::ClockSkew];
    servers.adopt_clock(node, skew.is_on() && skew.may_hit(node) ? 2 * skew.max : 0ms,
                        origin.about(ChoiceKind::Length, FaultKind::ClockSkew));
  }

  const Event::Kind promotion_;
  const Event::Kind split_end_;
};

bool has_successor(const FaultScope& scope) {
  return scope.config.servers.replicas != 0 || scope.server.is_one_service;
}

std::optional<FaultRefusal> refuse_failover(const FaultScope& scope) {
  if (scope.server.is_one_service && scope.fault.stale.high > 0ms)
    return {{"stale", scope.server_name + " has no split brain in the model; cut clients off with a partition"}};
  if (!has_successor(scope)) return {{"", "a failover needs a replica; set servers.replicas to 1 or more"}};
  return std::nullopt;
}

std::string describe_failover(const FaultScope& scope) {
  const Fault& fault = scope.fault;
  std::string text = ", down for " + in_words(fault.down);
  if (scope.config.servers.replicas != 0) text += ", with a lag of " + in_words(fault.lag);
  if (fault.stale.high > 0ms) text += ", and a split brain for " + in_words(fault.stale);
  return fault.promotes == Promotion::Freshest ? text + ", to the freshest replica" : text;
}

}  // namespace

FaultSpec failover() {
  return {.targets = Targets::Nodes,
          .fields = {FaultField::Down, FaultField::Lag, FaultField::Stale, FaultField::Promotes},
          .make = make_injector<Failover>,
          .delays_messages = true,
          .down = {0s, 35s},
          .applies = has_successor,
          .refusal = refuse_failover,
          .describe = describe_failover};
}

}  // namespace locklab::faults
