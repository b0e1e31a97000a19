#include "sim/properties/property.hpp"

namespace locklab::properties {
namespace {

/// Once nobody has worked for the recovery time, nobody is still waiting, and a new client can get the lock.
class NoDeadlock final : public Monitor {
 public:
  using Kind = TraceEvent::Kind;

  explicit NoDeadlock(const MonitorContext& context)
      : Monitor(context, {Kind::RecoveryTimedOut, Kind::WindingUp, Kind::RecoveryFailed}) {}

  void observe(const TraceEvent& event) override {
    if (event.kind == Kind::WindingUp) return run_end.send_recovery_client(property, recovery_time_);
    violate(event);
  }

  Explanation explain(const TraceEvent& broken, const ViolationWords& words) const override {
    const std::string who =
        broken.amount != 0 ? "A new client could not get" : config.name(broken.client) + " was still waiting for";
    return {
        fmt::format("{} the lock after {} in which nobody worked{}", who, in_words(recovery_time_), words.leftover),
        "locked out", "Nobody is using the lock, and still nobody can get it."};
  }

 private:
  const Duration recovery_time_ = config.recovery_time();
};

}  // namespace

PropertySpec no_deadlock() {
  return {
      .make = make_monitor<NoDeadlock>,
      .why_unexercised = [](const Config&, const Coverage&) { return std::string(); },
      .needs = {.recovery_time = true, .end_of_run = true},
      .is_default = always,
      .bound = [](const Config& config) { return "it must recover within " + in_words(config.recovery_time()); }};
}

}  // namespace locklab::properties
