#include "protocols/lua/arguments.hpp"
#include <fmt/format.h>
#include <cmath>
#include "results/errors.hpp"
#include "sim/lua/unknown.hpp"

namespace locklab::lua {

Arguments::Arguments(lua_State* thread, Handle::Kind kind) : thread_(thread) {
  const Handle* handle = handle_at(thread, 1);
  if (handle == nullptr || handle->kind != kind)
    throw BadInput("this call needs a colon, as in c:call(...), and not a dot");
  client().set_line(Sandbox::of(thread).line_of(thread));
}

void Arguments::refuse(int position, const std::string& wanted) const {
  if (unknown_at(thread_, position + 1) != nullptr) refuse_to_compute();
  const int type = lua_type(thread_, position + 1);
  std::string found = type == LUA_TNONE  ? "missing"
                      : type == LUA_TNIL ? "nil"
                                         : std::string("a ") + luaL_typename(thread_, position + 1);
  if (type == LUA_TNUMBER) found = fmt::format("{}", lua_tonumber(thread_, position + 1));
  throw BadInput(fmt::format("argument {} must be {}, and is {}", position, wanted, found));
}

std::string Arguments::word(int position) const {
  const int type = lua_type(thread_, position + 1);
  if (type == LUA_TSTRING) return text_at(thread_, position + 1);
  if (type != LUA_TNUMBER) refuse(position, "a string or a number");
  const double number = lua_tonumber(thread_, position + 1);
  return std::trunc(number) == number && std::abs(number) < 9e18 ? std::to_string(std::llround(number))
                                                                 : fmt::format("{}", number);
}

Command Arguments::words_from(int position) const {
  Command words;
  words.reserve(static_cast<size_t>(std::max(count(), 1)));
  size_t size = 0;
  for (const int last = std::max(count(), position); position <= last; ++position) {
    size += words.emplace_back(word(position)).size();
    if (size > kLargestCommand) throw BadInput("a command is over 64 kB");
  }
  return words;
}

uint32_t Arguments::node(int position) const {
  const double number = lua_tonumber(thread_, position + 1);
  if (lua_type(thread_, position + 1) != LUA_TNUMBER || number < 1 || number > client().nodes() ||
      std::trunc(number) != number) {
    refuse(position, fmt::format("a node from 1 to {}", client().nodes()));
  }
  return static_cast<uint32_t>(number) - 1;
}

Duration Arguments::duration(int position) const {
  const double ms = lua_tonumber(thread_, position + 1);
  if (lua_type(thread_, position + 1) != LUA_TNUMBER || !(ms <= static_cast<double>(kLongestDuration.count()))) {
    refuse(position, "a number of ms, up to 7 days");
  }
  // 0.29 * 100 is a little under 29.
  return Duration(std::llround(std::floor(std::max(ms, 0.0) + 1e-6)));
}

Range Arguments::length(int position) const {
  const Unknown* unknown = unknown_at(thread_, position + 1);
  return unknown != nullptr ? Range(Duration(unknown->least), Duration(unknown->most)) : Range(duration(position));
}

Until Arguments::until(int position) const {
  process().push_stack(thread_);
  lua_rawgeti(thread_, -1, Process::kLastUnknown);
  const Unknown* latest = unknown_at(thread_, -1);
  lua_pop(thread_, 2);

  Until until;
  for (; position <= count(); ++position) {
    const Handle* handle = handle_at(thread_, position + 1);
    if (handle != nullptr && handle->kind == Handle::Kind::Timer) {
      until.timers.push_back(handle->slot);
    } else if (latest != nullptr && unknown_at(thread_, position + 1) == latest) {
      until.time_left = latest->value();
    } else if (!lua_isnil(thread_, position + 1)) {
      until.add_length(length(position));
    }
  }
  return until;
}

Value Arguments::reply(int position) const {
  if (lua_type(thread_, position + 1) == LUA_TNUMBER) return Value::integer(lua_tointeger(thread_, position + 1));
  return Value::string(word(position));
}

void Arguments::push_function(int position) const {
  if (!lua_isfunction(thread_, position + 1)) refuse(position, "a function");
  lua_pushvalue(thread_, position + 1);
}

bool Arguments::are_results_unused() const {
  lua_Debug caller;
  return lua_getstack(thread_, 1, &caller) != 0 && lua_getinfo(thread_, "l", &caller) != 0 &&
         caller.currentline > 0 && Sandbox::of(thread_).site(caller.currentline).discards;
}

}  // namespace locklab::lua
