#pragma once

#include "sim/faults/fault.hpp"

namespace locklab::faults {

/// A node's primary dies, and starts again with what it had saved. In the model, `ServerFaults::crash` takes its
/// data.
class Restart : public Injector {
 public:
  explicit Restart(const InjectorContext& context);
  bool inject(const ChoiceId& label) override;

 protected:
  /// An event of the kind `comeback` fires when its time is up. Its handler must call `kernel.end_busy()`.
  void take_down(NodeId node, Event::Kind comeback, const ChoiceId& label);

 private:
  const Event::Kind reboot_;
};

}  // namespace locklab::faults
