#include "real/borrowed.hpp"

#include <fmt/format.h>

#include <thread>

#include <set>
#include "checker/replay/replay.hpp"
#include "checker/verify/retime.hpp"
#include "real/comparison.hpp"
#include "real/connection_pool.hpp"
#include "real/redis/key_prefix_guard.hpp"
#include "real/system/child.hpp"

namespace locklab {
namespace {

using RealClock = std::chrono::steady_clock;

constexpr Duration kUsualLength = 3s;
constexpr Duration kLongestLength = 10s;
constexpr Duration kLongestAtTrueSpeed = 10min;
/// A busy machine can be 10 ms late, and a network adds its own.
constexpr Duration kComfortableSlack = 60ms;
/// A real key lasts 1 ms longer than its TTL, and a shortened TTL is rounded.
constexpr Duration kRounding = 2ms;

/// How many times faster than the scenario the real run goes.
int64_t speed_for(const Retimed& run) {
  const Duration length = run.events.back().at.time_since_epoch();
  const auto fitting = [&](Duration limit) { return std::max<int64_t>((length + limit - 1ms) / limit, 1); };
  return std::max(std::min(fitting(kUsualLength), run.slack / kComfortableSlack), fitting(kLongestLength));
}

[[noreturn]] void refuse_clocks() {
  throw Inconclusive(
      "in this run the lock reads a clock or the time that a key has left, which a real clock would not "
      "repeat; use --live without --url");
}

/// Fires the events of a finished run again, in a world whose durations have been shortened.
class ScaledReplay final : public SymbolicScheduler {
 public:
  ScaledReplay(const Retimed& run, int64_t speed) : run_(run), speed_(speed) {}

  EventId next() {
    if (fired_ == run_.events.size()) return kNo<EventId>;
    const Retimed::Fired& event = run_.events[fired_++];
    if (pending_.erase(event.move.event) == 0)
      throw Inconclusive("the lock does something else on this server than in the trace");
    now_ = Instant(event.at.time_since_epoch() / speed_);
    branching.start_with(event.move.picks);
    return event.move.event;
  }

  Instant now() const override { return now_; }
  void add(EventId event, Range delay, const ChoiceId& label) override {
    pending_.insert(event);
    if (label.kind == ChoiceKind::Expiry) leases.push_back(delay.low);
  }
  void allow(EventId event, const ChoiceId& /*label*/) override { pending_.insert(event); }
  void cancel(EventId event) override { pending_.erase(event); }
  void hold(EventId /*event*/, bool /*goes_on*/) override {}
  void resume(EventId event, Range /*delay*/, Duration /*backoff*/, const ChoiceId& /*label*/) override {
    pending_.insert(event);
  }
  std::optional<Duration> time_left(EventId /*event*/) override { refuse_clocks(); }
  bool is_due_within(EventId /*event*/, Duration /*limit*/) override { refuse_clocks(); }
  void add_after(EventId /*event*/, EventId /*other*/, Range /*delay*/, const ChoiceId& /*label*/) override {
    refuse_clocks();
  }
  Range shift(std::span<const EventId> /*events*/, Range by, const ChoiceId& /*label*/) override { return by; }
  bool injects(const ChoiceId& /*label*/) override { return branching.take(2) == 1; }
  uint32_t choose(uint32_t options, const ChoiceId& /*label*/) override {
    return branching.take(options) % options;
  }

  std::vector<Duration> leases;

 private:
  const Retimed& run_;
  const int64_t speed_;
  size_t fired_ = 0;
  std::set<EventId> pending_;
  Instant now_;
};

/// A world that goes through a finished run again.
struct DryRun {
  DryRun(Setup with, const Retimed& run, int64_t speed)
      : setup(std::move(with)), scheduler(run, speed), world(setup, symbols, scheduler) {}
  void play_through() {
    play(world, scheduler, [](EventId) {});
  }

