#include <fmt/format.h>

#include "reports/html/pages.hpp"
#include "reports/html/parts.hpp"
#include "reports/markup.hpp"
#include "reports/terminal.hpp"
#include "reports/transcript.hpp"

namespace locklab::html {
namespace {

bool has_steps(const Result& result) { return result.trace && !result.trace->steps.empty(); }

std::string subject_of(const Result& result) {
  return result.title.empty() ? result.protocol : fmt::format("{} ({})", result.title, result.protocol);
}

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("<h2>{}</h2>\n{}", heading, body);
}

std::string bullets(const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += "<li>" + escaped(item) + "\n";
  return html.empty() ? "" : "<ul class=\"facts\">" + html + "</ul>\n";
}

std::string remedies_table(const std::vector<Remedy>& remedies) {
  if (remedies.empty()) return "";
  std::string html = R"(<div class="scroll"><table><thead><tr><th>Remedy)";
  for (const auto& [property, verdict] : remedies.front().properties) html += "<th>" + name_of(property);
  html += "</thead>\n";
  for (const Remedy& remedy : remedies) {
    html += fmt::format("<tr><th>{}<small>{}</small>", escaped(remedy.name), escaped(remedy.about));
    for (const std::string& warning : remedy.warnings) html += "<small>Warning: " + escaped(warning) + "</small>";
    for (const auto& [property, verdict] : remedy.properties) html += "<td>" + badge(verdict);
  }
  return paragraph("Each was tried in the same world, with all its faults at once.", "soft") + html +
         "</table></div>\n";
}

std::string properties_table(const Result& result) {
  if (result.properties.size() < 2 || result.margin) return "";
  std::string html = "<table>";
  for (const auto& [property, verdict] : result.properties) {
    html += fmt::format("<tr><th>{}<td>{}\n", name_of(property), badge(verdict));
  }
  return html + "</table>\n";
}

std::string live_evidence(const Live& live) {
  std::string lines;
  for (const std::string& line : lines_of(transcript(live, {}))) lines += escaped(line) + "\n";
  return paragraph(live_line(live) + ".") +
         (lines.empty() ? "" : "<details><summary>The transcript</summary><pre>" + lines + "</pre></details>\n");
}

std::string foot(const Result& result) {
  std::vector<std::string> facts;
  for (const auto& [name, text] : facts_of(result)) facts.push_back(fmt::format("{}: {}", name, text));
  return section("What would fix it", remedies_table(result.remedies)) +
         section("Each property", properties_table(result)) +
         section(result.has_proof() ? "What the proof covers" : "The bounds", bullets(result.bounds)) +
         section("On a real server", result.live ? live_evidence(*result.live) : "") +
         section("How it was checked", bullets(facts));
}

std::string single(const Result& result) {
  std::string html =
      fmt::format("<p class=\"eyebrow\">{} {}</p>\n<h1>{}.</h1>\n",
                  result.margin && result.has_proof() ? badge(Verdict::Safe, "margin") : badge(result),
                  escaped(subject_of(result)), escaped(result.summary));
  html += paragraph(unsafe_side_of(result));
  if (has_steps(result)) {
    html += "<div class=\"story\">" + picture(*result.trace, kWholeWidth) + legend(*result.trace) +
            walk(*result.trace) + "</div>\n";
  }
  return html + foot(result);
}

std::string side_by_side(const std::vector<Result>& results) {
  std::vector<std::string> outcomes;
  std::vector<const Trace*> traces;
  std::string columns;
  for (const Result& result : results) {
    outcomes.push_back(fmt::format("{} {}", result.protocol,
                                   result.shown() != nullptr ? "breaks " + name_of(result.shown()->property)
                                   : result.verdict() == Verdict::Inconclusive ? "is not settled"
                                                                               : "holds"));
    columns += fmt::format("<div{}><p class=\"eyebrow\">{} {}</p><h2>{}.</h2>\n",
                           has_steps(result) ? " class=\"story\"" : "", badge(result), escaped(result.protocol),
                           escaped(result.summary));
    if (has_steps(result)) {
      traces.push_back(&*result.trace);
      columns += picture(*result.trace, kHalfWidth) + legend(*result.trace) + walk(*result.trace);
    }
    columns += foot(result) + "</div>\n";
  }
  const bool share_schedule =
      traces.size() == results.size() &&
      std::ranges::all_of(traces, [&](const Trace* trace) { return trace->schedule == traces.front()->schedule; });
  return paragraph(results.front().title, "eyebrow") +
         fmt::format("<h1>{}{}.</h1>\n<div class=\"pair\">{}</div>\n",
                     share_schedule ? "Under the same schedule, " : "", escaped(listed(outcomes)), columns);
}

}  // namespace

std::string report_page(const std::vector<Result>& results) {
  const Result& first = results.front();
  const std::string repeat = section("Run it again", first.repeat.empty() ? "" : command(first.repeat));
  return page(subject_of(first), (results.size() == 1 ? single(first) : side_by_side(results)) + repeat,
              results.size() > 1);
}

}  // namespace locklab::html
