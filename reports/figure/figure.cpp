#include "reports/figure/figure.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "reports/figure/layout.hpp"
#include "reports/reading.hpp"

namespace locklab::figure {
namespace {

constexpr size_t kMostLanes = 40;
constexpr size_t kLongestLaneName = 14;
constexpr size_t kColours = 6;
constexpr double kTop = 26;
constexpr double kLaneHeight = 50;
/// Between the clients and the servers, where the arrows are.
constexpr double kDivide = 26;
/// How far the lanes go on after the last step.
constexpr double kOverhang = 70;
constexpr double kHalfBar = 10;
constexpr double kAxisHeight = 58;

struct Point {
  double x;
  double y;
};

/// How a stretch of a lane looks.
struct Look {
  std::string style;
  std::string text;
  bool operator==(const Look&) const = default;
};

using Node = pugi::xml_node;

std::string pixels(double length) { return fmt::format("{:.1f}", length); }

void add_text(Node parent, Point at, const std::string& style, const std::string& text) {
  add_element(parent, "text", {{"class", style}, {"x", pixels(at.x)}, {"y", pixels(at.y)}}, text);
}

void add_box(Node parent, const std::string& style, Point corner, Point opposite) {
  add_element(parent, "rect",
              {{"class", style},
               {"x", pixels(corner.x)},
               {"y", pixels(corner.y)},
               {"width", pixels(opposite.x - corner.x)},
               {"height", pixels(opposite.y - corner.y)}});
}

void add_path(Node parent, const std::string& style, const std::string& path) {
  add_element(parent, "path", {{"class", style}, {"d", path}});
}

void add_line(Node parent, const std::string& style, Point from, Point to) {
  add_path(parent, style, fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y));
}

void add_arrow(Node parent, const std::string& style, Point from, Point to) {
  const double angle = std::atan2(to.y - from.y, to.x - from.x);
  const auto barb = [&](double turn) {
    return fmt::format("{:.1f} {:.1f}", to.x - 7 * std::cos(angle + turn), to.y - 7 * std::sin(angle + turn));
  };
  add_line(parent, style, from, to);
  add_path(parent, "head", fmt::format("M{:.1f} {:.1f}L{}L{}Z", to.x, to.y, barb(0.4), barb(-0.4)));
}

void add_cross(Node parent, Point at) {
  add_path(parent, "loss", fmt::format("M{:.1f} {:.1f}l10 10m0 -10l-10 10", at.x - 5, at.y - 5));
}

class SvgRenderer {
 public:
  SvgRenderer(const Trace& trace, double width)
      : trace_(trace), width_(width), states_(trace.first_states()), is_past_(causal_past(trace)) {
    double y = kTop + 30;
    bool is_among_servers = false;
    for (const LaneId lane : busy_lanes(trace, first_shown(trace), kMostLanes)) {
      if (trace.lanes[lane].is_server && !std::exchange(is_among_servers, true)) y += kDivide - 16;
      heights_[lane] = y;
      y += kLaneHeight;
      left_ = std::max(left_, width_of(name(lane)) + 14);
    }
    bottom_ = y - (is_among_servers ? 18 : 32);
    for (size_t position = 0; position < first_shown(trace); ++position) apply(trace.steps.at(position));
  }

  std::vector<Picture> draw_all() {
    std::vector<Picture> pictures;
    for (Stave& stave : lay_out(trace_, first_shown(trace_), width_ - left_)) {
      xs_.clear();
      for (Column& column : stave) {
        xs_[column.step] = column.x += left_;
        column.label_x += left_;
      }
      right_ = std::min(width_, stave.back().x + kOverhang);
      const auto svg = std::make_shared<pugi::xml_document>();
      add_lanes(*svg);
      span_texts_ = svg->append_child("g");
      add_spans(*svg, stave);
      add_axis(*svg, stave);
      for (const Column& column : stave) add_messages(*svg, column);
      for (const Column& column : stave) add_step(*svg, column);
      svg->append_move(span_texts_);
      pictures.push_back({svg, bottom_ + kAxisHeight, stave.front().step, stave.back().step});
    }
    return pictures;
  }

 private:
  std::string name(LaneId lane) const {
    return shortened(printable(trace_.lanes[lane].name), width_ < 500 ? 8 : kLongestLaneName);
  }
  static std::string colour(LaneId client) { return fmt::format("c{}", index(client) % kColours); }
  void apply(const Step& step) {
    for (const LaneState& change : step.changes) states_[change.lane] = change;
  }

  void add_lanes(Node svg) const {
    for (const auto& [lane, y] : heights_) {
      add_line(svg, "lane", {left_, y}, {right_, y});
      add_text(svg, {0, y + 4}, "name", name(lane));
    }
  }

