#include "sim/properties/owner_release/deadlines.hpp"

#include <charconv>
#include <cmath>
#include <regex>

namespace locklab::properties {
namespace {

/// The numbers in the text that are wall-clock times, in seconds, ms, µs or ns.
std::vector<Duration> times_in(const std::string& text, Duration now) {
  constexpr Duration kNear = 365 * 24h;
  constexpr size_t kLongestText = 1'000;
  static const std::regex number(R"(\d+(\.\d+)?(e\+?\d+)?)");
  std::vector<Duration> times;
  const char* const end = text.data() + std::min(text.size(), kLongestText);
  for (std::cregex_iterator found(text.data(), end, number); found != std::cregex_iterator(); ++found) {
    double value = 0;
    std::from_chars((*found)[0].first, (*found)[0].second, value);
    for (const double ms : {value * 1e3, value, value / 1e3, value / 1e6}) {
      if (std::abs(ms - static_cast<double>(now.count())) < static_cast<double>(kNear.count()))
        times.emplace_back(std::llround(ms));
    }
  }
  return times;
}

}  // namespace

void WrittenDeadlines::clear() {
  if (readings_.empty()) return;
  readings_.clear();
  deadlines_.clear();
}

void WrittenDeadlines::forget(ClientId client) {
  std::erase_if(deadlines_, [&](const auto& entry) { return std::get<ClientId>(entry.first) == client; });
}

// A time that its writer took to be in the future is a deadline. Any other is a start, from which a lease counts.
void WrittenDeadlines::note_write(const TraceEvent& changing, const std::vector<Part>& before,
                                  const std::vector<Part>& after) {
  const auto reading = readings_.find(changing.client);
  if (reading == readings_.end()) return;
  const auto [shown, at] = reading->second;
  for (const Part& part : after) {
    if (std::ranges::count(before, part) != 0) continue;
    const std::vector<Duration> times = times_in(part.name + " " + part.content, shown);
    if (times.empty()) continue;
    const Duration ahead = std::ranges::max(times) - shown;
    if (ahead <= 0ms && !config.lease()) continue;
    deadlines_[{changing.client, changing.node, changing.key, part.name}] =
        at + ahead + (ahead > 0ms ? 0ms : *config.lease());
  }
}

std::optional<Instant> WrittenDeadlines::in_part(ClientId client, NodeId node, KeyId key,
                                                 const std::string& part) const {
  const auto found = deadlines_.find({client, node, key, part});
  return found == deadlines_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Instant> WrittenDeadlines::last_of(ClientId client, NodeId node) const {
  std::optional<Instant> last;
  for (const auto& [place, deadline] : deadlines_) {
    if (std::get<ClientId>(place) == client && std::get<NodeId>(place) == node)
      last = std::max(last.value_or(deadline), deadline);
  }
  return last;
}

}  // namespace locklab::properties
