#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace locklab {

using namespace std::literals;

using Duration = std::chrono::milliseconds;

struct RunClock {};
/// A moment of a run, which begins at Instant{}.
using Instant = std::chrono::time_point<RunClock, Duration>;

constexpr Duration kLongestDuration = 7 * 24h;

/// Both ends are included.
struct Range {
  Duration low{};
  Duration high{};

  constexpr Range() = default;
  constexpr explicit Range(Duration exactly) : low(exactly), high(exactly) {}
  constexpr Range(Duration from, Duration to) : low(from), high(to) {}
  constexpr bool is_fixed() const { return low == high; }
  bool operator==(const Range&) const = default;
};

/// The end of a wait that has no limit.
constexpr Duration kForever = Duration::max();
constexpr Range kAnyTime(0ms, kForever);

/// "250ms", "1.5s", "1m30s", "30 S", "2 minutes". Throws BadInput with the cause.
Duration parse_duration(std::string_view text);
/// "1s..20s", or one duration.
Range parse_range(std::string_view text);

/// As a scenario spells it: "1.5s".
std::string spell(Duration duration);
std::string spell(Range range);
/// As a sentence has it: "1.5 s".
std::string in_words(Duration duration);
std::string in_words(Range range);
/// As a column of times has it: "30.001".
std::string in_seconds(Instant instant);

}  // namespace locklab
