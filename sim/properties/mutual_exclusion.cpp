#include "sim/properties/property.hpp"

namespace locklab::properties {
namespace {

/// No two contenders hold one lock at once.
class MutualExclusion final : public Monitor {
 public:
  explicit MutualExclusion(const MonitorContext& context) : Monitor(context, {TraceEvent::Kind::Acquired}) {}

  void observe(const TraceEvent& acquired) override {
    if (workload.holders(workload.role(acquired.client).lock) < 2) return;
    // To find the other takes long in a crowd, and only a story needs it.
    const bool is_told = kernel.is_watched(TraceEvent::Kind::Violation);
    violate({.client = acquired.client, .owner = is_told ? other_holder(acquired.client) : kNo<ClientId>});
  }

  Explanation explain(const TraceEvent& broken, const ViolationWords& /*words*/) const override {
    return {fmt::format("{} and {} both hold the lock", config.name(broken.owner), config.name(broken.client)),
            "two holders", "This is what the lock was there to prevent."};
  }

 private:
  ClientId other_holder(ClientId client) const {
    for (const ClientId other : workload.clients()) {
      if (other != client && workload.contender(other).holds &&
          workload.role(other).lock == workload.role(client).lock)
        return other;
    }
    invariant_broken("a lock's count of holders is right");
  }
};

}  // namespace

PropertySpec mutual_exclusion() {
  return {.make = make_monitor<MutualExclusion>, .why_unexercised = why_uncontended, .is_default = always};
}

}  // namespace locklab::properties
