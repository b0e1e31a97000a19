#pragma once

#include "protocols/lua/host.hpp"

namespace locklab::lua {

// `root` is the place in the registry of a table that all of a process's memory hangs from.

/// Equal texts mean equal memories. None if Lua does not show some of it, or it is too large.
std::optional<std::string> write_out(LuaHost& host, int root);

std::optional<std::vector<Slot>> timers_in_reach(LuaHost& host, int root);

}  // namespace locklab::lua