  const Setup setup;
  Symbols symbols;
  ScaledReplay scheduler;
  World world;
};

/// Sends each command at its time.
class RealTimeDriver : public Observer {
 public:
  RealTimeDriver(World& world, const RedisUrl& url, Duration slack, const Control& control, Live& live)
      : world_(world),
        connection_(url.connect()),
        guard_of_keys_(world.setup.key_prefix),
        slack_(slack),
        control_(control),
        comparison_(world, live),
        pool_(world, comparison_, [&url](StoreId) { return std::make_unique<RedisConnection>(url.connect()); }) {}

  void observe(const TraceEvent& fact) override {
    comparison_.narrate(fact);
    pool_.observe(fact);
  }

  ValueId reply_to(const TraceEvent& executed) override {
    const RealClock::time_point planned = began_ + world_.scheduler.now().time_since_epoch();
    while (RealClock::now() < planned) {
      if (control_.is_interrupted()) throw Inconclusive("the live run was interrupted");
      std::this_thread::sleep_until(std::min(planned, RealClock::now() + 50ms));
    }
    const Command& words = world_.symbols.commands[executed.command].words;
    const std::optional<Command> command = guard_of_keys_.confined(words);
    if (!command) {
      comparison_.remark(executed.store,
                         redis().describe(words) + " touches no key, and the model answers it (not sent)");
      return executed.value;
    }
    try {
      const Value real = pool_.run(executed, *command);
      for (const KeyId key : comparison_.keys_of(executed)) check_key(executed.store, key);
      check_time(planned);
      return world_.symbols.values.id_of(real);
    } catch (const Disagreement& disagreement) {
      refuse_if_error(words[0], disagreement.mismatch.real);
      check_time(planned);
      throw;
    }
  }

 private:
  /// The rest of an error may repeat a name or a password.
  static void refuse_if_error(const std::string& command, const std::string& shown) {
    const std::string mark = as_shown(Value::error(""));
    if (!shown.starts_with(mark)) return;
    const std::string code = error_code(Value::error(shown.substr(mark.size())));
    if (code != "WRONGTYPE") throw BadInput(fmt::format("--url: the server refused {} ({})", command, code));
  }

  void check_key(StoreId store, KeyId key) {
    guard_of_keys_.check(world_.symbols.keys[key]);
    comparison_.check_key(store, key, [&](const std::vector<Command>& commands) {
      std::vector<Value> replies = connection_.run_all(commands);
      for (size_t at = 0; at < replies.size(); ++at) refuse_if_error(commands[at][0], as_shown(replies[at]));
      return replies;
    });
  }

  void check_time(RealClock::time_point planned) const {
    const auto lateness = std::chrono::ceil<Duration>(RealClock::now() - planned);
    if (lateness <= slack_) return;
    throw Inconclusive(
        fmt::format("the run missed its timing: a reply came {} late, and there was room for {}; try again, or use "
                    "--live without --url",
                    in_words(lateness), in_words(slack_)));
  }