  /// A lane's own bar, and what lies over it.
  std::array<Look, 3> looks_of(const LaneState& state) const {
    std::array<Look, 3> looks;
    if (state.condition == Condition::Active) looks[0] = {"active " + colour(state.lane), ""};
    if (state.holds()) {
      looks[0] = {"hold " + colour(state.lane), state.is_paused() ? "holds it, paused" : "holds the lock"};
    }
    if (!state.owners.empty()) {
      looks[0] = {"key " + colour(state.owners.front()), state.owners.size() > 1
                                                             ? counted(state.owners.size(), "key")
                                                             : name(state.owners.front()) + "'s key"};
    }
    if (state.is_paused()) looks[1] = {"paused", state.holds() ? "" : "paused"};
    if (state.condition == Condition::Down) looks[1] = {"down", state.owners.empty() ? "down" : ""};
    if (state.is_cut) looks[2] = {"cut", ""};
    return looks;
  }

  void add_span(Node layer, const Look& look, double from, double to, double y) {
    if (look.style.empty()) return;
    const double half = look.style.starts_with("active") ? 1.5 : look.style == "cut" ? kHalfBar + 2 : kHalfBar;
    const std::string text = width_of(look.text) + 8 <= to - from ? look.text
                             : look.style.starts_with("hold") ? (look.text.ends_with("paused") ? "paused" : "holds")
                                                              : look.text.substr(0, look.text.rfind("'s key"));
    if (!text.empty() && width_of(text) + 6 <= to - from) {
      add_text(span_texts_, {(from + to) / 2, y + 4},
               "inside " + look.style.substr(0, look.style.find(' ')) + "-text", text);
    }
    const bool hides_lane = look.style.starts_with("key") || (look.style == "paused" && !look.text.empty());
    if (hides_lane) add_box(layer, "ground", {from, y - half}, {to, y + half});
    add_box(layer, look.style, {from, y - half}, {to, y + half});
  }

  bool has_overlap() const {
    return std::ranges::any_of(heights_, [&](const auto& lane) { return has_rival(trace_, states_, lane.first); });
  }

  /// Also moves the lanes' states on to the stave's end.
  void add_spans(Node svg, const Stave& stave) {
    const Node overlaps = svg.append_child("g");
    const std::array layers{svg.append_child("g"), svg.append_child("g"), svg.append_child("g")};
    std::map<LaneId, std::array<std::pair<Look, double>, 3>> open;
    std::optional<double> overlap_since;
    const auto turn_at = [&](double x, bool is_end) {
      for (const auto& [lane, y] : heights_) {
        const std::array<Look, 3> looks = is_end ? std::array<Look, 3>{} : looks_of(states_[lane]);
        for (size_t layer = 0; layer < layers.size(); ++layer) {
          auto& [look, since] = open[lane].at(layer);
          if (look == looks.at(layer)) continue;
          add_span(layers.at(layer), std::exchange(look, looks.at(layer)), std::exchange(since, x), x, y);
        }
      }
      const bool overlaps_now = !is_end && has_overlap();
      if (overlap_since && !overlaps_now) add_box(overlaps, "overlap", {*overlap_since, kTop}, {x, bottom_});
      overlap_since = overlaps_now ? std::optional(overlap_since.value_or(x)) : std::nullopt;
    };
    turn_at(left_, false);
    for (const Column& column : stave) {
      apply(trace_.steps[column.step]);
      turn_at(column.x, false);
      const LaneState& state = states_[trace_.steps[column.step].lane];
      if (state.holds() || state.is_paused() || state.is_cut) on_a_bar_.insert(column.step);
    }
    turn_at(right_, true);
  }

  void add_axis(Node svg, const Stave& stave) const {
    const double y = bottom_ + 20;
    add_line(svg, "axis", {left_, y}, {right_, y});
    add_text(svg, {0, bottom_ + 13}, "caption", left_ > 40 ? "step" : "#");
    add_text(svg, {0, y + 17}, "caption", left_ > 40 ? "sec" : "s");
    for (size_t position = 0; position < stave.size(); ++position) {
      const Column& column = stave[position];
      const Instant at = trace_.steps[column.step].at;
      if (column.shows_time) {
        add_line(svg, "axis", {column.x, y}, {column.x, y + 4});
        add_text(svg, {column.x, y + 17}, "time", in_seconds(at));
      }
      if (position == 0) continue;
      const Column& before = stave[position - 1];
      const Duration wait = at - trace_.steps[before.step].at;
      if (wait < 200ms) continue;
      add_line(svg, "wait", {before.x + 3, y}, {column.x - 3, y});
      const std::string length = "+" + in_words(wait);
      if (width_of(length) + 2 <= column.x - before.x) {
        add_text(svg, {(before.x + column.x) / 2, y + 32}, "length", length);
      }
    }
  }

  /// Where an arrow meets a lane: at the edge of its bar, if the step finds one there.
  Point edge(StepId id, LaneId lane, double x, double towards) const {
    const double inset = trace_.lanes[lane].is_server || on_a_bar_.contains(id) ? kHalfBar : 2;
    const double y = heights_.at(lane);
    return {x, towards > y ? y + inset : y - inset};
  }

