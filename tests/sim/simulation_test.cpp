#include "sim/simulation/simulation.hpp"
#include "checker/search/fuzz_scheduler.hpp"
#include "support/support.hpp"

namespace locklab::test {
namespace {

/// A lock service with a lease, which uses nothing of the model: no server, no command and no client process.
class LeaseService final : public ClientDriver, public ClientTarget, public ServerTarget {
 public:
  LeaseService(Simulation& run, std::optional<Duration> lease) : run_(run), lease_(lease) {
    run.kernel.inbox.on(PendingInput::Kind::Reply, [this](const PendingInput& reply) {
      run_.workload.on_return(reply.client, reply.value == kYes);
    });
    run.attach(*this, *this, *this);
  }

  void perform(const Operation& operation) override {
    const bool is_free = !holder || (lease_ && run_.kernel.now() >= since_ + *lease_);
    if (operation.kind == Operation::Kind::Release && holder == operation.client) holder.reset();
    if (operation.kind == Operation::Kind::Acquire && is_free)
      std::tie(holder, since_) = std::pair(operation.client, run_.kernel.now());
    run_.kernel.inbox.follow_with({.kind = PendingInput::Kind::Reply,
                                   .client = operation.client,
                                   .value = holder == operation.client ? kYes : kNo<ValueId>});
  }
  bool is_active(ClientId /*client*/) const override { return false; }
  void kill(ProcessId process) override {
    run_.kernel.inbox.withdraw(process, {});
    run_.kernel.inbox.end(process);
  }
  const FailureModel& failure_model() const override { return failure_; }

  std::optional<ClientId> holder;

 private:
  static constexpr ValueId kYes{};

  Simulation& run_;
  const std::optional<Duration> lease_;
  const FailureModel failure_;
  Instant since_;
};

Properties broken_on(std::optional<Duration> lease, const std::string& settings) {
  const Setup setup =
      world("lua-release", "resource.stock=10 workload.rounds=2 workload.attempts=2 " + settings).setup;
  Symbols symbols;
  FuzzScheduler scheduler(setup, {.longest_wait = 30s});
  Simulation run(setup, symbols, scheduler);
  LeaseService service(run, lease);
  Properties broken;
  Genome genome(setup);
  for (uint64_t seed = 0; seed < 2'000; ++seed) {
    genome.randomise(seed);
    scheduler.start_run(genome);
    service.holder.reset();
    for (run.begin(); !run.is_over();) run.fire(scheduler.next());
    broken.add(run.stats.broken);
  }
  return broken;
}

}  // namespace

TEST_CASE("the workload, the faults and the properties need no modelled server") {
  CHECK(broken_on(30s, "faults.pause.max=4s faults.crash.count=1").empty());
  CHECK((broken_on(30s, "faults.pause.max=40s") == Properties{Property::MutualExclusion, Property::NoLostUpdate}));
  CHECK((broken_on(std::nullopt, "faults.pause.max=40s faults.crash.count=1") == Properties{Property::NoDeadlock}));
  CHECK_MENTIONS(refusal([] { broken_on(30s, "faults.restart.count=1"); }), "cannot be made to lose a server");
}

}  // namespace locklab::test
