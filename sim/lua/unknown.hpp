#pragma once

#include <lua.hpp>
#include "sim/base/value.hpp"

namespace locklab::lua {

// Under a proof, the time that a key has left is known only to lie in a range. Lua code can pass such a value on,
// and compare it with a number outside the range. Anything more throws Inconclusive.

struct Unknown {
  static constexpr uint64_t kTag = 0x756e6b6e6f776e21;
  uint64_t tag = kTag;
  int64_t least = 0;
  int64_t most = 0;

  Value value() const { return Value::unknown(least, most); }
};

void push_unknown(lua_State* thread, const Value& value);
/// Null for any other value.
const Unknown* unknown_at(lua_State* thread, int position);

[[noreturn]] void refuse_to_compute();
/// Refuses if one of Lua's errors may have come of an unknown where a number would have done.
void check_error(lua_State* thread, const std::string& message);
/// For the line hook, which runs before each instruction.
int before_instruction(lua_State* thread);

}  // namespace locklab::lua
