#pragma once

#include "protocols/lua/process.hpp"

namespace locklab::lua {

/// The arguments of one call from a lock's code. The first is the handle before the colon. Whatever is wrong with
/// them is thrown as BadInput.
class Arguments {
 public:
  Arguments(lua_State* thread, Handle::Kind kind);

  Handle& self() const { return *handle_at(thread_, 1); }
  Process& process() const { return *LuaRuntime::of(thread_).running; }
  Client& client() const { return process().client(); }

  /// Positions count from the first after the handle.
  int count() const { return lua_gettop(thread_) - 1; }
  std::string word(int position) const;
  Command words_from(int position) const;
  /// Lua counts nodes from 1, and this from 0.
  uint32_t node(int position) const;
  /// A number of ms, rounded down.
  Duration duration(int position) const;
  /// The same, or an unknown time.
  Range length(int position) const;
  /// Each of the durations and timers from this position on.
  Until until(int position) const;
  /// As a server would reply it.
  Value reply(int position) const;
  void push_function(int position) const;

  /// Whether the caller throws the results away.
  bool are_results_unused() const;

 private:
  [[noreturn]] void refuse(int position, const std::string& wanted) const;

  lua_State* thread_;
};

}  // namespace locklab::lua
