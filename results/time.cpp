#include "results/time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "results/errors.hpp"
#include "results/text.hpp"

namespace locklab {
namespace {

constexpr size_t kLongestSpelling = 64;

struct Unit {
  Duration length;
  std::vector<std::string_view> names;
};

Duration unit_named(const std::string& name, std::string_view text) {
  static const std::vector<Unit> units{
      {1ms, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
      {1s, {"s", "sec", "secs", "second", "seconds"}},
      {1min, {"m", "min", "mins", "minute", "minutes"}},
      {1h, {"h", "hr", "hrs", "hour", "hours"}},
      {24h, {"d", "day", "days"}},
  };
  for (const Unit& unit : units) {
    if (std::ranges::count(unit.names, name) != 0) return unit.length;
  }
  throw BadInput(fmt::format(R"("{}" has the unknown unit "{}"; use ms, s, m, h or d)", text, name));
}

[[noreturn]] void refuse_bare_number(std::string_view text, const std::string& number, bool is_whole_text) {
  if (!is_whole_text) throw BadInput(fmt::format(R"(in "{}", {} has no unit)", text, number));
  throw BadInput(fmt::format(R"({0} has no unit; write "{0}s" or "{0}ms")", number));
}

std::string with_unit(Duration duration, std::string_view gap) {
  const Duration size = abs(duration);
  if (size >= 1h && size % 1h == 0ms) return fmt::format("{}{}h", duration / 1h, gap);
  if (size >= 2min && size % 1min == 0ms) return fmt::format("{}{}min", duration / 1min, gap);
  if (size < 1s && size != 0ms) return fmt::format("{}{}ms", duration.count(), gap);
  return fmt::format("{}{}s", static_cast<double>(duration.count()) / 1000, gap);
}

}  // namespace

Duration parse_duration(std::string_view text) {
  static const std::regex term(R"(\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*)");
  if (text.size() > kLongestSpelling) throw BadInput("this is too long to be a duration");
  const std::string lowered = lower_case(text);
  double total_ms = 0;
  auto rest = lowered.cbegin();
  do {
    std::smatch match;
    if (!std::regex_search(rest, lowered.cend(), match, term, std::regex_constants::match_continuous)) {
      throw BadInput(fmt::format(R"("{}" is not a duration such as "250ms", "1.5s" or "1m30s")", text));
    }
    const bool has_unit = match.length(2) != 0;
    if (!has_unit && match[0].second == lowered.cend()) {
      refuse_bare_number(text, match[1], rest == lowered.cbegin());
    }
    if (!has_unit) throw BadInput(fmt::format(R"("{}" is not a duration such as "1500ms" or "1.5s")", text));
    total_ms += std::stod(match[1]) * static_cast<double>(unit_named(match[2], text).count());
    rest = match[0].second;
  } while (rest != lowered.cend());
  if (total_ms > static_cast<double>(kLongestDuration.count())) {
    throw BadInput(fmt::format(R"("{}" is longer than the limit of {})", text, in_words(kLongestDuration)));
  }
  if (std::abs(total_ms - std::round(total_ms)) > 1e-6) {
    throw BadInput(fmt::format(R"("{}" is not a whole number of milliseconds)", text));
  }
  return Duration(std::llround(total_ms));
}

Range parse_range(std::string_view text) {
  const size_t dots = text.find("..");
  if (dots == std::string_view::npos) return Range(parse_duration(text));
  // "1s...5s" could end at 5 s or at half a second.
  if (text.find("...") != std::string_view::npos) {
    throw BadInput(fmt::format(R"("{}" has three dots; a range has two, as in "1s..5s")", text));
  }
  const Range range(parse_duration(text.substr(0, dots)), parse_duration(text.substr(dots + 2)));
  if (range.low > range.high) {
    throw BadInput(fmt::format(R"(the range "{}" is reversed; write "{}")", text, spell({range.high, range.low})));
  }
  return range;
}

std::string spell(Duration duration) { return with_unit(duration, ""); }

std::string spell(Range range) {
  return range.is_fixed() ? spell(range.low) : spell(range.low) + ".." + spell(range.high);
}

std::string in_words(Duration duration) { return with_unit(duration, " "); }

std::string in_seconds(Instant instant) {
  return fmt::format("{:.3f}", static_cast<double>(instant.time_since_epoch().count()) / 1000);
}

std::string in_words(Range range) {
  return range.is_fixed() ? in_words(range.low) : in_words(range.low) + " to " + in_words(range.high);
}

}  // namespace locklab
