#include "reports/figure/layout.hpp"

#include <cmath>
#include <map>

namespace locklab::figure {
namespace {

constexpr size_t kLongestLabel = 26;
constexpr double kBetweenLabels = 9;
constexpr double kEdge = 26;
constexpr double kMostStretch = 12;
/// After a wait this long, the time is always shown.
constexpr Duration kLongWait = 200ms;

/// A stave that is being filled. Each lane has one line for labels; so have the violations, and the times.
class RowLayout {
 public:
  RowLayout(const Trace& trace, double width, double stretch) : trace_(trace), width_(width), stretch_(stretch) {}

  /// False if the step does not fit.
  bool add(StepId id) {
    const Step& step = trace_.steps[id];
    const Duration wait = stave_.empty() ? 0ms : step.at - trace_.steps[stave_.back().step].at;
    const double label = width_of(label_of(step));
    const double time = width_of(in_seconds(step.at));
    const bool needs_time = stave_.empty() || wait >= kLongWait;
    double& line = line_ends_[step.kind == StepKind::Violation ? kNo<LaneId> : step.lane];

    double x = stave_.empty() ? kEdge : stave_.back().x + room_after(wait, id);
    if (label > 0) x = std::max(x, line + label / 2);
    if (needs_time) x = std::max(x, time_end_ + time / 2);
    if (!stave_.empty() && x + std::max({label / 2, time / 2, kEdge}) > width_) return false;

    if (label > 0) line = x + label / 2 + kBetweenLabels;
    const bool shows_time = needs_time || (wait > 0ms && x - time / 2 >= time_end_);
    if (shows_time) time_end_ = x + time / 2 + kBetweenLabels;
    stave_.push_back({id, x, x - label / 2, shows_time});
    return true;
  }

  const Stave& stave() const { return stave_; }

 private:
  double room_after(Duration wait, StepId id) const {
    const double for_number = width_of(std::to_string(index(id) + 1)) + 6;
    const double decades = std::log10(1 + static_cast<double>(wait.count()));
    return std::max(for_number, 18.0) + stretch_ * (wait == 0ms ? 1 : 3 + 3 * decades * decades);
  }

  const Trace& trace_;
  const double width_;
  const double stretch_;
  Stave stave_;
  std::map<LaneId, double> line_ends_;
  double time_end_ = 0;
};

Stave fill(const Trace& trace, size_t first, size_t end, double width, double stretch) {
  RowLayout rows(trace, width, stretch);
  while (first < end && rows.add(id_at<StepId>(first))) ++first;
  return rows.stave();
}

/// The same steps, spread as far as they go.
Stave justified(const Trace& trace, size_t first, size_t count, double width) {
  double fits = 1;
  for (double too_much = kMostStretch; too_much - fits > 0.02;) {
    const double stretch = (fits + too_much) / 2;
    (fill(trace, first, first + count, width, stretch).size() == count ? fits : too_much) = stretch;
  }
  return fill(trace, first, first + count, width, fits);
}

}  // namespace

double width_of(std::string_view text) { return static_cast<double>(columns_of(text)) * kLetterWidth; }

std::string label_of(const Step& step) { return shortened(printable(step.label), kLongestLabel); }

std::vector<Stave> lay_out(const Trace& trace, size_t first, double width) {
  const size_t end = trace.steps.size();
  size_t staves_left = 0;
  for (size_t next = first; next < end; ++staves_left) next += fill(trace, next, end, width, 1).size();
  std::vector<Stave> staves;
  for (; first < end; first += staves.back().size()) {
    const size_t most = fill(trace, first, end, width, 1).size();
    // The last two share their steps, so that the end of the story does not stand alone.
    const bool shares =
        --staves_left == 1 && fill(trace, first + (end - first + 1) / 2, end, width, 1).size() == (end - first) / 2;
    staves.push_back(justified(trace, first, shares ? std::min(most, (end - first + 1) / 2) : most, width));
  }
  return staves;
}

}  // namespace locklab::figure
