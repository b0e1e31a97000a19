#include "sim/properties/property.hpp"

namespace locklab::properties {
namespace {

/// A scheduled job runs at most once for each tick. Tick n comes (n - 1) times workload.rest into the run, and each
/// client's round n some time in its window after that; or, if it is still busy then, as soon as it is free.
class OncePerTick final : public Monitor {
 public:
  using Kind = TraceEvent::Kind;

  explicit OncePerTick(const MonitorContext& context)
      : Monitor(context, {Kind::Acquired, Kind::RoundEnded}),
        tick_(kernel.new_kind([this](const Kernel::Fired& fired) { on_tick(fired.event.detail); })),
        due_(kernel.new_kind([this](const Kernel::Fired& fired) { on_due(fired.event.client); })),
        rounds_due_(kernel.state().allocate<ClientId, uint32_t>(config.contenders(), 1)) {
    kernel.state().add(jobs_);
  }

  void begin() override { plan_tick(2); }

  void observe(const TraceEvent& event) override {
    if (event.client == config.recovery_client()) return;
    if (event.kind == Kind::RoundEnded) return event.amount != 0 ? start_if_due(event.client) : void();
    const Job job{workload.role(event.client).lock, workload.contender(event.client).round, event.client};
    const auto place = std::ranges::lower_bound(jobs_, job.tick(), {}, &Job::tick);
    if (place == jobs_.end() || place->tick() != job.tick()) {
      jobs_.insert(place, job);
    } else {
      violate({.client = job.worker, .owner = place->worker, .amount = job.round});
    }
  }

  Explanation explain(const TraceEvent& broken, const ViolationWords& /*words*/) const override {
    return {fmt::format("{} and {} both ran the job of tick {}", config.name(broken.owner),
                        config.name(broken.client), broken.amount),
            "runs twice",
            "A lock keeps two clients apart in time, and does not remember that the job has been done."};
  }

 private:
  struct Job {
    LockId lock;
    uint32_t round;
    ClientId worker;

    std::pair<uint32_t, LockId> tick() const { return {round, lock}; }
  };

  void plan_tick(uint32_t round) {
    if (round <= config.workload.rounds)
      kernel.post({.kind = tick_, .detail = round}, config.workload.rest,
                  {.kind = ChoiceKind::Start, .number = round});
  }

  void on_tick(uint32_t round) {
    uint32_t oldest = round;
    for (const ClientId client : Ids<ClientId>(config.contenders())) {
      if (workload.contender(client).is_gone()) continue;
      oldest = std::min(oldest, workload.contender(client).round);
      kernel.post(
          {.kind = due_, .client = client}, workload.role(client).start,
          {.kind = ChoiceKind::Start, .client = client, .round = static_cast<uint16_t>(round), .number = 1});
    }
    // Nobody can run these again.
    std::erase_if(jobs_, [&](const Job& job) { return job.round < oldest; });
    plan_tick(round + 1);
  }

  void on_due(ClientId client) {
    const Contender& me = workload.contender(client);
    const bool is_held_back = me.stage == Stage::Waiting && me.round == rounds_due_[client];
    ++rounds_due_[client];
    if (is_held_back) start_if_due(client);
  }

  void start_if_due(ClientId client) {
    const bool is_due = workload.contender(client).round < rounds_due_[client];
    workload.plan_round(client, is_due ? std::optional(Range(0ms)) : std::nullopt,
                        kernel.label(ChoiceKind::Start, client, kNo<Phase>, 2));
  }

  const Event::Kind tick_;
  const Event::Kind due_;
  Records<ClientId, uint32_t> rounds_due_;
  /// Those that have been run, in the order of their ticks.
  std::vector<Job> jobs_;
};

std::string refuse_open_starts(const Config& config) {
  const auto has_own_start = [](const ClientSetup& client) { return client.start.has_value(); };
  if (config.workload.start || std::ranges::all_of(config.clients, has_own_start)) return "";
  return "needs workload.start: how long after a tick a client may wake, as in 0s..2s";
}

std::string why_nobody_competes(const Config& config, const Coverage& /*seen*/) {
  return config.contenders() > config.workload.keys ? "" : "each job has only one client; add a client";
}

std::string describe_ticks(const Config& config) {
  const std::string ticks =
      config.workload.rounds == 1
          ? "the job has one tick"
          : fmt::format("ticks come {} apart, and each start counts from its tick", in_words(config.workload.rest));
  return ticks + "; no clock fault moves a tick, so workload.start must cover how far the clients' clocks differ";
}

}  // namespace

PropertySpec once_per_tick() {
  return {.make = make_monitor<OncePerTick>,
          .why_unexercised = why_nobody_competes,
          .needs = {.steering = true},
          .refusal = refuse_open_starts,
          .bound = describe_ticks};
}

}  // namespace locklab::properties
