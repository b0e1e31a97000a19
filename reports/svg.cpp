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
  pugi::xml_document document;
  pugi::xml_node svg = add_element(document, "svg", {{"xmlns", "http://www.w3.org/2000/svg"}, {"role", "img"}});
  add_element(svg, "title", {}, results.front().summary);
  svg.append_child("style").text() = std::string(asset("figure.css")).c_str();
  figure::add_patterns(svg);
  add_element(svg, "rect", {{"class", "ground"}, {"width", "100%"}, {"height", "100%"}, {"rx", "8"}});
  double y = 0;
  const auto add_text = [&](const std::string& style, const std::string& text, double height) {
    add_element(svg, "text", {{"class", style}, {"x", fmt::to_string(kMargin)}, {"y", fmt::to_string(y += height)}},
                text);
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
      pugi::xml_node group = add_element(svg, "g", {{"transform", fmt::format("translate({} {})", kMargin, y)}});
      for (const pugi::xml_node element : *stave.content) group.append_copy(element);
      y += stave.height;
    }
  }
  svg.append_attribute("width") = kWidth + 2 * kMargin;
  svg.append_attribute("height") = y + 10;
  svg.append_attribute("viewBox") = fmt::format("0 0 {} {}", kWidth + 2 * kMargin, y + 10).c_str();
  return xml_text(document) + "\n";
}

}  // namespace locklab
