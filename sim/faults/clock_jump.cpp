#include "sim/faults/fault.hpp"

namespace locklab::faults {
namespace {

/// A machine's wall clock steps forward or back. Its monotonic clock does not.
class ClockJump final : public Injector {
 public:
  using Injector::Injector;

  bool inject(const ChoiceId& label) override {
    const bool is_forward = fault.direction == Direction::Both
                                ? kernel.choose(2, label.about(ChoiceKind::Which)) == 0
                                : fault.direction == Direction::Forward;
    const Range by = is_forward ? Range(fault.min, fault.max) : Range(-fault.max, -fault.min);
    if (picks_server(label)) {
      servers.step_clock(pick_node(label), by, label.about(ChoiceKind::Length));
      return true;
    }
    const ProcessId process = pick_process(label);
    const Duration step = kernel.scheduler().shift({}, by, label.about(ChoiceKind::Length)).low;
    kernel.clocks.processes[process].step(step);
    kernel.emit({.kind = TraceEvent::Kind::Jumped,
                 .client = kernel.first_client(process),
                 .amount = step.count(),
                 .fault = kind});
    return true;
  }
};

}  // namespace

FaultSpec clock_jump() {
  return {.fields = {FaultField::Length, FaultField::Clocks, FaultField::Direction},
          .make = make_injector<ClockJump>,
          .longest_silence = no_silence,
          .describe = [](const FaultScope& scope) {
            return scope.fault.direction != Direction::Both ? ", " + name_of(scope.fault.direction) : "";
          }};
}

}  // namespace locklab::faults
