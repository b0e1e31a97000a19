#include "sim/faults/fault.hpp"

namespace locklab {

namespace {

bool has_any(const Config& config, bool (*is_meant)(const FaultSpec&)) {
  for (const FaultKind kind : each<FaultKind>()) {
    if (config.faults[kind].is_on() && is_meant(spec_of(kind))) return true;
  }
  return false;
}

}  // namespace

const FaultSpec& spec_of(FaultKind kind) {
#define LOCKLAB_SPEC(Name, function) faults::function(),
  static const std::array specs{LOCKLAB_FAULTS(LOCKLAB_SPEC)};
#undef LOCKLAB_SPEC
  return specs.at(index(kind));
}

std::vector<FaultKind> striking_faults() {
  std::vector<FaultKind> kinds;
  for (const FaultKind kind : each<FaultKind>()) {
    if (spec_of(kind).strikes()) kinds.push_back(kind);
  }
  return kinds;
}

Fault default_fault(FaultKind kind, const FailureModel& server) {
  return {.count = 1, .down = spec_of(kind).down, .persistence = server.persistence};
}

bool can_delay_messages(const Config& config) {
  return has_any(config, [](const FaultSpec& spec) { return spec.delays_messages; });
}

bool can_hit_calls(const Config& config) {
  return has_any(config, [](const FaultSpec& spec) { return spec.trigger == Trigger::AtCall; });
}

bool can_reset_connections(const Config& config) {
  return has_any(config, [](const FaultSpec& spec) { return spec.resets_connections; });
}

std::optional<Duration> longest_silence(const Config& config) {
  if (has_any(config, [](const FaultSpec& spec) { return spec.longest_silence == nullptr; })) return std::nullopt;
  Duration total{};
  for (const FaultKind kind : each<FaultKind>()) {
    if (config.faults[kind].is_on()) total += spec_of(kind).longest_silence(config.faults[kind]);
  }
  return total;
}

Duration fault_time(const Config& config) {
  Duration total{};
  for (const FaultKind kind : striking_faults()) {
    const Fault& fault = config.faults[kind];
    // A message that has been held up may wait as long again.
    const Duration length = spec_of(kind).delays_messages && spec_of(kind).needs_max() ? 2 * fault.max : fault.max;
    total += fault.count * std::max(length + fault.down.high + fault.stale.high, config.network.timeout);
  }
  return total;
}

NodeId Injector::pick_node(const ChoiceId& label) {
  if (fault.on.node != kNo<NodeId>) return fault.on.node;
  return id_at<NodeId>(kernel.choose(config.servers.nodes, label.about(ChoiceKind::Target)));
}

ProcessId Injector::pick_process(const ChoiceId& label) {
  if (fault.on.process != kNo<ProcessId>) return fault.on.process;
  return id_at<ProcessId>(kernel.choose(config.clients.size(), label.about(ChoiceKind::Victim)));
}

bool Injector::picks_server(const ChoiceId& label) {
  if (fault.on != Pin{}) return fault.on.node != kNo<NodeId>;
  if (fault.clocks != ClockScope::Both) return fault.clocks == ClockScope::Servers;
  return kernel.choose(2, label.about(ChoiceKind::Side)) == 0;
}

}  // namespace locklab
