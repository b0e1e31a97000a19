#include "protocols/lua/heap_walker.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <memory_resource>
#include <unordered_map>

namespace locklab::lua {
namespace {

constexpr size_t kLongestText = 100'000;

/// Walks the memory breadth first, and numbers each object and each variable as it is first met. Closures share
/// variables, and Lua 5.1 does not say which; so each variable is given its number as its value for a while.
class LuaHeapWalker {
 public:
  /// Without `writes` it only looks for timers, which is much quicker.
  LuaHeapWalker(LuaRuntime& runtime, int root, bool writes)
      : runtime_(runtime), main_(runtime.state()), writes_(writes) {
    lua_checkstack(main_, LUA_MINSTACK);
    numbers_.reserve(64);
    lua_createtable(main_, 64, 0);
    objects_ = lua_gettop(main_);
    lua_createtable(main_, writes ? 64 : 0, 0);
    values_ = lua_gettop(main_);
    lua_rawgeti(main_, LUA_REGISTRYINDEX, root);
    note_top();
    for (int object = 1; object <= static_cast<int>(numbers_.size()); ++object) {
      lua_rawgeti(main_, objects_, object);
      walk_top(object);
      lua_pop(main_, 1);
    }
    restore_variables();
    lua_pop(main_, 2);
  }

  std::string written;
  bool is_partial = false;
  std::vector<Slot> timers;

 private:
  struct Variable {
    /// A local of this frame; or with no thread, an upvalue of this object.
    lua_State* thread;
    int frame_or_object;
    int number;
  };

  void write(std::string_view bytes) {
    if (!writes_) return;
    is_partial |= written.size() + bytes.size() > kLongestText;
    if (!is_partial) written += bytes;
  }
  template <class T>
  void write(char tag, T value) {
    write({&tag, 1});
    write({std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value});
  }

  /// Pops the value.
  void note_top() {
    size_t size = 0;
    switch (lua_type(main_, -1)) {
      case LUA_TNIL: write("-"); break;
      case LUA_TBOOLEAN: write(lua_toboolean(main_, -1) != 0 ? "t" : "f"); break;
      case LUA_TNUMBER: write('n', lua_tonumber(main_, -1)); break;
      case LUA_TLIGHTUSERDATA: write('v', lua_touserdata(main_, -1)); break;
      case LUA_TSTRING: {
        const char* text = lua_tolstring(main_, -1, &size);
        write('s', size);
        write({text, size});
        break;
      }
      default: {
        const auto [entry, is_new] =
            numbers_.try_emplace(lua_topointer(main_, -1), static_cast<int>(numbers_.size()) + 1);
        write('o', entry->second);
        if (is_new) return lua_rawseti(main_, objects_, entry->second);
      }
    }
    lua_pop(main_, 1);
  }

  /// Pops the variable's value, and gives whether the variable is new. If so, its mark is left in the value's
  /// place.
  bool note_variable(const Variable& variable) {
    const bool is_new = writes_ && lua_type(main_, -1) != LUA_TLIGHTUSERDATA;
    if (is_new) {
      variables_.push_back(variable);
      lua_pushvalue(main_, -1);
      lua_rawseti(main_, values_, static_cast<int>(variables_.size()));
    }
    note_top();
    if (is_new) lua_pushlightuserdata(main_, std::bit_cast<void*>(variables_.size()));
    return is_new;
  }

  void restore_variables() {
    int position = 0;
    for (const Variable& variable : variables_) {
      if (variable.thread == nullptr) lua_rawgeti(main_, objects_, variable.frame_or_object);
      lua_rawgeti(main_, values_, ++position);
      if (variable.thread == nullptr) {
        lua_setupvalue(main_, -2, variable.number);
        lua_pop(main_, 1);
        continue;
      }
      lua_Debug frame;
      lua_getstack(variable.thread, variable.frame_or_object, &frame);
      lua_xmove(main_, variable.thread, 1);
      lua_setlocal(variable.thread, &frame, variable.number);
    }
  }

  void walk_top(int object) {
    write('@', lua_type(main_, -1));
    if (lua_istable(main_, -1)) return walk_table();
    if (lua_isfunction(main_, -1)) return walk_function(object);
    if (lua_isthread(main_, -1)) return walk_coroutine(lua_tothread(main_, -1));
    write({static_cast<const char*>(lua_touserdata(main_, -1)), lua_objlen(main_, -1)});
    const Handle* handle = handle_at(main_, -1);
    if (handle != nullptr && handle->kind == Handle::Kind::Timer) timers.push_back(handle->slot);
    if (handle == nullptr || !handle->has_table()) return;
    lua_getfenv(main_, -1);
    note_top();
  }

