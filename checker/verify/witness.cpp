#include "checker/verify/witness.hpp"

#include "checker/verify/constraints.hpp"

namespace locklab {
namespace {

using Times = Table<Moment, Instant>;

/// The scheduler that follows a path, and notes what its times must satisfy.
class PathScheduler final : public SymbolicScheduler {
 public:
  explicit PathScheduler(Duration slack) : slack_(slack) {}

  void add(EventId event, Range delay, const ChoiceId& label) override {
    allow(event, label);
    Wait& wait = waits_.back();
    wait.is_optional = false;
    constraints_.at_least(wait.due, now_, delay.low);
    if (delay.high != kForever) constraints_.at_most(wait.due, now_, delay.high);
  }

  void hold(EventId event, bool goes_on) override {
    if (!goes_on) held_since_[event] = now_;
  }

  void resume(EventId event, Range delay, Duration backoff, const ChoiceId& label) override {
    add(event, {delay.low, delay.high + backoff}, label);
    if (backoff != 0ms) backoffs_.push_back({held_since_.at(event), now_, waits_.back().due, delay.high, backoff});
  }

  void allow(EventId event, const ChoiceId& label) override {
    const Moment due = constraints_.add_moment(now_);
    pending_[event] = {waits_.size(), due};
    waits_.push_back({label, now_, due});
  }

  void add_after(EventId event, EventId other, Range delay, const ChoiceId& label) override {
    allow(event, label);
    constraints_.between(waits_.back().due, pending_.at(other).due, delay);
  }

  std::optional<Duration> time_left(EventId event) override {
    return is_due_within(event, 0ms) ? std::optional(0ms) : std::nullopt;
  }

  bool is_due_within(EventId event, Duration limit) override {
    const bool is_within = branching.take(2) == 1;
    if (is_within) {
      constraints_.at_most(pending_.at(event).due, now_, limit);
    } else {
      constraints_.at_least(pending_.at(event).due, now_, limit + 1ms);
    }
    return is_within;
  }

  void cancel(EventId event) override { take(event); }

  Range shift(std::span<const EventId> events, Range by, const ChoiceId& label) override {
    Jump& jump = jumps_.emplace_back(Jump{label, by, {}});
    for (const EventId event : events) {
      Moment& due = pending_.at(event).due;
      constraints_.at_least(due, now_, 0ms);
      const bool is_overdue = takes_overdue(by);
      const Moment moved = is_overdue ? now_ : constraints_.add_moment(now_);
      jump.moves.push_back({std::exchange(due, moved), moved, is_overdue});
    }
    constrain(constraints_, jump, by);
    return by;
  }

  bool injects(const ChoiceId& label) override {
    const bool does_strike = branching.take(2) == 1;
    if (does_strike) schedule_.try_emplace(label);
    return does_strike;
  }

  uint32_t choose(uint32_t options, const ChoiceId& label) override {
    const uint32_t chosen = branching.take(options);
    schedule_[label].value = chosen;
    return chosen;
  }

  void fire(const Move& move) {
    const Pending pending = take(move.event);
    now_ = pending.due;
    const ChoiceKind kind = waits_[pending.wait].label.kind;
    if (kind == ChoiceKind::Request && last_expiry_) constraints_.at_least(now_, *last_expiry_, slack_);
    if (kind == ChoiceKind::Request) last_request_ = now_;
    if (kind == ChoiceKind::Expiry) last_expiry_ = now_;
    waits_[pending.wait].place = ++fired_;
    branching.start_with(move.picks);
  }

  std::optional<Schedule> solve() {
    while (!pending_.empty()) cancel(pending_.begin()->first);
    std::optional<Times> times = constraints_.solve();
    for (const Jump& jump : jumps_) {
      if (times) times = settle(jump, *times);
    }
    for (const Backoff& backoff : backoffs_) {
      if (times) times = settle(backoff, *times);
    }
    if (!times) return std::nullopt;
    // A replay keeps the recovery time, which must not end it before the path does.
    schedule_[{.kind = ChoiceKind::Linger, .number = 1}] = {((*times)[now_].time_since_epoch() + 1ms).count()};
    for (const Wait& wait : waits_) {
      if (wait.is_optional && wait.place == 0) continue;
      schedule_[wait.label] = {((*times)[wait.due] - (*times)[wait.added]).count(),
                               wait.place != 0 ? wait.place : fired_ + 1};
    }
    return schedule_;
  }

