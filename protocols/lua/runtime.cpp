#include "protocols/lua/runtime.hpp"
#include <new>
#include "protocols/lua/calls.hpp"
#include "protocols/lua/params.hpp"
#include "protocols/lua/process.hpp"
#include "results/errors.hpp"

namespace locklab::lua {
namespace {

// A table is walked in the order of its keys, so that tables with the same contents behave alike.
constexpr std::string_view kLockPrelude = R"(
local protect, new_library, reveal = ...
local raw_next, type, sort, raw_get = next, type, table.sort, rawget

local function is_before(left, right)
  if type(left) ~= type(right) then return type(left) < type(right) end
  if type(left) == 'boolean' then return right and not left end
  return left < right
end
function rawget(list, key) return raw_get(reveal(list), key) end
function next(list, after)
  local first
  for key in raw_next, reveal(list) do
    if (after == nil or is_before(after, key)) and (first == nil or is_before(key, first)) then first = key end
  end
  if first == nil then return nil end
  return first, raw_get(list, first)
end
function pairs(list)
  local keys, at = {}, 0
  for key in raw_next, reveal(list) do keys[#keys + 1] = key end
  sort(keys, is_before)
  return function()
    repeat at = at + 1 until keys[at] == nil or raw_get(list, keys[at]) ~= nil
    if keys[at] ~= nil then return keys[at], raw_get(list, keys[at]) end
  end
end

pcall = protect
local function handled(handler, ok, ...)
  if ok then return ok, ... end
  return false, handler((...))
end
function xpcall(body, handler) return handled(handler, protect(body)) end
function print() end

for number, name in ipairs{'math', 'string', 'table'} do
  _G[name] = new_library(number, {
    __index = _G[name],
    __newindex = function() error('the library ' .. name .. ' cannot be changed', 2) end,
    __metatable = false,
  })
end
-- All processes look their globals up here, so none may get hold of the table itself.
local shared = _G
_G = nil
return {__index = shared, __metatable = false}
)";

int new_library(lua_State* thread) {
  new (lua_newuserdata(thread, sizeof(Handle)))
      Handle{Handle::Kind::Library, static_cast<Slot>(lua_tointeger(thread, 1))};
  lua_pushvalue(thread, 2);
  lua_setmetatable(thread, -2);
  return 1;
}

}  // namespace

Handle* handle_at(lua_State* thread, int position) {
  const bool is_handle =
      lua_type(thread, position) == LUA_TUSERDATA && lua_objlen(thread, position) == sizeof(Handle);
  return is_handle ? static_cast<Handle*>(lua_touserdata(thread, position)) : nullptr;
}

Handle& push_handle(lua_State* thread, Handle handle) {
  Handle& pushed = *new (lua_newuserdata(thread, sizeof(Handle))) Handle(handle);
  push_methods(thread, handle.kind);
  lua_setmetatable(thread, -2);
  return pushed;
}

LuaRuntime::LuaRuntime(const std::string& file, const std::string& source, const Setup* for_setup)
    : Sandbox(file), setup(for_setup) {
  lua_pushcfunction(state(), guarded<protect>);
  lua_pushcfunction(state(), new_library);
  lua_pushcfunction(state(), guarded<reveal_params>);
  run_prelude(kLockPrelude, 3);
  run_prelude("return function(body, ...) return body(...) end", 0);
  if (const std::optional<std::string> complaint = compile(source)) throw BadInput(*complaint);
}

std::unique_ptr<ScriptProcess> LuaRuntime::new_process() { return std::make_unique<Process>(*this); }

}  // namespace locklab::lua
