#include "reports/terminal.hpp"

#include <fmt/format.h>

#include "reports/timeline.hpp"
#include "reports/transcript.hpp"

namespace locklab {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

std::string entry(const std::string& name, const std::string& text) {
  return fmt::format("  {:<18}{}\n", name, text);
}

std::string share(uint64_t part, uint64_t runs) {
  if (part == 0) return "never";
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(runs);
  return percent < 1 ? "in " + counted(part, "run") : fmt::format("in {:.0f}% of runs", percent);
}

std::string verdict_table(const Result& result, const Style& style) {
  if (result.properties.size() < 2 || result.margin) return "";
  std::string table;
  for (const auto& [property, verdict] : result.properties) {
    const bool is_in_trace =
        result.trace && std::ranges::count(result.trace->violations, property, &Violation::property) != 0;
    const std::string hint = verdict == Verdict::Violated && !is_in_trace
                                 ? " in another run; see it with --check " + name_of(property)
                                 : "";
    table += entry(name_of(property), style(ink_of(verdict), name_of(verdict)) + hint);
  }
  return table + "\n";
}

void add_coverage(const Result& result, const SearchCoverage& coverage, Facts& facts) {
  const Stats& stats = result.stats;
  facts.emplace_back("searched", fmt::format("{}, {}, in {:.2f} s", counted(stats.runs, "run"),
                                             counted(stats.events, "event"), stats.seconds));
  if (std::ranges::all_of(result.properties, [](const auto& entry) { return entry.second == Verdict::Violated; })) {
    return;
  }
  facts.emplace_back("lock taken", share(coverage.acquired, stats.runs));
  facts.emplace_back("clients contended", share(coverage.contended, stats.runs));
  for (const auto& [fault, runs] : coverage.faults) facts.emplace_back(name_of(fault), share(runs, stats.runs));
  if (!coverage.nearest_miss.empty()) facts.emplace_back("nearest miss", coverage.nearest_miss);
}

}  // namespace

Ink ink_of(Verdict verdict) {
  if (verdict == Verdict::Violated) return Ink::Bad;
  return verdict == Verdict::Inconclusive ? Ink::Warning : Ink::Good;
}

std::string_view sign_of(Verdict verdict) { return spellings("✓", "✓", "?", "✗").at(index(verdict)); }

std::string in_words(Verdict verdict) {
  return std::string(spellings("proved safe", "no break found", "not settled", "broken").at(index(verdict)));
}

std::string live_line(const Live& live) {
  return fmt::format("{} on {}; {}", counted(live.commands, "command"), printable(live.server),
                     live.mismatch ? "stopped at the first mismatch" : "no mismatch with the model");
}

std::string unsafe_side_of(const Result& result) {
  if (!result.margin || result.shown() == nullptr) return "";
  return fmt::format("At {}, {} is violated: {}.", in_words(*result.margin->unsafe),
                     name_of(result.shown()->property), result.shown()->summary);
}

Facts facts_of(const Result& result) {
  Facts facts;
  if (result.coverage) add_coverage(result, *result.coverage, facts);
  if (result.stats.states != 0) {
    facts.emplace_back("explored",
                       fmt::format("{} in {:.2f} s", counted(result.stats.states, "state"), result.stats.seconds));
  }
  if (!result.reason.empty() && result.verdict() != Verdict::Inconclusive) {
    facts.emplace_back("not settled", result.reason);
  }
  for (const std::string& warning : result.warnings) facts.emplace_back("warning", warning);
  for (const std::string& note : result.notes) facts.emplace_back("note", note);
  return facts;
}

std::string verdict_line(const Result& result, const Style& style) {
  std::string heading(spellings("SAFE", "NOT FOUND", "INCONCLUSIVE", "VIOLATED").at(index(result.verdict())));
  if (const Violation* shown = result.shown()) heading += " " + name_of(shown->property);
  const bool has_margin = result.margin && result.verdict() != Verdict::Inconclusive;
  return fmt::format("{}  {}\n",
                     has_margin ? style(Ink::Strong, "MARGIN") : style(ink_of(result.verdict()), heading),
                     style(Ink::Strong, printable_lines(result.summary) + "."));
}

std::string terminal_report(const Result& result, const Style& style) {
  std::string page;
  if (!result.title.empty()) {
    page += fmt::format("{} ({})\n\n", printable(result.title), printable(result.protocol));
  }
  page += verdict_line(result, style) + "\n";
  if (const std::string side = unsafe_side_of(result); !side.empty()) page += printable(side) + "\n\n";
  if (result.live && !result.live->transcript.empty()) page += transcript(*result.live, style) + "\n";
  if (!result.live && result.trace && !result.trace->steps.empty()) {
    page += timeline(*result.trace, style) + "\n" + timeline_key(style) + "\n";
  }
  page += verdict_table(result, style);
  if (result.live) page += entry("live", live_line(*result.live));
  for (const std::string& bound : result.bounds) {
    if (result.has_proof()) page += entry(&bound == result.bounds.data() ? "safe for" : "", printable(bound));
  }
  for (const auto& [name, text] : facts_of(result)) {
    page += style(name == "warning" ? Ink::Warning : Ink::Plain, entry(name, printable(text)));
  }
  if (!result.repeat.empty()) page += entry("repeat", printable(result.repeat));
  return page;
}

}  // namespace locklab
