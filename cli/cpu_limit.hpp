#pragma once

namespace locklab {

/// Lua's hooks do not run inside its library, where a pattern can take years to match. From here on, Lua code that
/// runs for 3 s of processor time without a break ends the program with exit code 2, and its line is named.
void limit_lua_cpu_time();

}  // namespace locklab
