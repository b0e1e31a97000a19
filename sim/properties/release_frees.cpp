#include "sim/properties/property.hpp"

namespace locklab::properties {
namespace {

constexpr Duration kTimeToComeFree = 1s;
/// Messages that never stop, such as heartbeats, are waited for only so many times.
constexpr uint32_t kMostLooks = 8;
/// An acquire that waits this often for a free lock is judged by its answer alone.
constexpr uint32_t kMostWaitsCounted = 4;

/// With no fault, each release returns, and after the last one a newcomer gets the lock without waiting.
class ReleaseFrees final : public Monitor {
 public:
  using Kind = TraceEvent::Kind;

  explicit ReleaseFrees(const MonitorContext& context)
      : Monitor(context,
                {Kind::FaultCounted, Kind::Killed, Kind::Waits, Kind::Denied, Kind::Acquired, Kind::ReleaseBegan,
                 Kind::ReleaseEnded, Kind::RoundEnded, Kind::AllFinished, Kind::RecoveryFailed}),
        limit_(kernel.new_kind([this](const Kernel::Fired& fired) { on_limit(fired.event.client); })),
        landing_(kernel.new_kind([this](const Kernel::Fired& fired) { await_landing(fired.event.detail); })),
        newcomer_(kernel.new_kind([this](const Kernel::Fired&) { send_newcomer(); })),
        run_(kernel.state().allocate<Run>()),
        attempts_(kernel.state().allocate<ClientId, Attempt>(config.contenders() + 1)) {}

  void observe(const TraceEvent& event) override {
    switch (event.kind) {
      case Kind::FaultCounted:
      case Kind::Killed: run_.has_had_fault = true; return;
      case Kind::Waits: return on_wait(event.client);
      case Kind::Acquired:
        if (!run_.has_had_fault && run_.waits_when_free == kUnknown)
          run_.waits_when_free = static_cast<uint8_t>(attempts_[event.client].waits);
        [[fallthrough]];
      case Kind::Denied: attempts_[event.client].waits = 0; return;
      case Kind::ReleaseBegan: return start_limit(event.client);
      case Kind::AllFinished: return expect_newcomer();
      case Kind::RecoveryFailed: return violate(event);
      default: return end_attempt(event.client);
    }
  }

  Explanation explain(const TraceEvent& broken, const ViolationWords& words) const override {
    const char* const why = "With no fault, a release must return and leave the lock free.";
    if (broken.client != config.recovery_client()) {
      return {fmt::format("{}'s release had not returned after {}, with no fault", config.name(broken.client),
                          in_words(config.release_limit())),
              "release hangs", why};
    }
    return {fmt::format("A new client {} the lock after everybody had finished, with no fault{}",
                        broken.amount != 0 ? "could not get" : "had to wait for", words.leftover),
            "locked out", why};
  }

 private:
  static constexpr uint8_t kUnknown = 0xff;

  struct Run {
    bool has_had_fault = false;
    /// How often the run's first acquire waited.
    uint8_t waits_when_free = kUnknown;
  };
  struct Attempt {
    uint32_t waits = 0;
    /// The end of the time that its release is given.
    EventId limit = kNo<EventId>;

    void for_each_reference(auto& visit) { visit(limit); }
  };

  void start_limit(ClientId client) {
    if (run_.has_had_fault) return;
    run_end.keep_open();
    attempts_[client].limit = kernel.post(
        {.kind = limit_, .client = client}, Range(release_limit_),
        kernel.label(ChoiceKind::Patience, client, Phase::Release, ++kernel.counters(client).patiences));
  }

  void end_attempt(ClientId client) {
    if (attempts_[client].limit != kNo<EventId>) run_end.let_close();
    kernel.cancel(attempts_[client].limit);
    attempts_[client].waits = 0;
  }

  void on_limit(ClientId client) {
    attempts_[client].limit = kNo<EventId>;
    run_end.let_close();
    if (!run_.has_had_fault) violate({.client = client});
  }

  // Some locks sleep even when they are free: for jitter, or to let a write settle. The newcomer may do so too.
  void on_wait(ClientId client) {
    const bool is_newcomer = run_end.recovering_for() == property;
    if (run_.has_had_fault || (run_.waits_when_free != kUnknown && !is_newcomer)) return;
    uint32_t& waits = attempts_[client].waits;
    if (waits < kMostWaitsCounted) ++waits;
    if (!is_newcomer || waits <= run_.waits_when_free || kernel.is_over()) return;
    violate({.client = client});
    kernel.stop();
  }

  // The newcomer keeps the lock, so a run can have either it or another property's recovery client.
  void expect_newcomer() {
    if (run_.has_had_fault || run_.waits_when_free == kUnknown ||
        kernel.choose(2, {.kind = ChoiceKind::Newcomer}) == 0)
      return;
    run_end.reserve_recovery_client(property);
    kernel.post({.kind = landing_}, Range(0ms), {.kind = ChoiceKind::Newcomer, .number = 1});
  }

  void await_landing(uint32_t looks) {
    const auto is_message = [](const Event& event) {
      using enum Event::Kind;
      return event.kind == Request || event.kind == Reply || event.kind == Push || event.kind == Disconnect;
    };
    const ChoiceId label{.kind = ChoiceKind::Newcomer, .number = looks + 2};
    if (looks < kMostLooks && std::ranges::any_of(kernel.events(), is_message)) {
      kernel.post({.kind = landing_, .detail = looks + 1}, Range(config.network.latency.high), label);
    } else {
      kernel.post({.kind = newcomer_}, Range(kTimeToComeFree), label);
    }
  }

  void send_newcomer() {
    note_exercised();
    run_end.send_recovery_client(property, release_limit_);
  }

  const Duration release_limit_ = config.release_limit();
  const Event::Kind limit_;
  const Event::Kind landing_;
  const Event::Kind newcomer_;
  Run& run_;
  Records<ClientId, Attempt> attempts_;
};

std::string why_nobody_came(const Config& /*config*/, const Coverage& seen) {
  return seen.exercised.has(Property::ReleaseFrees)
             ? ""
             : "in no run without a fault did every client finish; check no-deadlock";
}

}  // namespace

PropertySpec release_frees() {
  return {.make = make_monitor<ReleaseFrees>,
          .why_unexercised = why_nobody_came,
          .needs = {.end_of_run = true, .waiting = true, .no_faults = true},
          .is_default = [](const Config& config, bool has_release) {
            return has_release && !config.has_pinned_fault();
          }};
}

}  // namespace locklab::properties
