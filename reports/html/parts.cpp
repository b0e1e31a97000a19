#include "reports/html/parts.hpp"

#include <fmt/format.h>

#include <regex>
#include <span>

#include "reports/figure/figure.hpp"
#include "reports/html/pages.hpp"
#include "reports/markup.hpp"
#include "reports/reading.hpp"
#include "reports/terminal.hpp"
#include "results/document.hpp"

namespace locklab::html {
namespace {

constexpr double kPhoneWidth = 366;
/// In steps.
constexpr size_t kLongRun = 80;

constexpr const char* kPage = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="locklab">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>{}</title>
<style>{}{}</style></head>
<body class="{}"><svg class="patterns" aria-hidden="true">{}</svg>
{}
<script>{}</script></body></html>
)";

constexpr const char* kPanel =
    R"(<aside class="panel" hidden><nav><button aria-label="Previous step">←</button><span></span>
<button aria-label="Next step">→</button></nav><p aria-live="polite"></p>{}</aside>)";

constexpr const char* kKeysTable =
    "<table><thead><tr><th>Server<th>Key<th>Value<th>TTL</thead><tbody></tbody></table>";

using Pictures = std::span<const figure::Picture>;

std::string inline_svg(Pictures staves, double width) {
  std::string html;
  for (const figure::Picture& stave : staves) {
    html += fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="A timeline of the steps">{}</svg>)",
                        width, stave.height, xml_text(*stave.content)) +
            "\n";
  }
  return html;
}

std::string folded(Pictures staves, double width) {
  if (staves.empty()) return "";
  return fmt::format("<details><summary>Steps {} to {}</summary>{}</details>\n", index(staves.front().first) + 1,
                     index(staves.back().last) + 1, inline_svg(staves, width));
}

/// A long run shows the staves around its first violation, and folds the others away.
std::string staves(const Trace& trace, double width, std::string_view style) {
  const std::vector<figure::Picture> drawn = figure::draw(trace, width);
  const Pictures all(drawn);
  size_t first = 0;
  size_t end = all.size();
  if (trace.steps.size() > kLongRun) {
    const auto violation = id_at<StepId>(static_cast<size_t>(
        std::ranges::find(trace.steps, StepKind::Violation, &Step::kind) - trace.steps.begin()));
    const auto focus =
        static_cast<size_t>(std::ranges::lower_bound(drawn, violation, {}, &figure::Picture::last) - drawn.begin());
    first = focus == all.size() ? 0 : focus - std::min<size_t>(focus, 1);
    end = std::min(first + 3, all.size());
  }
  return fmt::format("<div class=\"picture {}\">{}{}{}</div>\n", style, folded(all.first(first), width),
                     inline_svg(all.subspan(first, end - first), width), folded(all.subspan(end), width));
}

Json server_json(const Trace& trace, const LaneState& state) {
  Json keys = Json::array();
  for (const StoredKey& key : state.keys) {
    keys.push_back({{"name", key.name},
                    {"value", key.value},
                    {"expires", key.expires ? Json(key.expires->time_since_epoch().count()) : Json()}});
  }
  return {{"server", trace.lanes[state.lane].name}, {"down", state.condition == Condition::Down}, {"keys", keys}};
}

/// For a reader with no scripts, and for print.
std::string keys_in_words(const Trace& trace, const Step& step, const LaneState& state) {
  std::vector<std::string> keys;
  for (const StoredKey& key : state.keys) {
    keys.push_back(fmt::format("{} = {} ({})", key.name, key.value,
                               key.expires ? "TTL " + in_words(*key.expires - step.at) : "no TTL"));
  }
  return fmt::format(R"(<span class="keys">{} now has {}.</span>)", escaped(trace.lanes[state.lane].name),
                     keys.empty() ? "no keys" : escaped(listed(keys)));
}

/// `servers` has what the panel must know before this step's own changes.
std::string step_item(const Trace& trace, StepId id, bool is_past, Json servers) {
  const Step& step = trace.steps[id];
  std::string keys;
  for (const LaneState& change : step.changes) {
    if (!trace.lanes[change.lane].is_server) continue;
    servers.push_back(server_json(trace, change));
    keys += keys_in_words(trace, step, change);
  }
  const std::string data = servers.empty()
                               ? ""
                               : fmt::format(R"( data-servers="{}")",
                                             escaped(servers.dump(-1, ' ', true, Json::error_handler_t::replace)));
  return fmt::format(
      R"(<li class="{}{}" data-step="{}" data-at="{}"{}><span class="n">{}</span><span class="at">{} s</span><span><b>{}.</b> <span class="why">{}</span>{}</span></li>)"
      "\n",
      name_of(step.kind), is_past ? "" : " aside", index(id), step.at.time_since_epoch().count(), data,
      index(id) + 1, in_seconds(step.at), escaped(step.told()), escaped(step.why), keys);
}

}  // namespace

