#include "sim/lua/unknown.hpp"
#include <new>
#include "results/errors.hpp"
#include "sim/lua/sandbox.hpp"

namespace locklab::lua {
namespace {

// In the registry: an unknown that a number stands in for during one instruction, and its local's number.
constexpr const char* kSetAside = "unknown";
constexpr const char* kItsLocal = "its local";

struct Reading {
  const Unknown* unknown = nullptr;
  std::optional<double> number{};
};

Reading read_operand(lua_State* thread, const lua_Debug& frame, const Site::Operand& operand) {
  if (operand.local == 0 || lua_getlocal(thread, &frame, operand.local) == nullptr)
    return {.number = operand.number};
  Reading reading{unknown_at(thread, -1)};
  if (lua_type(thread, -1) == LUA_TNUMBER) reading.number = lua_tonumber(thread, -1);
  lua_pop(thread, 1);
  return reading;
}

void stand_in(lua_State* thread, const lua_Debug& frame, int local, int64_t number) {
  lua_getlocal(thread, &frame, local);
  lua_setfield(thread, LUA_REGISTRYINDEX, kSetAside);
  lua_pushinteger(thread, local);
  lua_setfield(thread, LUA_REGISTRYINDEX, kItsLocal);
  lua_pushnumber(thread, static_cast<double>(number));
  lua_setlocal(thread, &frame, local);
}

void put_back(lua_State* thread, const lua_Debug& frame) {
  lua_getfield(thread, LUA_REGISTRYINDEX, kItsLocal);
  const auto local = static_cast<int>(lua_tointeger(thread, -1));
  lua_pop(thread, 1);
  if (local == 0) return;
  lua_getfield(thread, LUA_REGISTRYINDEX, kSetAside);
  lua_setlocal(thread, &frame, local);
  lua_pushinteger(thread, 0);
  lua_setfield(thread, LUA_REGISTRYINDEX, kItsLocal);
}

}  // namespace

void push_unknown(lua_State* thread, const Value& value) {
  new (lua_newuserdata(thread, sizeof(Unknown))) Unknown{.least = value.least(), .most = value.number};
  Sandbox::of(thread).watch_unknowns(thread);
}

const Unknown* unknown_at(lua_State* thread, int position) {
  if (lua_type(thread, position) != LUA_TUSERDATA || lua_objlen(thread, position) != sizeof(Unknown))
    return nullptr;
  const auto* unknown = static_cast<const Unknown*>(lua_touserdata(thread, position));
  return unknown->tag == Unknown::kTag ? unknown : nullptr;
}

void refuse_to_compute() {
  throw Inconclusive(
      "this computes with the time that a key has left, which a proof cannot follow; only return it, "
      "compare it with 0, sleep on it or wait on it, or use search");
}

void check_error(lua_State* thread, const std::string& message) {
  for (const char* sign : {"userdata", "'for' ", "invalid value"}) {
    if (Sandbox::of(thread).has_unknowns() && message.find(sign) != std::string::npos) refuse_to_compute();
  }
}

int before_instruction(lua_State* thread) {
  lua_Debug frame;
  lua_getstack(thread, 0, &frame);
  lua_getinfo(thread, "l", &frame);
  put_back(thread, frame);

  const Site& site = Sandbox::of(thread).site(frame.currentline);
  if (site.kind < Site::Kind::Equals) return 0;
  const Reading left = read_operand(thread, frame, site.left);
  const Reading right = read_operand(thread, frame, site.right);
  const Unknown* unknown = left.unknown != nullptr ? left.unknown : right.unknown;
  if (unknown == nullptr) return 0;
  if (site.kind == Site::Kind::Indexes || (left.unknown != nullptr && right.unknown != nullptr))
    refuse_to_compute();

  const std::optional<double> number = left.unknown != nullptr ? right.number : left.number;
  if (!number) return 0;
  if (*number >= static_cast<double>(unknown->least) && *number <= static_cast<double>(unknown->most)) {
    refuse_to_compute();
  }
  stand_in(thread, frame, left.unknown != nullptr ? site.left.local : site.right.local, unknown->most);
  return 0;
}

}  // namespace locklab::lua
