#pragma once

#include <pugixml.hpp>
#include <string>

namespace locklab {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

/// The values and the text may be a user's. What is not printable in them is replaced.
pugi::xml_node add_element(pugi::xml_node parent, const char* name, Attributes attributes,
                           const std::string& text = "");

std::string xml_text(pugi::xml_node node, unsigned format = pugi::format_raw);

}  // namespace locklab