std::string page(const std::string& title, const std::string& body, bool is_roomy) {
  pugi::xml_document patterns;
  figure::add_patterns(patterns);
  return fmt::format(kPage, escaped(title), asset("figure.css"), asset("page.css"), is_roomy ? "roomy" : "",
                     xml_text(patterns), body, asset("page.js"));
}

bool is_own_page(std::string_view content) {
  return content.find(R"(name="generator" content="locklab")") != std::string_view::npos;
}

std::string paragraph(const std::string& text, std::string_view style) {
  static const std::regex quantity(R"((\d) (ms|s|min|h)\b)");
  return text.empty() ? ""
                      : fmt::format("<p class=\"{}\">{}</p>\n", style,
                                    std::regex_replace(escaped(text), quantity, "$1&nbsp;$2"));
}

std::string glossary(std::string_view heading, const std::vector<Heading>& entries) {
  std::string html = fmt::format("<h2>{}</h2><dl>", heading);
  for (const Heading& entry : entries) {
    html += fmt::format("<dt>{}<dd>{}\n", escaped(entry.name), escaped(entry.about));
  }
  return html + "</dl>\n";
}

std::string command(const std::string& text) {
  return fmt::format("<pre class=\"command\">{}</pre>\n", escaped(text));
}

std::string badge(Verdict verdict, const std::string& text) {
  return fmt::format(R"(<span class="badge {}">{} {}</span>)", name_of(verdict), sign_of(verdict),
                     escaped(text.empty() ? in_words(verdict) : text));
}

std::string badge(const Result& result) {
  return badge(result.verdict(), result.shown() != nullptr ? name_of(result.shown()->property) + " is broken" : "");
}

std::string picture(const Trace& trace, double width) {
  return staves(trace, width, "wide") + staves(trace, kPhoneWidth, "narrow");
}

std::string legend(const Trace& trace) {
  std::map<int, std::pair<std::string, std::string>> entries;
  Table<LaneId, LaneState> states = trace.first_states();
  for (const Step& step : trace.steps) {
    for (const LaneState& change : step.changes) {
      states[change.lane] = change;
      if (change.holds()) entries[0] = {"hold c0", "a client believes that it holds the lock"};
      if (!change.owners.empty()) entries[1] = {"key c0", "whose key the server really has"};
      if (has_rival(trace, states, change.lane)) entries[2] = {"overlap", "two holders at once"};
      if (change.is_paused()) entries[3] = {"paused", "paused"};
      if (change.condition == Condition::Down) entries[4] = {"down", "down"};
      if (change.is_cut) entries[5] = {"cut", "cut off"};
    }
  }
  std::string html = R"(<ul class="legend">)";
  for (const auto& [order, entry] : entries) {
    html +=
        fmt::format(R"(<li><svg aria-hidden="true"><rect class="{}" x="1" y="1" width="24" height="12"/></svg>{})",
                    entry.first, entry.second);
  }
  return html + "<li>Time is not to scale.</ul>\n";
}

std::string walk(const Trace& trace) {
  const size_t first = figure::first_shown(trace);
  Table<LaneId, LaneState> states = trace.first_states();
  for (size_t position = 0; position < first; ++position) {
    for (const LaneState& change : trace.steps.at(position).changes) states[change.lane] = change;
  }
  Json servers = Json::array();
  for (const LaneId lane : busy_lanes(trace, first, SIZE_MAX)) {
    if (trace.lanes[lane].is_server) servers.push_back(server_json(trace, states[lane]));
  }
  const std::string panel = fmt::format(kPanel, servers.empty() ? "" : kKeysTable);
  const std::vector<bool> is_past = causal_past(trace);
  std::string html = first == 0 ? ""
                                : paragraph(fmt::format("The first {} are left out; the JSON trace has them all.",
                                                        counted(first, "step")),
                                            "soft");
  html += fmt::format("<div class=\"walk\"><ol class=\"steps{}\">\n", trace.steps.size() > kLongRun ? " long" : "");
  for (size_t position = first; position < trace.steps.size(); ++position) {
    html += step_item(trace, id_at<StepId>(position), is_past[position], std::exchange(servers, Json::array()));
  }
  html += "</ol>" + panel + "</div>\n";
  return std::ranges::count(is_past, false) == 0
             ? html
             : html + paragraph("Faded steps had no part in the violation.", "soft");
}

}  // namespace locklab::html