  World& world_;
  RedisConnection connection_;
  KeyPrefixGuard guard_of_keys_;
  const Duration slack_;
  const Control& control_;
  Comparison comparison_;
  ConnectionPool pool_;
  const RealClock::time_point began_ = RealClock::now();
};

Setup sped_up(Setup setup, int64_t speed) {
  for (auto& [name, value] : setup.params) {
    if (auto* duration = std::get_if<Duration>(&value); duration != nullptr && *duration > 0ms) {
      *duration = std::max((*duration + Duration(speed / 2)) / speed, 1ms);
    }
  }
  setup.key_prefix = "locklab:" + random_word().substr(0, 12) + ":";
  return setup;
}

/// A lock may have its times in its code, or count them in whole seconds, and then shorter parameters do not work.
bool can_be_sped_up(const Setup& setup, const Retimed& run, int64_t speed) {
  DryRun plain(sped_up(setup, 1), run, 1);
  plain.play_through();
  DryRun fast(sped_up(setup, speed), run, speed);
  try {
    fast.play_through();
  } catch (const std::exception&) {
    return false;
  }
  return fast.world.tally.broken == plain.world.tally.broken &&
         std::ranges::equal(plain.scheduler.leases, fast.scheduler.leases,
                            [&](Duration lease, Duration shorter) { return abs(lease / speed - shorter) <= 1ms; });
}

int64_t settle_speed(const Setup& setup, const Retimed& run) {
  if (can_be_sped_up(setup, run, speed_for(run))) return speed_for(run);
  if (run.events.back().at.time_since_epoch() <= kLongestAtTrueSpeed) return 1;
  throw Inconclusive(
      "the lock's leases do not follow its params, so the run cannot be sped up, and it is too long "
      "otherwise; use --live without --url");
}

/// The command that removes every key that the run touches.
Command removal_of_keys(const Setup& setup, const Retimed& run, int64_t speed) {
  DryRun dry_run(setup, run, speed);
  dry_run.play_through();
  KeyPrefixGuard fence(setup.key_prefix);
  for (const CommandId command : Ids<CommandId>(dry_run.symbols.commands.size()))
    fence.confined(dry_run.symbols.commands[command].words);
  Command removal{"DEL"};
  for (const KeyId key : Ids<KeyId>(dry_run.symbols.keys.size())) {
    if (!is_hidden(dry_run.symbols.keys[key])) fence.check(removal.emplace_back(dry_run.symbols.keys[key]));
  }
  return removal;
}

void refuse_time_readings(const Scenario& scenario, const Schedule& schedule) {
  ReplayHarness harness(scenario);
  tidied(harness, schedule);
  if (harness.world.tally.time_readings != 0) refuse_clocks();
}

}  // namespace

void refuse_server_faults(const Scenario& scenario, const Schedule* schedule) {
  const Setup& setup = scenario.setup;
  const char* const remedy = "; use --live without --url, which starts servers of its own";
  if (setup.protocol.server != &redis())
    throw BadInput(
        fmt::format("--url: this is for Redis, and the lock needs {}{}", setup.protocol.server->name, remedy));
  for (const FaultKind kind :
       {FaultKind::Failover, FaultKind::Restart, FaultKind::Evict, FaultKind::ClockJump, FaultKind::ClockDrift}) {
    const auto is_of_kind = [&](const auto& entry) { return entry.first.fault == kind; };
    const bool is_used =
        schedule == nullptr || kind == FaultKind::ClockDrift || std::ranges::any_of(*schedule, is_of_kind);
    if (setup.faults[kind].is_on() && setup.faults[kind].may_hit(NodeId{}) && is_used) {
      throw BadInput(fmt::format("--url: {} is a server fault, and locklab does no such thing to your server{}",
                                 name_of(kind), remedy));
    }
  }
  if (setup.servers.nodes > 1) {
    throw BadInput(fmt::format("--url: one server cannot stand for {} nodes{}", setup.servers.nodes, remedy));
  }
}

Result replay_on_borrowed(const RedisUrl& url, const Scenario& scenario, const Schedule& schedule,
                          std::optional<Property> shown, const Control& control, Live& live) {
  refuse_server_faults(scenario, &schedule);
  live.server = product_in(url.connect().run({"INFO", "server"}));
  refuse_time_readings(scenario, schedule);
  const Retimed run = retime_for_slack(scenario.setup, schedule);
  const int64_t speed = settle_speed(scenario.setup, run);
  const Duration slack = run.slack / speed - kRounding;
  if (slack < 1ms) {
    throw Inconclusive(
        fmt::format("however this schedule is timed, a command comes within {} of an expiry, which no real clock "
                    "can hit; use --live without --url",
                    in_words(run.slack)));
  }

  const Setup setup = sped_up(scenario.setup, speed);
  const Janitor janitor([&, removal = removal_of_keys(setup, run, speed)] { url.connect().run(removal); });
  DryRun real(setup, run, speed);
  RealTimeDriver pacer(real.world, url, slack, control, live);
  real.world.observer = &pacer;
  real.play_through();

  Result result = replay(scenario, run.schedule, shown);
  for (const auto& [property, verdict] : result.properties) {
    invariant((verdict == Verdict::Violated) == real.world.tally.broken.has(property),
              "the same replies give the same verdict");
  }
  result.notes.push_back(fmt::format(
      "it ran on the server's own clock at {} times the scenario's speed, with {} to spare at each expiry", speed,
      in_words(slack)));
  result.notes.push_back("its keys began with " + setup.key_prefix);
  return result;
}

}  // namespace locklab
