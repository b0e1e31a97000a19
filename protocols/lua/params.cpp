#include "protocols/lua/params.hpp"

#include "protocols/lua/process.hpp"
#include "results/errors.hpp"
#include "results/text.hpp"

namespace locklab::lua {
namespace {

constexpr const char* kParamsMeta = "params";

int read_param(lua_State* thread) {
  const LuaRuntime& runtime = LuaRuntime::of(thread);
  const std::string name = text_at(thread, 2);
  if (const auto param = runtime.setup->params.find(name); param != runtime.setup->params.end()) {
    runtime.running->client().note_read(name);
    push_param(thread, param->second);
    return 1;
  }
  if (runtime.setup->is_format_1) return 0;
  std::vector<std::string> declared;
  for (const auto& [other, value] : runtime.setup->params) declared.push_back(other);
  if (declared.empty())
    throw BadInput("the lock reads c.params." + shortened(name, 60) + ", and declares no params");
  throw BadInput(unknown_name("parameter", shortened(name, 60), declared));
}

}  // namespace

void push_param(lua_State* thread, const ParamValue& value) {
  if (const auto* duration = std::get_if<Duration>(&value))
    lua_pushnumber(thread, static_cast<double>(duration->count()));
  if (const auto* flag = std::get_if<bool>(&value)) lua_pushboolean(thread, *flag ? 1 : 0);
  if (const auto* number = std::get_if<double>(&value)) lua_pushnumber(thread, *number);
  if (const auto* text = std::get_if<std::string>(&value)) push_text(thread, *text);
}

void push_params(lua_State* thread) {
  lua_newtable(thread);
  if (luaL_newmetatable(thread, kParamsMeta) != 0) {
    lua_pushcfunction(thread, Sandbox::guarded<read_param>);
    lua_setfield(thread, -2, "__index");
    lua_pushboolean(thread, 0);
    lua_setfield(thread, -2, "__metatable");
  }
  lua_setmetatable(thread, -2);
}

int reveal_params(lua_State* thread) {
  lua_settop(thread, 1);
  luaL_getmetatable(thread, kParamsMeta);
  if (lua_getmetatable(thread, 1) != 0 && lua_rawequal(thread, -1, -2) != 0) {
    const LuaRuntime& runtime = LuaRuntime::of(thread);
    for (const auto& [name, value] : runtime.setup->params) {
      runtime.running->client().note_read(name);
      push_text(thread, name);
      lua_rawget(thread, 1);
      const bool is_set = !lua_isnil(thread, -1);
      lua_pop(thread, 1);
      if (is_set) continue;
      push_text(thread, name);
      push_param(thread, value);
      lua_rawset(thread, 1);
    }
  }
  lua_settop(thread, 1);
  return 1;
}

}  // namespace locklab::lua
