#pragma once

#include "sim/faults/fault.hpp"

namespace locklab {

/// Draws the scenario's faults: how many of each kind are left, and when or at which call each strikes.
class Faults final : private Environment, private Observer {
 public:
  Faults(const Environment& environment, Workload& workload);
  /// Makes the injectors. It must come before the first run.
  void attach(ClientTarget& clients, ServerTarget& servers);
  void begin();

  /// The fault with this effect that hits the call, or none. `node` is none for a call as a whole. An interrupt
  /// counts only if it comes before the reply, so the caller must `count` that.
  FaultKind at_call(CallEffect effect, ClientId client, NodeId node, const ChoiceId& label);
  /// A fault has struck. One that lasts also keeps the kernel busy.
  void count(FaultKind kind);

  /// For those that are triggered at a call or an input: how many more may strike, or must.
  const uint8_t& remaining(FaultKind kind) const { return remaining_[kind]; }
  void spend(FaultKind kind) { --remaining_[kind]; }
  bool is_pending(FaultKind kind) const;
  bool has_any_left() const;
  /// Whether the event is a fault that need not strike.
  bool is_optional(const Event& event) const {
    return event.kind == Event::Kind::Inject && !config.faults[id_at<FaultKind>(event.detail)].at;
  }

 private:
  void observe(const TraceEvent& event) override;
  void plan(FaultKind kind);
  void on_due(const Kernel::Fired& fired);

  Workload& workload_;
  /// The kinds that the scenario has.
  std::vector<FaultKind> kinds_;
  PerEach<FaultKind, std::unique_ptr<Injector>> injectors_;
  Records<FaultKind, uint8_t> remaining_;
};

}  // namespace locklab
