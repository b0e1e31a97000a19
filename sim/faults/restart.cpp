#include "sim/faults/restart.hpp"

namespace locklab::faults {
namespace {

std::optional<FaultRefusal> refuse_lossy_service(const FaultScope& scope) {
  if (!scope.server.is_one_service || scope.fault.persistence == Persistence::Always) return std::nullopt;
  return {{"persistence", scope.server_name + R"( saves each write before it answers, so this is "always")"}};
}

std::string take_snapshots(Fault& fault) {
  if (fault.persistence != Persistence::None) return "";
  fault.persistence = Persistence::Snapshot;
  return "a restart from a snapshot";
}

}  // namespace

Restart::Restart(const InjectorContext& context)
    : Injector(context), reboot_(kernel.new_kind([this](const Kernel::Fired& fired) {
        servers.restart(fired.event.node, fired.origin);
        kernel.end_busy();
      })) {}

void Restart::take_down(NodeId node, Event::Kind comeback, const ChoiceId& label) {
  kernel.begin_busy();
  servers.take_down(node);
  kernel.post({.kind = comeback, .node = node}, fault.down, label.about(ChoiceKind::Length));
}

bool Restart::inject(const ChoiceId& label) {
  const NodeId node = pick_node(label);
  if (!servers.is_up(node)) return false;
  take_down(node, reboot_, label);
  servers.crash(node, servers.failure_model().is_one_service ? Persistence::Always : fault.persistence, kind);
  return true;
}

FaultSpec restart() {
  return {.targets = Targets::Nodes,
          .fields = {FaultField::Down, FaultField::Persistence},
          .make = make_injector<Restart>,
          .delays_messages = true,
          .refusal = refuse_lossy_service,
          .describe =
              [](const FaultScope& scope) {
                return fmt::format(", down for {}, persistence {}", in_words(scope.fault.down),
                                   name_of(scope.fault.persistence));
              },
          .make_harsher = take_snapshots};
}

}  // namespace locklab::faults
