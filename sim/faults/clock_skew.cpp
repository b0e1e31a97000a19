#include "sim/faults/fault.hpp"

namespace locklab::faults {
namespace {

/// Each machine's wall clock is ahead or behind from the start.
class ClockSkew final : public Injector {
 public:
  using Injector::Injector;

  void begin() override {
    for (const ProcessId process : ids(config.clients)) {
      if (fault.may_hit(process)) skew(kernel.clocks.processes[process], {.client = kernel.first_client(process)});
    }
    for (const NodeId node : ids(kernel.clocks.nodes)) {
      if (fault.may_hit(node)) skew(kernel.clocks.nodes[node], {.node = node});
    }
  }

 private:
  void skew(Clock& clock, const ChoiceId& machine) {
    clock.step(kernel.scheduler().shift({}, {-fault.max, fault.max}, machine.about(ChoiceKind::Length, kind)).low);
  }
};

}  // namespace

FaultSpec clock_skew() {
  return {.trigger = Trigger::WholeRun,
          .fields = {FaultField::Max, FaultField::Clocks},
          .make = make_injector<ClockSkew>,
          .longest_silence = no_silence};
}

}  // namespace locklab::faults
