#include "sim/properties/property.hpp"

namespace locklab::properties {
namespace {

/// If A is waiting for the lock when B's round begins, B does not get it before A.
class Fairness final : public Monitor {
 public:
  using Kind = TraceEvent::Kind;

  explicit Fairness(const MonitorContext& context)
      : Monitor(context, {Kind::Began, Kind::Waits, Kind::StoppedWaiting, Kind::Acquired, Kind::RoundEnded}),
        ahead_(kernel.state().allocate<ClientId, uint32_t>(config.contenders() + 1)) {
    kernel.state().add(wait_queue_);
  }

  void observe(const TraceEvent& event) override {
    const ClientId client = event.client;
    switch (event.kind) {
      case Kind::Began:
        ahead_[client] = static_cast<uint32_t>(wait_queue_.size());
        if (first_rival(client) != kNo<ClientId>) note_exercised();
        return;
      case Kind::Waits:
        if (std::ranges::count(wait_queue_, client) == 0) wait_queue_.push_back(client);
        return;
      case Kind::StoppedWaiting: return leave(client);
      case Kind::Acquired:
        if (const ClientId passed = first_rival(client); passed != kNo<ClientId>)
          violate({.client = client, .owner = passed});
        break;
      default: break;
    }
    ahead_[client] = 0;
    leave(client);
  }

  Explanation explain(const TraceEvent& broken, const ViolationWords& /*words*/) const override {
    return {fmt::format("{0} got the lock before {1}, which was waiting already when {0} came",
                        config.name(broken.client), config.name(broken.owner)),
            "out of turn", "A fair lock serves its clients in the order in which they came."};
  }

 private:
  /// The first for the client's lock among those ahead of it.
  ClientId first_rival(ClientId client) const {
    for (const ClientId other : std::span(wait_queue_).first(ahead_[client])) {
      if (workload.role(other).lock == workload.role(client).lock) return other;
    }
    return kNo<ClientId>;
  }

  void leave(ClientId client) {
    const auto place = std::ranges::find(wait_queue_, client);
    if (place == wait_queue_.end()) return;
    for (uint32_t& ahead : ahead_) ahead -= ahead > place - wait_queue_.begin() ? 1U : 0U;
    wait_queue_.erase(place);
  }

  /// In the order in which they began to wait.
  std::vector<ClientId> wait_queue_;
  /// How many of those at the front of the queue were there when the contender's round began.
  Records<ClientId, uint32_t> ahead_;
};

std::string why_nobody_is_overtaken(const Config& /*config*/, const Coverage& seen) {
  if (seen.exercised.has(Property::Fairness)) return "";
  return "no client ever came while another was waiting, so nobody could be overtaken; use three clients or more "
         "rounds, and a lock that waits or more attempts";
}

}  // namespace

PropertySpec fairness() {
  return {.make = make_monitor<Fairness>, .why_unexercised = why_nobody_is_overtaken, .needs = {.waiting = true}};
}

}  // namespace locklab::properties
