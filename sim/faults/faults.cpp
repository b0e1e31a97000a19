#include "sim/faults/faults.hpp"

namespace locklab {

Faults::Faults(const Environment& environment, Workload& workload)
    : Environment(environment),
      workload_(workload),
      remaining_(kernel.state().allocate<FaultKind, uint8_t>(kCountOf<FaultKind>)) {
  for (const FaultKind kind : each<FaultKind>()) {
    if (config.faults[kind].is_on()) kinds_.push_back(kind);
  }
  kernel.on(Event::Kind::Inject, [this](const Kernel::Fired& fired) { on_due(fired); });
  if (!kinds_.empty()) kernel.watch(*this, {TraceEvent::Kind::FaultsOver});
}

void Faults::attach(ClientTarget& clients, ServerTarget& servers) {
  for (const FaultKind kind : kinds_) {
    if (const auto make = spec_of(kind).make)
      injectors_[kind] =
          make({{config, symbols, kernel, stats}, kind, config.faults[kind], workload_, *this, clients, servers});
  }
}

void Faults::begin() {
  for (const FaultKind kind : kinds_) {
    if (injectors_[kind]) injectors_[kind]->begin();
    plan(kind);
  }
}

void Faults::plan(FaultKind kind) {
  const Fault& fault = config.faults[kind];
  const Trigger trigger = spec_of(kind).trigger;
  if (trigger == Trigger::WholeRun) {
    stats.faults.add(kind);
    return kernel.emit({.kind = TraceEvent::Kind::FaultCounted, .fault = kind});
  }
  if (!fault.at && trigger != Trigger::AnyTime) {
    remaining_[kind] = static_cast<uint8_t>(fault.count);
    return;
  }
  for (uint32_t number = 1; number <= fault.count; ++number) {
    const ChoiceId label{.kind = ChoiceKind::Inject, .fault = kind, .number = number};
    const EventId id = kernel.place({.kind = Event::Kind::Inject, .detail = index(kind)}, label);
    fault.at ? kernel.scheduler().add(id, *fault.at, label) : kernel.scheduler().allow(id, label);
  }
}

void Faults::on_due(const Kernel::Fired& fired) {
  const auto kind = id_at<FaultKind>(fired.event.detail);
  if (spec_of(kind).trigger == Trigger::AtCall) {
    ++remaining_[kind];
    return;
  }
  stats.was_futile = !injectors_[kind]->inject(fired.origin.about(ChoiceKind::Inject, kind));
  if (!stats.was_futile) count(kind);
}

FaultKind Faults::at_call(CallEffect effect, ClientId client, NodeId node, const ChoiceId& label) {
  for (const FaultKind kind : kinds_) {
    if (remaining_[kind] == 0 || spec_of(kind).trigger != Trigger::AtCall || spec_of(kind).effect != effect)
      continue;
    const Fault& fault = config.faults[kind];
    if (!fault.may_hit(kernel.process_of(client)) && (node == kNo<NodeId> || !fault.may_hit(node))) continue;
    if (!fault.at && !kernel.scheduler().injects(label.about(ChoiceKind::Inject, kind))) continue;
    spend(kind);
    if (effect != CallEffect::Interrupt) count(kind);
    return kind;
  }
  return kNo<FaultKind>;
}

void Faults::count(FaultKind kind) {
  stats.faults.add(kind);
  kernel.emit({.kind = TraceEvent::Kind::FaultCounted, .fault = kind});
  kernel.restart_idle_timer();
}

bool Faults::is_pending(FaultKind kind) const {
  return std::ranges::any_of(kernel.events(), [&](const Event& event) {
    return event.kind == Event::Kind::Inject && event.detail == index(kind);
  });
}

bool Faults::has_any_left() const {
  return kernel.links.cuts_to_heal() != 0 ||
         std::ranges::any_of(kinds_, [&](FaultKind kind) { return remaining_[kind] != 0 || is_pending(kind); });
}

void Faults::observe(const TraceEvent& /*event*/) {
  std::ranges::fill(remaining_, 0);
  kernel.links.set_cuts_to_heal(0);
  kernel.drop_if([](const Event& event) { return event.kind == Event::Kind::Inject; });
}

}  // namespace locklab
