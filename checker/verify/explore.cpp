#include "checker/verify/explore.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <deque>
#include <thread>

#include "checker/verify/expander.hpp"

namespace locklab {
namespace {

/// States that a thread takes at a time.
constexpr size_t kBatch = 32;
/// A small proof is over before a thread would pay for itself.
constexpr size_t kFrontierPerThread = 4 * kBatch;
constexpr Duration kBetweenChecks = 5ms;

class Explorer {
 public:
  Explorer(const Setup& setup, const Reductions& reductions, Limits& limits, Stats& stats,
           const OnSuspect& on_suspect)
      : setup_(setup), reductions_(reductions), limits_(limits), stats_(stats), on_suspect_(on_suspect) {}

  Exploration run() {
    Expander& first = expanders_.emplace_back(setup_, reductions_, symbols_, visited_, limits_);
    Successors successors;
    first.begin(successors);
    hand_in(successors);
    work(first);
    helpers_.clear();
    if (failure_) std::rethrow_exception(failure_);
    outcome_.is_complete = !must_stop_;
    for (const Expander& other : expanders_) {
      if (&other != &first) first.take_notes_of(other);
    }
    first.check_assumptions();
    return outcome_;
  }

 private:
  void work(Expander& expander) {
    std::unique_lock lock(mutex_);
    try {
      std::vector<Unexplored> batch;
      while (take_batch(lock, batch)) {
        lock.unlock();
        Successors successors;
        for (const Unexplored& state : batch) expander.expand(state, successors);
        batch.clear();
        lock.lock();
        --working_;
        hand_in(successors);
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!must_stop_) failure_ = std::current_exception();
      must_stop_ = true;
    }
    changed_.notify_all();
  }

  bool take_batch(std::unique_lock<std::mutex>& lock, std::vector<Unexplored>& batch) {
    changed_.wait(lock, [&] { return must_stop_ || !frontier_.empty() || working_ == 0; });
    if (must_stop_ || frontier_.empty()) return false;
    for (; batch.size() < kBatch && !frontier_.empty(); frontier_.pop_front()) {
      batch.push_back(std::move(frontier_.front()));
    }
    ++working_;
    return true;
  }

  void hand_in(Successors& successors) {
    stats_.states += successors.explored;
    stats_.events += successors.events;
    outcome_.seen.add(successors.seen);
    for (const auto& suspect : successors.suspects) {
      ++outcome_.suspects;
      must_stop_ = must_stop_ || !on_suspect_(suspect->moves(), reductions_);
    }
    if (must_stop_) return;
    if (stats_.states > limits_.most_states) throw Inconclusive("the proof has too many states");
    std::ranges::move(successors.states, std::back_inserter(frontier_));
    if (expanders_.size() < limits_.jobs() && frontier_.size() > kFrontierPerThread * expanders_.size()) {
      helpers_.emplace_back([this, &expander = expanders_.emplace_back(setup_, reductions_, symbols_, visited_,
                                                                       limits_)] { work(expander); });
    }
    changed_.notify_all();
    if (stopwatch_.elapsed() < next_check_) return;
    next_check_ = stopwatch_.elapsed() + kBetweenChecks;
    limits_.enforce();
    limits_.show_progress([&] {
      return fmt::format("proving {}: {}", name_of(setup_.check.list().front()), counted(stats_.states, "state"));
    });
  }

  const Setup& setup_;
  const Reductions reductions_;
  Limits& limits_;
  Stats& stats_;
  const OnSuspect& on_suspect_;
  WorldSymbols symbols_;
  Visited visited_;
  const Stopwatch stopwatch_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Unexplored> frontier_;
  size_t working_ = 0;
  Duration next_check_{};
  bool must_stop_ = false;
  std::exception_ptr failure_;
  Exploration outcome_;
  std::deque<Expander> expanders_;
  std::vector<std::jthread> helpers_;
};

}  // namespace

Exploration explore(const Setup& setup, const Reductions& reductions, Limits& limits, Stats& stats,
                    const OnSuspect& on_suspect) {
  for (Reductions sound = reductions.sound_for(setup);;) {
    try {
      return Explorer(setup, sound, limits, stats, on_suspect).run();
    } catch (const Unsound& unsound) {
      invariant(std::exchange(sound.*unsound.reduction, false), "only a reduction that is on has assumptions");
    }
  }
}

}  // namespace locklab
