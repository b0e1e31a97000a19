#pragma once

#include <lua.hpp>

#include "sim/code/protocol.hpp"

namespace locklab::lua {

void push_param(lua_State* thread, const ParamValue& value);
/// Pushes `c.params`. It is empty, so that each reading is noted, and one of an undeclared name is refused.
void push_params(lua_State* thread);
/// Gives its argument back. If that is `c.params`, it is first filled, for code that walks it.
int reveal_params(lua_State* thread);

}  // namespace locklab::lua