  void add_messages(Node svg, const Column& column) const {
    const Step& step = trace_.steps[column.step];
    const Node group = add_group(svg, column);
    if (step.kind == StepKind::Violation) point_to_cause(group, step);
    for (const StepId sent : step.messages) {
      const Step& sender = trace_.steps[sent];
      const bool is_lost_request = step.kind == StepKind::Lost && sender.kind == StepKind::Send;
      const LaneId receiver = is_lost_request ? step.peers.front() : step.lane;
      if (!heights_.contains(sender.lane) || !heights_.contains(receiver)) continue;
      const Point from = edge(sent, sender.lane, xs_.contains(sent) ? xs_.at(sent) : left_, heights_.at(receiver));
      const Point to = edge(column.step, receiver, column.x, from.y);
      if (step.kind == StepKind::Lost) {
        const Point end{to.x, (from.y + to.y) / 2};
        add_line(group, "request", from, end);
        add_cross(group, end);
      } else {
        add_arrow(group, sender.kind == StepKind::Send ? "request" : "reply", from, to);
      }
    }
    if (group.first_child().empty()) svg.remove_child(group);
  }

  /// A line down to the step that did the damage, unless the shading shows it.
  void point_to_cause(Node group, const Step& violation) const {
    if (violation.causes.empty() || !xs_.contains(violation.causes.front())) return;
    const Step& cause = trace_.steps[violation.causes.front()];
    if (cause.kind == StepKind::Acquire || !heights_.contains(cause.lane)) return;
    const Point at{xs_.at(violation.causes.front()), heights_.at(cause.lane)};
    add_line(group, "break", {at.x, kTop - 4}, at);
    add_element(group, "circle", {{"class", "blame"}, {"cx", pixels(at.x)}, {"cy", pixels(at.y)}, {"r", "5"}});
  }

  void add_marks(Node group, const Step& step, const Column& column) const {
    const std::string label = label_of(step);
    if (step.kind == StepKind::Violation)
      return add_text(group, {column.label_x, kTop - 10}, "label violation", label);
    if (!heights_.contains(step.lane)) return;
    const double y = heights_.at(step.lane);
    const bool is_server = trace_.lanes[step.lane].is_server;
    const bool is_trouble =
        step.kind == StepKind::Fault || step.kind == StepKind::Expire || step.kind == StepKind::Recover;
    const bool dies = std::ranges::count(step.changes, Condition::Dead, &LaneState::condition) != 0;
    if (dies) add_cross(group, {column.x, y});
    if (label.empty()) return;
    const double outward = is_server ? 1 : -1;
    add_line(group, is_trouble ? "tick trouble" : "tick",
             {column.x, y + outward * (is_server || on_a_bar_.contains(column.step) ? kHalfBar : 2)},
             {column.x, y + outward * (kHalfBar + 4)});
    add_text(group, {column.label_x, is_server ? y + 25 : y - 17}, is_trouble ? "label trouble" : "label", label);
  }

  /// A step is two groups, so that every label lies over every arrow.
  Node add_group(Node svg, const Column& column) const {
    const uint32_t position = index(column.step);
    return add_element(
        svg, "g", {{"class", is_past_[position] ? "step" : "step aside"}, {"data-step", std::to_string(position)}});
  }

  void add_step(Node svg, const Column& column) const {
    const Step& step = trace_.steps[column.step];
    const Node group = add_group(svg, column);
    add_element(group, "title", {}, step.text);
    add_box(group, "hit", {column.x - 9, kTop}, {column.x + 9, bottom_ + 18});
    add_marks(group, step, column);
    add_text(group, {column.x, bottom_ + 13}, "number", std::to_string(index(column.step) + 1));
  }

  const Trace& trace_;
  const double width_;
  Table<LaneId, LaneState> states_;
  const std::vector<bool> is_past_;
  std::map<LaneId, double> heights_;
  double left_ = 0;
  double right_ = 0;
  double bottom_ = 0;
  /// Of the stave that is being drawn. The texts go last, over the arrows.
  std::map<StepId, double> xs_;
  Node span_texts_;
  std::set<StepId> on_a_bar_;
};

}  // namespace

std::vector<Picture> draw(const Trace& trace, double width) { return SvgRenderer(trace, width).draw_all(); }

void add_patterns(Node svg) {
  const Node definitions = svg.append_child("defs");
  const auto add_stripes = [&](const std::string& id, int angle, const std::string& period) {
    const Node pattern = add_element(definitions, "pattern",
                                     {{"id", id},
                                      {"width", period},
                                      {"height", period},
                                      {"patternUnits", "userSpaceOnUse"},
                                      {"patternTransform", fmt::format("rotate({})", angle)}});
    add_element(pattern, "rect", {{"class", id + "-ground"}, {"width", period}, {"height", period}});
    add_path(pattern, id + "-stripe", "M1 0v" + period);
  };
  add_stripes("overlap", 45, "9");
  add_stripes("paused", -45, "6");
  add_stripes("down", 90, "4");
}

}  // namespace locklab::figure
