#include "reports/svg.hpp"

#include <fmt/format.h>

#include "reports/figure/figure.hpp"
#include "reports/markup.hpp"
#include "reports/terminal.hpp"

namespace locklab {

std::string svg_report(const std::vector<Result>& results) {
  constexpr double kWidth = 940;
  constexpr double kMargin = 22;
  constexpr size_t kHeadlineColumns = 90;
  constexpr size_t kFootnoteColumns = 130;
  std::string body;
  double y = 0;
  const auto add_text = [&](std::string_view style, const std::string& text, double height) {
    body += fmt::format(R"(<text class="{}" x="{}" y="{}">{}</text>)", style, kMargin, y += height, escaped(text)) +
            "\n";
  };
  for (const Result& result : results) {
    const std::string verdict =
        result.shown() != nullptr ? name_of(result.shown()->property) + " is broken" : in_words(result.verdict());
    add_text("footnote",
             shortened(printable(fmt::format("{} · {}{}", verdict, result.protocol,
                                             result.title.empty() ? "" : " · " + result.title)),
                       kFootnoteColumns),
             28);
    for (const std::string& line : lines_of(wrapped(printable(result.summary) + ".", kHeadlineColumns))) {
      add_text("headline", line, 24);
    }
    for (const std::string& warning : result.warnings) {
      for (const std::string& line : lines_of(wrapped("Warning: " + printable(warning), kFootnoteColumns)))
        add_text("footnote", line, 18);
    }
    y += 12;
    for (const figure::Picture& stave :
         result.trace ? figure::draw(*result.trace, kWidth) : std::vector<figure::Picture>{}) {
      body += fmt::format(R"svg(<g transform="translate({} {})">{}</g>)svg", kMargin, y, stave.content) + "\n";
      y += stave.height;
    }
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img"><title>{2}</title>)"
      "\n<style>{3}</style>{4}\n<rect class=\"ground\" width=\"100%\" height=\"100%\" rx=\"8\"/>\n{5}</svg>\n",
      kWidth + 2 * kMargin, y + 10, escaped(results.front().summary), asset("figure.css"), figure::patterns(),
      body);
}

}  // namespace locklab
