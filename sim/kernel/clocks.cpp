#include "sim/kernel/clocks.hpp"

namespace locklab {

namespace {

constexpr int64_t kMillion = 1'000'000;

}  // namespace

// Rounded to the whole milliseconds inside the exact range.
Range Clock::stretch(Range nominal, uint32_t ppm) {
  const auto scaled = [](Duration length, int64_t rate, bool rounds_up) {
    const auto [whole, rest] = std::lldiv(length.count() * kMillion, rate);
    return Duration(whole + (rounds_up && rest != 0 ? 1 : 0));
  };
  return {scaled(nominal.low, kMillion + ppm, true), scaled(nominal.high, kMillion - ppm, false)};
}

Duration Clock::monotonic(Scheduler& scheduler) {
  const Duration elapsed = scheduler.now().time_since_epoch();
  if (!drift_) return elapsed;
  if (!rate_ppm_) rate_ppm_ = std::array{0, 1, -1}.at(scheduler.choose(3, drift_->label)) * int64_t{drift_->ppm};
  return elapsed + elapsed * *rate_ppm_ / kMillion;
}

}  // namespace locklab
