#pragma once

#include <exception>
#include <lua.hpp>
#include <memory>
#include "sim/lua/chunk.hpp"

namespace locklab::lua {

/// A Lua 5.1 that a stranger's code can run in. It has no files, no processes and no bytecode; it shows nothing
/// that differs from one run to the next; and it stops code that does not end or that eats memory.
class Sandbox {
 public:
  /// `place` is what messages call the code that `compile` is given.
  explicit Sandbox(std::string place);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  /// For a program that sets a limit on processor time. On each of its threads, `watcher` is given the coroutine
  /// that is about to run, and null when that has stopped. Call it before any sandbox is made.
  static void watch_with(void (*watcher)(lua_State* running)) { watcher_ = watcher; }

  static Sandbox& of(lua_State* thread);
  lua_State* state() const { return state_.get(); }

  /// Pushes the function, or gives the compiler's complaint.
  std::optional<std::string> compile(std::string_view source);
  /// Runs a constant of locklab's own, with the `arguments` on top of the stack, and leaves one result there.
  void run_prelude(std::string_view source, int arguments);

  /// The code may run for so long again.
  void renew_allowance();
  /// As lua_resume, but throws what has stopped the code for good.
  int resume(lua_State* thread, int arguments);

  /// What a guarded function returns to yield: nothing, or its arguments.
  static constexpr int kYield = -1;
  static constexpr int kYieldArguments = -2;

  /// Makes a function that may throw into one that Lua can call. What it throws, no pcall can catch.
  template <int (*kFunction)(lua_State*)>
  static int guarded(lua_State* thread) {
    const std::optional<int> results = of(thread).attempt(thread, kFunction);
    // Lua leaves by longjmp, so there must be nothing left here to destroy.
    if (!results) return luaL_error(thread, "stopped");
    if (*results >= 0) return *results;
    of(thread).is_yielding_ = true;
    return lua_yield(thread, *results == kYield ? 0 : lua_gettop(thread));
  }

  const Site& site(int number) const { return sites_.at(static_cast<size_t>(number)); }

  /// The line of the user's code that the thread has got to, or 0.
  uint32_t line_of(lua_State* thread) const;
  /// The line to name while a thread has none of the user's code on its stack.
  void set_outer_line(uint32_t line) { outer_line_ = line; }
  const std::string& place() const { return place_; }
  /// One of Lua's own messages, with true line numbers.
  std::string readable(std::string_view message) const;

  /// Whether, since the allowance was renewed, a function has made something new of a text with a token in it.
  bool has_transformed_a_token = false;

  /// From now on the code may hold a value of unknown.hpp.
  void watch_unknowns(lua_State* thread);
  bool has_unknowns() const { return has_unknowns_; }

 private:
  static void* allocate(void* sandbox, void* block, size_t old_size, size_t new_size);
  static void on_hook(lua_State* thread, lua_Debug* where);
  static int on_count(lua_State* thread);

  void guard_string_library();
  void load_numbered(std::string bytecode);
  std::optional<int> attempt(lua_State* thread, lua_CFunction function);
  void stop(lua_State* thread, const std::exception_ptr& cause);
  void set_hook(lua_State* thread) const;

  static inline void (*watcher_)(lua_State*) = [](lua_State* /*running*/) {};

  const std::string place_;
  std::vector<Site> sites_{Site{}};
  size_t bytes_ = 0;
  uint32_t outer_line_ = 0;
  int64_t instructions_left_ = 0;
  /// Only then may an allocation fail: anywhere else, Lua's longjmp would skip destructors.
  bool is_in_lua_ = false;
  bool is_out_of_memory_ = false;
  bool has_unknowns_ = false;
  bool is_yielding_ = false;
  std::exception_ptr failure_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state_;
};

/// Empty unless the value is a string or a number.
std::string text_at(lua_State* thread, int position);
void push_text(lua_State* thread, std::string_view text);

}  // namespace locklab::lua
