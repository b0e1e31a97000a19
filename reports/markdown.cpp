#include "reports/markdown.hpp"

#include <fmt/format.h>

#include "reports/matrix_text.hpp"
#include "reports/reading.hpp"
#include "reports/terminal.hpp"

namespace locklab {
namespace {

/// GitHub refuses a much longer diagram.
constexpr size_t kMostStepsInMarkdown = 200;

/// Writes each of `special` as a character code in `format`.
std::string coded(std::string_view text, std::string_view special, std::string_view format) {
  std::string safe;
  for (const char letter : printable(text)) {
    safe += special.find(letter) != std::string_view::npos
                ? fmt::format(fmt::runtime(format), static_cast<int>(letter))
                : std::string(1, letter);
  }
  return safe;
}

std::string prose(std::string_view text) { return coded(text, "\\`*_[]<>&|~#$@!", "&#{};"); }

std::string in_diagram(std::string_view text) { return coded(text, "\\`<>&#;%\":{}$", "#{};"); }

/// Indented, since no text can close an indented block as it can a fence.
std::string code_block(const std::string& text) { return "    " + printable(text) + "\n\n"; }

std::string diagram_line(const Trace& trace, const Step& step) {
  const auto number = [](LaneId lane) { return fmt::format("p{}", index(lane)); };
  const std::string when = in_seconds(step.at) + " s, ";
  if (step.kind == StepKind::Execute) {
    const Step& sent = trace.steps[step.messages.front()];
    return fmt::format("  {}->>{}: {}\n", number(sent.lane), number(step.lane), in_diagram(when + sent.label));
  }
  std::string lines;
  for (const StepId id :
       step.kind == StepKind::Receive || step.kind == StepKind::Acquire ? step.messages : std::vector<StepId>{}) {
    lines += fmt::format("  {}-->>{}: {}\n", number(trace.steps[id].lane), number(step.lane),
                         in_diagram(trace.steps[id].label + " "));
  }
  if (step.kind == StepKind::Send || (step.kind == StepKind::Receive && !lines.empty())) return lines;
  if (step.kind == StepKind::Acquire) {
    return lines + fmt::format("  Note over {}: holds the lock\n", number(step.lane));
  }
  const std::string note = fmt::format("  Note over {}: {}\n", number(step.lane), in_diagram(when + step.text));
  return step.kind == StepKind::Violation ? "  rect rgba(194, 24, 43, 0.25)\n" + note + "  end\n" : note;
}

std::string story_in_markdown(const Trace& trace) {
  const size_t first = trace.steps.size() - std::min(trace.steps.size(), kMostStepsInMarkdown);
  std::string diagram = first == 0 ? "" : fmt::format("The first {} are left out.\n\n", counted(first, "step"));
  diagram += "```mermaid\nsequenceDiagram\n";
  for (const LaneId lane : busy_lanes(trace, first, SIZE_MAX)) {
    diagram += fmt::format("  participant p{} as {}\n", index(lane), in_diagram(trace.lanes[lane].name));
  }
  std::string table = "| Step | Seconds | What happens | Why it matters |\n|--:|--:|---|---|\n";
  for (size_t position = first; position < trace.steps.size(); ++position) {
    const Step& step = trace.steps.at(position);
    diagram += diagram_line(trace, step);
    table += fmt::format("| {0} | {1} | {2}{3}{2} | {4} |\n", position + 1, in_seconds(step.at),
                         step.kind == StepKind::Violation ? "**" : "", prose(step.told()), prose(step.why));
  }
  return diagram + "```\n\n" + table + "\n";
}

std::string verdicts_in_markdown(const std::map<Property, Verdict>& verdicts) {
  std::vector<std::string> words;
  words.reserve(verdicts.size());
  for (const auto& [property, verdict] : verdicts) {
    words.push_back(fmt::format("{} {} {}", sign_of(verdict), name_of(property), in_words(verdict)));
  }
  return listed(words);
}

std::string result_in_markdown(const Result& result) {
  std::string text = fmt::format("## {}.\n\n{}Lock: {}. {}.\n\n", prose(result.summary),
                                 result.title.empty() ? "" : "Scenario: " + prose(result.title) + ". ",
                                 prose(result.protocol), verdicts_in_markdown(result.properties));
  if (const std::string side = unsafe_side_of(result); !side.empty()) text += prose(side) + "\n\n";
  if (result.trace && !result.trace->steps.empty()) text += story_in_markdown(*result.trace);
  if (!result.remedies.empty()) text += "| Remedy | In the same world |\n|---|---|\n";
  for (const Remedy& remedy : result.remedies) {
    text += fmt::format("| {}: {} | {}", prose(remedy.name), prose(remedy.about),
                        verdicts_in_markdown(remedy.properties));
    for (const std::string& warning : remedy.warnings) text += ". Warning: " + prose(warning);
    text += " |\n";
  }
  text += result.remedies.empty() ? "" : "\n";
  for (const std::string& bound : result.bounds) text += "- bound: " + prose(bound) + "\n";
  if (result.live) text += "- live: " + prose(live_line(*result.live)) + "\n";
  for (const auto& [name, fact] : facts_of(result)) text += fmt::format("- {}: {}\n", prose(name), prose(fact));
  return text + "\n";
}

}  // namespace

std::string markdown_report(const std::vector<Result>& results) {
  std::string text;
  for (const Result& result : results) text += result_in_markdown(result);
  return results.front().repeat.empty() ? text : text + "To run it again:\n\n" + code_block(results.front().repeat);
}

std::string markdown_sheet(const Sheet& sheet) {
  std::string page = fmt::format("# {}\n\n{}\n\n", prose(sheet.title), prose(sheet.summary));
  for (const Sheet::Part& part : sheet.parts) {
    page += fmt::format("## {}\n\n{}\n\n", prose(part.title), prose(part.about));
    for (const auto& row : part.rows) {
      for (const Sheet::Entry& entry : row) page += "| " + prose(entry.text) + " ";
      page += "|\n";
      if (&row == part.rows.data())
        page += fmt::format("|{}|\n", fmt::join(std::vector<std::string>(row.size(), "---"), "|"));
    }
    page += "\n";
  }
  for (const Heading& entry : sheet.glossary)
    page += fmt::format("- **{}**: {}\n", prose(entry.name), prose(entry.about));
  for (const std::string& note : sheet.notes) page += "\n" + prose(note) + "\n";
  return page + "\n" + code_block(sheet.repeat);
}

std::string markdown_matrix(const Matrix& matrix) {
  std::string text =
      fmt::format("# {}\n\n{}\n\n{}\n", prose(matrix.title), prose(matrix.summary), prose(kMatrixKey));
  for (const Property property : matrix.properties) {
    std::string rule = "|---|";
    text += "\n## " + name_of(property) + "\n\n| |";
    for (const Heading& column : matrix.columns) {
      text += " " + prose(column.name) + " |";
      rule += ":-:|";
    }
    text += "\n" + rule + "\n";
    for (size_t row = 0; row < matrix.rows.size(); ++row) {
      text += "| " + prose(matrix.rows[row].name) + " |";
      for (size_t column = 0; column < matrix.columns.size(); ++column) {
        const Cell* cell = matrix.find(row, column, property);
        text += " " + (cell != nullptr ? prose(cell_text(*cell)) : "") + " |";
      }
      text += "\n";
    }
  }
  text += "\n";
  for (const auto* headings : {&matrix.rows, &matrix.columns}) {
    for (const Heading& heading : *headings) {
      text += fmt::format("- **{}**: {}\n", prose(heading.name), prose(heading.about));
    }
  }
  for (const std::string& warning : matrix.warnings()) text += "\nWarning: " + prose(warning) + "\n";
  for (const std::string& note : matrix.notes) text += "\n" + prose(note) + "\n";
  return text + "\nTo run it again:\n\n" + code_block(matrix.repeat);
}

}  // namespace locklab
