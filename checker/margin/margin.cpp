#include "checker/margin/margin.hpp"

#include <fmt/format.h>

#include <numeric>

#include "checker/replay/replay.hpp"
#include "checker/search/campaign.hpp"
#include "scenarios/bounds.hpp"

namespace locklab {
namespace {

/// Where safety might change more than once, the range is first tried in this many steps.
constexpr int64_t kGridSteps = 16;
/// Once the proofs have taken this many states, it pays to guess the margin with short searches.
constexpr uint64_t kDearProofs = 10'000;
constexpr Budget kGuess{.runs = 2'000, .events = 100'000};

struct Sample {
  std::optional<Counterexample> counterexample;
  /// Nobody gets the lock, so the value is neither safe nor unsafe.
  bool is_vacuous = false;
  /// Why a property had no chance to fail all the same. That is as good as safe only if another value breaks it.
  std::string unexercised;
  Coverage seen;
  bool is_safe() const { return !counterexample && !is_vacuous; }
};

class MarginSearch {
 public:
  MarginSearch(const SweepParameter& parameter, const VerifyOptions& options)
      : parameter_(parameter), options_(options), limits_(options.control, options.memory_bytes) {}

  Result run(Range range) {
    Result result = blank_result(parameter_.at(range.high), Verdict::Safe);
    result.margin = Margin{.vary = parameter_.key(), .range = range};
    try {
      bisect(range);
      conclude(result);
    } catch (const Inconclusive& cause) {
      withhold_passes(result, cause.what());
      for (const Change& change : changes()) {
        result.notes.push_back(
            fmt::format("so far: safe at {}, unsafe at {}", in_words(change.safe), in_words(change.unsafe)));
      }
    }
    result.stats = stats_;
    result.stats.seconds = limits_.seconds();
    return result;
  }

 private:
  struct Change {
    Duration safe;
    Duration unsafe;
  };

  void sample(Duration value) {
    if (samples_.contains(value)) return;
    limits_.topic = fmt::format("{}={}: ", parameter_.key(), spell(value));
    const Scenario scenario = parameter_.at(value);
    Sample found;
    std::string open_reason;
    for (auto& [property, proof] : prove_all(scenario, options_.method, limits_, stats_, true)) {
      if (proof.counterexample) found.counterexample = std::move(proof.counterexample);
      found.seen.add(proof.seen);
      found.is_vacuous |= proof.reason == kNobodyGotTheLock;
      if (proof.is_vacuous) found.unexercised = proof.reason;
      if (proof.verdict == Verdict::Inconclusive && !proof.is_vacuous) open_reason = proof.reason;
    }
    if (!open_reason.empty() && !found.counterexample)
      throw Inconclusive(fmt::format("at {}, {}", in_words(value), open_reason));
    found.is_vacuous &= !found.counterexample;
    samples_[value] = std::move(found);
  }

  /// Neighbouring samples of which one is safe and the other is not.
  std::vector<Change> changes() const {
    std::vector<Change> found;
    for (auto high = samples_.begin(), low = high; high != samples_.end(); low = high++) {
      if (low->second.is_safe() && high->second.counterexample) found.push_back({low->first, high->first});
      if (low->second.counterexample && high->second.is_safe()) found.push_back({high->first, low->first});
    }
    return found;
  }

  /// A value between two neighbours that differ in kind, if there is one.
  std::optional<Duration> next_to_try() const {
    for (auto high = samples_.begin(), low = high; high != samples_.end(); low = high++) {
      const bool differ =
          low->second.is_safe() != high->second.is_safe() || low->second.is_vacuous != high->second.is_vacuous;
      if (differ && high->first - low->first > 1ms) {
        return Duration(std::midpoint(low->first.count(), high->first.count()));
      }
    }
    return std::nullopt;
  }

  /// If the guess is right, one proof at its neighbour settles the margin.
  void try_guess(const Change& known) {
    Change change = known;
    while (abs(change.unsafe - change.safe) > 1ms) {
      const Duration middle(std::midpoint(change.safe.count(), change.unsafe.count()));
      const bool is_broken =
          run_campaign(parameter_.at(middle).setup, kGuess, limits_.remaining()).first.has_value();
      (is_broken ? change.unsafe : change.safe) = middle;
    }
    sample(change.unsafe);
    // If not, the margin is still likely to be near, and values on its unsafe side are cheap to settle.
    for (Duration step = change.safe - change.unsafe; abs(step) < abs(known.safe - change.unsafe); step *= 8) {
      sample(change.unsafe + step);
      if (!samples_.at(change.unsafe + step).counterexample) return;
    }
  }

  void bisect(Range range) {
    sample(range.high);
    sample(range.low);
    // From where the parameter only adds schedules, safety can change just once.
    const Duration unknown_until =
        std::clamp(parameter_.only_adds_from().value_or(range.high), range.low, range.high);
    for (int64_t step = 1; step <= kGridSteps; ++step) {
      sample(range.low + (unknown_until - range.low) * step / kGridSteps);
    }
    grid_step_ = (unknown_until - range.low + Duration(kGridSteps - 1)) / kGridSteps;
    for (bool has_guessed = false; const std::optional<Duration> value = next_to_try();) {
      const bool guesses = stats_.states > kDearProofs && !changes().empty() && !std::exchange(has_guessed, true);
      guesses ? try_guess(changes().front()) : sample(*value);
    }
  }

