#include "reports/xml.hpp"

#include <sstream>

#include "results/text.hpp"

namespace locklab {

pugi::xml_node add_element(pugi::xml_node parent, const char* name, Attributes attributes,
                           const std::string& text) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = printable_lines(value).c_str();
  if (!text.empty()) element.text() = printable_lines(text).c_str();
  return element;
}

std::string xml_text(pugi::xml_node node, unsigned format) {
  std::ostringstream text;
  node.print(text, "  ", format);
  return text.str();
}

}  // namespace locklab