  /// Strings and numbers go in order. Other keys go as they come, which can only make equal memories look
  /// different.
  void walk_table() {
    const int table = lua_gettop(main_);
    boost::container::small_vector<std::pair<std::string_view, double>, 16> keys;
    for (lua_pushnil(main_); lua_next(main_, table) != 0;) {
      size_t size = 0;
      const int type = writes_ ? lua_type(main_, -2) : LUA_TNONE;
      if (type == LUA_TNUMBER) keys.emplace_back(std::string_view(), lua_tonumber(main_, -2));
      if (const char* text = type == LUA_TSTRING ? lua_tolstring(main_, -2, &size) : nullptr)
        keys.emplace_back(std::string_view(text, size), NAN);
      if (type != LUA_TNUMBER && type != LUA_TSTRING) {
        note_top();
        lua_pushvalue(main_, -1);
        note_top();
      } else {
        lua_pop(main_, 1);
      }
    }
    std::sort(keys.begin(), keys.end(), [](const auto& left, const auto& right) {
      return std::pair(left.first, std::bit_cast<uint64_t>(left.second)) <
             std::pair(right.first, std::bit_cast<uint64_t>(right.second));
    });
    for (const auto& [text, number] : keys) {
      if (std::isnan(number)) {
        push_text(main_, text);
      } else {
        lua_pushnumber(main_, number);
      }
      lua_pushvalue(main_, -1);
      lua_rawget(main_, table);
      note_top();
      note_top();
    }
    write('#', lua_objlen(main_, table));
    if (lua_getmetatable(main_, table) == 0) return;
    if (lua_rawequal(main_, -1, LuaRuntime::kGlobalsMeta) != 0) return lua_pop(main_, 1);
    note_top();
  }

  void walk_function(int object) {
    if (writes_) {
      lua_Debug function;
      lua_pushvalue(main_, -1);
      lua_getinfo(main_, ">S", &function);
      write('l', function.linedefined);
      write('c', lua_tocfunction(main_, -1));
    }
    for (int number = 1; lua_getupvalue(main_, -1, number) != nullptr; ++number) {
      if (note_variable({nullptr, object, number})) lua_setupvalue(main_, -2, number);
    }
  }

  void walk_coroutine(lua_State* thread) {
    lua_checkstack(thread, 2);
    lua_Debug frame;
    for (int level = 0; lua_getstack(thread, level, &frame) != 0; ++level) {
      lua_getinfo(thread, "fl", &frame);
      lua_xmove(thread, main_, 1);
      const bool is_tail_call = lua_isnil(main_, -1);
      // Lua counts the tail calls that have led here, but nothing is left of them.
      if (is_tail_call) {
        lua_pop(main_, 1);
        continue;
      }
      note_top();
      write('p', frame.currentline);
      is_partial |= frame.currentline > 0 && runtime_.site(frame.currentline).hides_values;
      for (int number = 1; lua_getlocal(thread, &frame, number) != nullptr; ++number) {
        lua_xmove(thread, main_, 1);
        if (!note_variable({thread, level, number})) continue;
        lua_xmove(main_, thread, 1);
        lua_setlocal(thread, &frame, number);
      }
    }
  }

  LuaRuntime& runtime_;
  lua_State* const main_;
  const bool writes_;
  /// Two tables on the stack: the objects by number, and the variables' true values.
  int objects_ = 0;
  int values_ = 0;
  std::pmr::monotonic_buffer_resource room_{4096};
  std::pmr::unordered_map<const void*, int> numbers_{&room_};
  std::vector<Variable> variables_;
};

}  // namespace

std::optional<std::string> write_out(LuaRuntime& runtime, int root) {
  LuaHeapWalker walker(runtime, root, true);
  return walker.is_partial ? std::nullopt : std::optional(std::move(walker.written));
}

std::optional<std::vector<Slot>> timers_in_reach(LuaRuntime& runtime, int root) {
  LuaHeapWalker walker(runtime, root, false);
  return walker.is_partial ? std::nullopt : std::optional(std::move(walker.timers));
}

}  // namespace locklab::lua