  static std::string in_words_of(const Change& change) {
    const bool is_upper_limit = change.safe < change.unsafe;
    return fmt::format("safe {} {}, and unsafe {} {}", is_upper_limit ? "up to" : "from", in_words(change.safe),
                       is_upper_limit ? "from" : "up to", in_words(change.unsafe));
  }

  void refuse_if_unread(const Margin& margin) const {
    Scenario scenario = parameter_.at(margin.range.high);
    Coverage seen;
    for (const auto& [value, sample] : samples_) seen.add(sample.seen);
    if (!margin.safe && !why_unread(parameter_.key(), scenario.setup, seen).empty()) {
      // The runs so far may have ended at a violation before they came to read it.
      Setup unbreakable = scenario.setup;
      unbreakable.check = {};
      seen.add(run_campaign(unbreakable, kGuess, limits_.remaining()).stats.seen);
    }
    const std::string cause = why_unread(parameter_.key(), scenario.setup, seen);
    if (!cause.empty())
      throw BadInput(fmt::format("--vary {}: this makes no difference, since {}", parameter_.key(), cause));
  }

  /// With no change in the range: its safe end, or its least unsafe one.
  void conclude_without_change(Margin& margin, std::string& finding) const {
    for (const auto& [value, sample] : samples_) {
      if (sample.is_safe()) margin.safe = value;
      if (sample.counterexample && !margin.unsafe) margin.unsafe = value;
    }
    if (!margin.safe && !margin.unsafe) throw Inconclusive(kNobodyGotTheLock);
    if (!margin.safe || !margin.unsafe) refuse_if_unread(margin);
    if (!margin.unsafe && !samples_.at(*margin.safe).unexercised.empty()) {
      throw Inconclusive(samples_.at(*std::exchange(margin.safe, std::nullopt)).unexercised);
    }
    finding = margin.safe && margin.unsafe
                  ? in_words_of({*margin.safe, *margin.unsafe})
                  : fmt::format("{} all the way from {}", margin.safe ? "safe" : "unsafe", in_words(margin.range));
  }

  void conclude(Result& result) {
    Margin& margin = *result.margin;
    const std::vector<Change> found = changes();
    std::string finding;
    if (found.empty()) {
      conclude_without_change(margin, finding);
    } else {
      margin.safe = found.front().safe;
      margin.unsafe = found.front().unsafe;
      finding = in_words_of(found.front());
    }
    if (margin.unsafe) show(result, *samples_.at(*margin.unsafe).counterexample, options_, limits_);
    result.summary = fmt::format("{} is {}", parameter_.key(), finding);
    for (size_t position = 1; position < found.size(); ++position) {
      result.warnings.push_back("safety changes again: it is " + in_words_of(found[position]));
    }
    add_caveats(result);
    if (!margin.safe) return;
    const Scenario safe_side = parameter_.at(*margin.safe);
    result.bounds = bounds_in_words(safe_side.setup);
    Result at_safe_side = blank_result(safe_side, Verdict::Safe);
    const Sample& safe = samples_.at(*margin.safe);
    if (!safe.unexercised.empty()) at_safe_side.warnings.push_back(safe.unexercised);
    qualify_passes(at_safe_side, safe_side, safe.seen, options_, limits_);
    if (!at_safe_side.reason.empty()) at_safe_side.warnings.push_back(at_safe_side.reason);
    for (const std::string& warning : at_safe_side.warnings) {
      result.warnings.push_back("at " + in_words(*margin.safe) + ", " + warning);
    }
  }

  void add_caveats(Result& result) const {
    if (grid_step_ > 1ms) {
      result.notes.push_back(
          fmt::format("safety could change more than once along this key. It was settled at {} values, at most {} "
                      "apart; a narrower stretch would go unseen",
                      samples_.size(), in_words(grid_step_)));
    }
    std::optional<Range> vacuous;
    for (const auto& [value, sample] : samples_) {
      if (sample.is_vacuous) vacuous = Range(vacuous ? vacuous->low : value, value);
    }
    if (vacuous) result.warnings.push_back(fmt::format("nobody gets the lock at {}", in_words(*vacuous)));
  }

  const SweepParameter& parameter_;
  const VerifyOptions& options_;
  Limits limits_;
  Stats stats_;
  std::map<Duration, Sample> samples_;
  Duration grid_step_{};
};

}  // namespace

Result find_margin(const SweepParameter& parameter, std::optional<Range> range, const VerifyOptions& options) {
  const Range tried = range.value_or(parameter.usual_range());
  return MarginSearch(parameter, options)
      .run({std::min(std::max(tried.low, parameter.least()), tried.high), tried.high});
}

}  // namespace locklab
