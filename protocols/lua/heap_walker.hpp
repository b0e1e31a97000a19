#pragma once

#include "protocols/lua/runtime.hpp"

namespace locklab::lua {

// `root` is the place in the registry of a table that all of a process's memory hangs from.

/// Equal texts mean equal memories. None if Lua does not show some of it, or it is too large.
std::optional<std::string> write_out(LuaRuntime& runtime, int root);

std::optional<std::vector<Slot>> timers_in_reach(LuaRuntime& runtime, int root);

}  // namespace locklab::lua
