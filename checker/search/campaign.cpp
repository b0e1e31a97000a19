#include "checker/search/campaign.hpp"

#include <fmt/format.h>
#include <rapidcheck/Gen.h>
#include <rapidcheck/shrinkable/Create.h>

#include <condition_variable>
#include <thread>
#include <variant>

namespace locklab {
namespace {

constexpr uint64_t kMostRunsInABlock = 2048;
constexpr uint64_t kEventsInABlock = 400'000;
constexpr auto kHeartbeat = 50ms;

/// One Gen gives a whole block: a Gen for each run, let alone each choice, would cost as much as the run.
rc::Gen<SearchStats> blocks_of(SearchWorker& worker, uint64_t runs, const std::atomic<bool>& must_stop) {
  return [&worker, runs, &must_stop](const rc::Random& random, int /*size*/) {
    return rc::shrinkable::just(
        worker.run_block(random, runs, [&] { return must_stop.load(std::memory_order_relaxed); }));
  };
}

class Coordinator {
 public:
  Coordinator(const Setup& setup, const Budget& budget, const Pilot& pilot, const OnRun& on_run)
      : setup_(setup),
        on_run_(on_run),
        seed_(budget.seed),
        shard_(budget.shard),
        pilot_(pilot),
        events_per_run_(pilot.events_per_run),
        block_size_(std::clamp<uint64_t>(kEventsInABlock / events_per_run_, 1, kMostRunsInABlock)),
        runs_(std::clamp<uint64_t>(budget.events / events_per_run_, 1, budget.runs)),
        blocks_((std::min((runs_ - 1) / block_size_, UINT64_MAX / 2) + 1 + (shard_.count - shard_.number)) /
                shard_.count),
        is_done_(blocks_ == 0) {}

  Campaign run(const Control& control) {
    Campaign campaign;
    {
      std::vector<std::jthread> workers;
      for (uint64_t job = 0; job < std::min<uint64_t>(control.jobs, blocks_); ++job) {
        workers.emplace_back([this] { work(); });
      }
      campaign.was_cut_short = !wait(control);
      must_stop_ = true;
    }
    if (failure_) std::rethrow_exception(failure_);
    for (auto& [block, outcome] : early_) {
      if (campaign.was_cut_short && std::holds_alternative<SearchStats>(outcome)) {
        total_.append(std::get<SearchStats>(std::move(outcome)));
      }
    }
    campaign.first = first_finding();
    campaign.stats = std::move(total_);
    return campaign;
  }

 private:
  using Outcome = std::variant<SearchStats, std::exception_ptr>;

  /// The number, in the whole job, of one of this shard's blocks.
  uint64_t among_all(uint64_t block) const { return block * shard_.count + shard_.number - 1; }

  void work() {
    SearchWorker worker(setup_, pilot_, on_run_);
    for (uint64_t block = next_block_++; block < blocks_ && !must_stop_; block = next_block_++) {
      try {
        const uint64_t runs = std::min(block_size_, runs_ - among_all(block) * block_size_);
        hand_in(block, blocks_of(worker, runs, must_stop_)(rc::Random({seed_, among_all(block), 0, 0})).value());
      } catch (...) {
        return hand_in(block, std::current_exception());
      }
    }
  }

  void hand_in(uint64_t block, Outcome outcome) {
    const std::scoped_lock guard(mutex_);
    early_.emplace(block, std::move(outcome));
    while (!is_done_ && early_.contains(blocks_added_)) {
      Outcome next = std::move(early_.extract(blocks_added_++).mapped());
      if (std::holds_alternative<SearchStats>(next)) {
        total_.append(std::get<SearchStats>(std::move(next)));
      } else {
        failure_ = std::get<std::exception_ptr>(next);
      }
      is_done_ = failure_ || blocks_added_ == blocks_ ||
                 (!setup_.check.empty() && total_.failing_runs.size() == setup_.check.list().size());
    }
    if (is_done_) done_.notify_one();
  }

  /// False if it had to stop waiting before the campaign was done.
  bool wait(const Control& control) {
    const Stopwatch stopwatch;
    const Duration limit = control.time.value_or(Duration::max());
    std::unique_lock lock(mutex_);
    while (!done_.wait_for(lock, std::min(kHeartbeat, limit - stopwatch.elapsed()), [&] { return is_done_; })) {
      if (control.is_interrupted() || stopwatch.elapsed() >= limit) return false;
      if (!control.on_progress) continue;
      const std::string goal =
          shard_.count == 1 && runs_ < UINT64_MAX / events_per_run_ ? " of " + with_commas(runs_) : "";
      control.on_progress(
          fmt::format("searching: {}{} runs, {:.1f} s", with_commas(total_.runs), goal, stopwatch.seconds()));
    }
    return true;
  }

  std::optional<Finding> first_finding() const {
    const auto first =
        std::ranges::min_element(total_.failing_runs, {}, [](const auto& entry) { return entry.second.run; });
    if (first == total_.failing_runs.end()) return std::nullopt;
    const uint64_t run = first->second.run;
    return Finding{first->first, among_all(run / block_size_) * block_size_ + run % block_size_,
                   SearchWorker(setup_, pilot_).write_out(first->second.genome)};
  }

  const Setup& setup_;
  const OnRun& on_run_;
  const uint64_t seed_;
  const Shard shard_;
  const Pilot pilot_;
  const uint64_t events_per_run_;
  const uint64_t block_size_;
  const uint64_t runs_;
  const uint64_t blocks_;
  std::atomic<uint64_t> next_block_ = 0;
  std::atomic<bool> must_stop_ = false;

  std::mutex mutex_;
  std::condition_variable done_;
  /// Blocks that ended before an earlier one did.
  std::map<uint64_t, Outcome> early_;
  uint64_t blocks_added_ = 0;
  SearchStats total_;
  std::exception_ptr failure_;
  bool is_done_;
};

}  // namespace

Campaign run_campaign(const Setup& setup, const Budget& budget, const Control& control, const OnRun& on_run) {
  const Deadline deadline(control);
  const Pilot pilot = run_pilot(setup, [&] { return deadline.has_passed(); });
  if (deadline.has_passed()) return {.was_cut_short = true};
  return Coordinator(setup, budget, pilot, on_run).run(deadline.rest());
}

}  // namespace locklab
