#include "sim/faults/fault.hpp"

namespace locklab::faults {
namespace {

/// Each machine's clocks run fast or slow.
class ClockDrift final : public Injector {
 public:
  explicit ClockDrift(const InjectorContext& context) : Injector(context) {
    for (const ProcessId process : ids(kernel.clocks.processes)) {
      const ChoiceId label{.kind = ChoiceKind::Which, .fault = kind, .client = kernel.first_client(process)};
      if (fault.may_hit(process)) kernel.clocks.set_drift(kernel.clocks.processes[process], fault.drift_ppm, label);
    }
    for (const NodeId node : ids(kernel.clocks.nodes)) {
      const ChoiceId label{.kind = ChoiceKind::Which, .fault = kind, .node = node};
      if (fault.may_hit(node)) kernel.clocks.set_drift(kernel.clocks.nodes[node], fault.drift_ppm, label);
    }
  }
};

}  // namespace

FaultSpec clock_drift() {
  return {.trigger = Trigger::WholeRun,
          .fields = {FaultField::Rate, FaultField::Clocks},
          .make = make_injector<ClockDrift>,
          .describe = [](const FaultScope& scope) {
            return fmt::format(" of up to {}%", scope.fault.drift_ppm / 10'000.0);
          }};
}

}  // namespace locklab::faults
