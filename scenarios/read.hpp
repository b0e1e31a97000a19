#pragma once

#include "scenarios/scenario.hpp"

namespace locklab {

class Document;

/// Throws BadInput with the place and the cause. `own` stands in for the built-in protocol of that name.
Scenario read_scenario(const Document& document, const Protocol* own = nullptr);

/// It reads no file: a lock in Lua has its source under "lua".
Protocol read_protocol(const Document& document);
/// Those that the document lists under "check", and not the default ones.
Properties read_listed_checks(const Document& document);
bool is_lua_file(const std::string& protocol);

}  // namespace locklab
