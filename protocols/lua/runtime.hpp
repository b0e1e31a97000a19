#pragma once

#include "sim/code/script.hpp"
#include "sim/code/setup.hpp"
#include "sim/lua/sandbox.hpp"

namespace locklab::lua {

class Process;

/// The bytes of each userdata that a lock's code can hold, but for an unknown time.
struct Handle {
  enum class Kind : uint16_t { Client, Task, Timer, Subscription, Mutex, Library };

  Kind kind{};
  /// None once it is closed. For a client, its thread; for a library, which one.
  Slot slot{};

  /// These keep more in their environment tables.
  bool has_table() const { return kind == Kind::Client || kind == Kind::Mutex; }
};

/// Null for any other value.
Handle* handle_at(lua_State* thread, int position);
/// With the methods of its kind.
Handle& push_handle(lua_State* thread, Handle handle);

/// One Lua for all the processes of a world. They share nothing that can be changed.
class LuaRuntime : public ScriptRuntime, public Sandbox {
 public:
  // What it keeps on its main stack.
  /// The metatable of each process's globals.
  static constexpr int kGlobalsMeta = 1;
  /// A Lua function that calls its first argument with the rest. A coroutine cannot begin in C.
  static constexpr int kStarter = 2;
  static constexpr int kFile = 3;

  /// `for_setup` is null if no process is going to run.
  LuaRuntime(const std::string& file, const std::string& source, const Setup* for_setup);
  static LuaRuntime& of(lua_State* thread) { return static_cast<LuaRuntime&>(Sandbox::of(thread)); }

  std::unique_ptr<ScriptProcess> new_process() override;

  const Setup* const setup;
  /// The one whose code is running.
  Process* running = nullptr;
};

}  // namespace locklab::lua