 private:
  struct Wait {
    ChoiceId label;
    Moment added;
    Moment due;
    bool is_optional = true;
    /// In the order of firing, from 1.
    uint32_t place = 0;
  };
  struct Pending {
    size_t wait;
    Moment due;
  };
  struct Jump {
    struct Moved {
      Moment from;
      Moment to;
      bool is_overdue;
    };
    ChoiceId label;
    Range by;
    std::vector<Moved> moves;
  };

  struct Backoff {
    Moment held;
    Moment resumed;
    Moment due;
    Duration latency;
    Duration most;
  };

  /// An event that has been pending until now is due no sooner.
  Pending take(EventId event) {
    const Pending pending = pending_.extract(event).mapped();
    constraints_.at_least(pending.due, now_, 0ms);
    if (waits_[pending.wait].label.kind == ChoiceKind::Expiry) {
      constraints_.at_least(pending.due, last_request_, slack_);
    }
    return pending;
  }

  static void constrain(TimeConstraints& constraints, const Jump& jump, Range by) {
    for (const Jump::Moved& moved : jump.moves) {
      constraints.at_least(moved.to, moved.from, by.low);
      if (!moved.is_overdue) constraints.at_most(moved.to, moved.from, by.high);
    }
  }

  /// One jump moves all its deadlines alike. The amounts tried are those that each would take alone.
  std::optional<Times> settle(const Jump& jump, const Times& times) {
    std::vector<Duration> amounts;
    for (const Jump::Moved& moved : jump.moves) {
      amounts.push_back(std::clamp(times[moved.to] - times[moved.from], jump.by.low, jump.by.high));
    }
    amounts.insert(amounts.end(), {jump.by.low, jump.by.high});
    for (const Duration amount : amounts) {
      TimeConstraints fixed = constraints_;
      constrain(fixed, jump, Range(amount));
      std::optional<Times> solved = fixed.solve();
      if (!solved) continue;
      constraints_ = std::move(fixed);
      schedule_[jump.label].value = amount.count();
      return solved;
    }
    return std::nullopt;
  }

  /// That a delay is no longer than the wait before it is no difference constraint. So a length is sought that
  /// lies between the two: the least that the delay needs, or else the most that the wait allows.
  std::optional<Times> settle(const Backoff& backoff, const Times& times) {
    const auto with_wait_of = [&](Duration length) {
      TimeConstraints tried = constraints_;
      tried.at_least(backoff.resumed, backoff.held, length);
      return tried;
    };
    const auto take = [&](Duration length) {
      TimeConstraints tried = with_wait_of(length);
      tried.at_most(backoff.due, backoff.resumed, backoff.latency + length);
      std::optional<Times> solved = tried.solve();
      if (solved) constraints_ = std::move(tried);
      return solved;
    };
    if (auto solved = take(std::max(times[backoff.due] - times[backoff.resumed] - backoff.latency, 0ms)))
      return solved;
    Duration allowed{};
    for (Duration too_long = backoff.most + 1ms; too_long - allowed > 1ms;) {
      const Duration middle = (allowed + too_long) / 2;
      (with_wait_of(middle).solve() ? allowed : too_long) = middle;
    }
    return take(allowed);
  }

  const Duration slack_;
  Moment last_request_ = TimeConstraints::kBeginning;
  std::optional<Moment> last_expiry_;
  TimeConstraints constraints_;
  Moment now_ = TimeConstraints::kBeginning;
  std::vector<Wait> waits_;
  std::map<EventId, Pending> pending_;
  std::vector<Jump> jumps_;
  std::map<EventId, Moment> held_since_;
  std::vector<Backoff> backoffs_;
  Schedule schedule_;
  uint32_t fired_ = 0;
};

}  // namespace

std::optional<Schedule> find_times(const Setup& setup, const Reductions& reductions, const Shortcuts& shortcuts,
                                   const std::vector<Move>& moves, Duration slack) {
  WorldSymbols symbols;
  PathScheduler scheduler(slack);
  World world(setup, symbols, scheduler, shortcuts);
  Pruner pruner(reductions);
  world.begin();
  for (const Move& move : moves) {
    scheduler.fire(move);
    world.fire(move.event);
    if (world.stats.broken.empty()) pruner.prune(world);
  }
  return scheduler.solve();
}

}  // namespace locklab
