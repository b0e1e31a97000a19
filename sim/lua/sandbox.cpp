#include "sim/lua/sandbox.hpp"
#include <fmt/format.h>
#include <map>
#include <mutex>
#include <regex>
#include <utility>
#include "results/errors.hpp"
#include "results/ids.hpp"
#include "sim/base/value.hpp"
#include "sim/lua/unknown.hpp"

namespace locklab::lua {
namespace {

constexpr int kInstructionsPerHook = 10'000;
constexpr int kInstructionsPerResume = 200;
constexpr int64_t kMostInstructions = 20'000'000;
/// Lua's matcher recurses for each item of a pattern, with no limit of its own.
constexpr size_t kLongestPattern = 2'000;
constexpr size_t kMostBytes = size_t{256} << 20U;

// It leaves the globals that all code gets. Addresses differ between runs, so nothing may show one or depend on
// one.
constexpr std::string_view kCommonPrelude = R"(
local stop, is_unknown, check_error = ...
local type_of, to_string, to_number, raw_next, raw_pcall = type, tostring, tonumber, next, pcall
local metatable_of, set_metatable, raw_get = debug.getmetatable, setmetatable, rawget
local is_plain = {['nil'] = true, boolean = true, number = true, string = true}

function type(value) return is_unknown(value) and 'number' or type_of(value) end
function tonumber(value, base) return is_unknown(value) and value or to_number(value, base) end
function tostring(value)
  if is_plain[type_of(value)] or raw_get(metatable_of(value) or {}, '__tostring') then return to_string(value) end
  if is_unknown(value) then check_error('userdata') end
  stop('tostring of a ' .. type_of(value) .. ' gives an address, which differs between runs')
end
local function known(key)
  if is_unknown(key) then check_error('userdata') end
  return key
end
local raw_set = rawset
function rawget(list, key) return raw_get(list, known(key)) end
function rawset(list, key, value) return raw_set(list, known(key), value) end

function next(list, after)
  local key, value = raw_next(list, known(after))
  if not is_plain[type_of(key)] then
    stop('this walks a table whose keys are ' .. type_of(key) .. 's, in an order that differs between runs')
  end
  return key, value
end
local checked_next = next
function pairs(list) return checked_next, list, nil end
function setmetatable(list, metatable)
  if type_of(metatable) == 'table' and raw_get(metatable, '__mode') then
    stop('what a weak table holds differs between runs')
  end
  return set_metatable(list, metatable)
end
local function checked(ok, ...)
  if not ok then check_error((...)) end
  return ok, ...
end
function pcall(...) return checked(raw_pcall(...)) end
local function handled(handler, ok, ...)
  if ok then return ok, ... end
  return false, handler((...))
end
function xpcall(body, handler) return handled(handler, pcall(body)) end

metatable_of('').__metatable = false
debug, coroutine, dofile, loadfile, load, loadstring, getfenv, setfenv, newproxy, print = nil
collectgarbage, gcinfo, rawequal, string.dump, table.foreach, math.random, math.randomseed = nil
)";

int stop_with_message(lua_State* thread) { throw BadInput(text_at(thread, 1)); }

int tell_if_unknown(lua_State* thread) {
  lua_pushboolean(thread, unknown_at(thread, 1) != nullptr ? 1 : 0);
  return 1;
}

int check_caught_error(lua_State* thread) {
  check_error(thread, text_at(thread, 1));
  return 0;
}

enum class StringFunction : uint8_t { Other, Matches, Finds, Formats };

std::string_view string_at(lua_State* thread, int position) {
  size_t size = 0;
  const char* text = lua_type(thread, position) == LUA_TSTRING ? lua_tolstring(thread, position, &size) : "";
  return {text, size};
}

int refuse_pattern(lua_State* /*thread*/) {
  throw BadInput(fmt::format("a pattern is over {} bytes long", kLongestPattern));
}

/// Stands before one of Lua's string functions, which is its first upvalue.
int checked_string_function(lua_State* thread) {
  const auto kind = static_cast<StringFunction>(lua_tointeger(thread, lua_upvalueindex(2)));
  const bool has_pattern =
      kind == StringFunction::Matches || (kind == StringFunction::Finds && lua_toboolean(thread, 4) == 0);
  if (has_pattern && string_at(thread, 2).size() > kLongestPattern) return Sandbox::guarded<refuse_pattern>(thread);
  // A format leaves a text whole, unless it has a precision.
  if (kind != StringFunction::Formats || string_at(thread, 1).find('.') != std::string_view::npos) {
    for (int position = lua_gettop(thread); position > 0; --position) {
      if (find_token_mark(string_at(thread, position)) != std::string_view::npos)
        Sandbox::of(thread).has_transformed_a_token = true;
    }
  }
  return lua_tocfunction(thread, lua_upvalueindex(1))(thread);
}

int append_to_string(lua_State* /*thread*/, const void* bytes, size_t size, void* text) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  return 0;
}

std::string pop_bytecode(lua_State* thread) {
  std::string bytecode;
  lua_dump(thread, append_to_string, &bytecode);
  lua_pop(thread, 1);
  return bytecode;
}

/// A margin makes hundreds of sandboxes, and to compile their preludes would be most of its work.
std::string prelude_bytecode(lua_State* thread, std::string_view source) {
  static std::mutex mutex;
  static std::map<std::string_view, std::string> compiled;
  const std::scoped_lock guard(mutex);
  std::string& bytecode = compiled[source];
  if (bytecode.empty()) {
    invariant(luaL_loadbuffer(thread, source.data(), source.size(), "=locklab") == 0, "a prelude compiles");
    bytecode = pop_bytecode(thread);
  }
  return bytecode;
}

}  // namespace

Sandbox::Sandbox(std::string place) : place_(std::move(place)), state_(lua_newstate(allocate, this), lua_close) {
  if (!state_) throw std::bad_alloc();
  for (const lua_CFunction open : {luaopen_base, luaopen_string, luaopen_table, luaopen_math, luaopen_debug}) {
    lua_pushcfunction(state(), open);
    lua_call(state(), 0, 0);
  }
  guard_string_library();
  lua_pushcfunction(state(), guarded<stop_with_message>);
  lua_pushcfunction(state(), tell_if_unknown);
  lua_pushcfunction(state(), guarded<check_caught_error>);
  run_prelude(kCommonPrelude, 3);
  lua_pop(state(), 1);
}

void Sandbox::guard_string_library() {
  lua_getglobal(state(), "string");
  for (lua_pushnil(state()); lua_next(state(), -2) != 0;) {
    const std::string_view name = string_at(state(), -2);
    const StringFunction kind = name == "find"                             ? StringFunction::Finds
                                : name == "format"                         ? StringFunction::Formats
                                : name == "match" || name.starts_with('g') ? StringFunction::Matches
                                                                           : StringFunction::Other;
    lua_pushinteger(state(), index(kind));
    lua_pushcclosure(state(), checked_string_function, 2);
    lua_pushvalue(state(), -2);
    lua_insert(state(), -2);
    lua_rawset(state(), -4);
  }
  lua_pop(state(), 1);
}

Sandbox& Sandbox::of(lua_State* thread) {
  void* sandbox = nullptr;
  lua_getallocf(thread, &sandbox);
  return *static_cast<Sandbox*>(sandbox);
}

void* Sandbox::allocate(void* sandbox, void* block, size_t old_size, size_t new_size) {
  Sandbox& me = *static_cast<Sandbox*>(sandbox);
  if (me.is_in_lua_ && new_size > old_size && new_size - old_size > kMostBytes - std::min(me.bytes_, kMostBytes)) {
    me.is_out_of_memory_ = true;
    return nullptr;
  }
  me.bytes_ += new_size - old_size;
  if (new_size != 0) return std::realloc(block, new_size);
  std::free(block);
  return nullptr;
}

std::optional<std::string> Sandbox::compile(std::string_view source) {
  if (source.starts_with(LUA_SIGNATURE[0])) return place_ + ":1: bytecode is not allowed; give the source";
  if (luaL_loadbuffer(state(), source.data(), source.size(), "=code") != 0) {
    const std::string complaint = text_at(state(), -1);
    lua_pop(state(), 1);
    return place_ + complaint.substr(std::min(complaint.find(':'), complaint.size()));
  }
  load_numbered(pop_bytecode(state()));
  return std::nullopt;
}

void Sandbox::load_numbered(std::string bytecode) {
  number_instructions(bytecode, sites_);
  invariant(luaL_loadbuffer(state(), bytecode.data(), bytecode.size(), "") == 0, "numbered code loads");
}

void Sandbox::run_prelude(std::string_view source, int arguments) {
  const size_t first = sites_.size();
  load_numbered(prelude_bytecode(state(), source));
  for (size_t number = first; number < sites_.size(); ++number) sites_[number].line = 0;
  lua_insert(state(), -1 - arguments);
  invariant(lua_pcall(state(), arguments, 1, 0) == 0, "a prelude runs");
}

void Sandbox::renew_allowance() {
  instructions_left_ = kMostInstructions;
  has_transformed_a_token = false;
}

void Sandbox::set_hook(lua_State* thread) const {
  // Once the code is stopped every instruction fails, so that no pcall can carry on.
  lua_sethook(thread, on_hook, LUA_MASKCOUNT | (has_unknowns_ ? LUA_MASKLINE : 0),
              failure_ ? 1 : kInstructionsPerHook);
}

void Sandbox::watch_unknowns(lua_State* thread) {
  has_unknowns_ = true;
  set_hook(thread);
}

int Sandbox::on_count(lua_State* thread) {
  if ((of(thread).instructions_left_ -= kInstructionsPerHook) < 0) throw BadInput("this code does not end");
  return 0;
}

void Sandbox::on_hook(lua_State* thread, lua_Debug* where) {
  if (where->event == LUA_HOOKLINE) {
    guarded<before_instruction>(thread);
  } else {
    guarded<on_count>(thread);
  }
}

void Sandbox::stop(lua_State* thread, const std::exception_ptr& cause) {
  const uint32_t line = line_of(thread);
  const std::string where = line == 0 ? place_ : fmt::format("{}:{}", place_, line);
  try {
    std::rethrow_exception(cause);
  } catch (const BadInput& error) {
    failure_ = std::make_exception_ptr(BadInput(where + ": " + error.what()));
  } catch (const Inconclusive& error) {
    failure_ = std::make_exception_ptr(Inconclusive(where + ": " + error.what()));
  } catch (...) {
    failure_ = cause;
  }
  set_hook(thread);
}

std::optional<int> Sandbox::attempt(lua_State* thread, lua_CFunction function) {
  const bool was_in_lua = std::exchange(is_in_lua_, false);
  std::optional<int> results;
  try {
    if (!failure_ && (is_out_of_memory_ || bytes_ > kMostBytes)) {
      throw BadInput(fmt::format("this code takes more than {} MB of memory", kMostBytes >> 20U));
    }
    if (!failure_) results = function(thread);
  } catch (...) {
    stop(thread, std::current_exception());
  }
  is_in_lua_ = was_in_lua;
  return results;
}

int Sandbox::resume(lua_State* thread, int arguments) {
  // Setting the hook starts its count anew, so a loop that yields often would never reach it.
  instructions_left_ -= kInstructionsPerResume;
  if (instructions_left_ < 0) attempt(thread, on_count);
  set_hook(thread);
  watcher_(thread);
  is_in_lua_ = true;
  const int status = lua_resume(thread, arguments);
  is_in_lua_ = false;
  watcher_(nullptr);
  attempt(thread, [](lua_State*) { return 0; });
  if (std::exchange(is_yielding_, false) && status != LUA_YIELD) {
    attempt(thread, [](lua_State*) -> int {
      throw BadInput("Lua 5.1 cannot wait, or pcall, inside a metamethod, an iterator, a sort or a gsub");
    });
  }
  if (status > LUA_YIELD) {
    attempt(thread, [](lua_State* failed) {
      check_error(failed, text_at(failed, -1));
      return 0;
    });
  }
  if (failure_) std::rethrow_exception(failure_);
  return status;
}

uint32_t Sandbox::line_of(lua_State* thread) const {
  lua_Debug frame;
  // Lua takes as long to find a level as the level is deep.
  for (int level = 0; level < 100 && lua_getstack(thread, level, &frame) != 0; ++level) {
    lua_getinfo(thread, "l", &frame);
    if (frame.currentline > 0 && site(frame.currentline).line != 0) return site(frame.currentline).line;
  }
  return outer_line_;
}

std::string Sandbox::readable(std::string_view message) const {
  static const std::regex origin(R"((code|locklab):(\d{1,9}): )");
  std::cmatch match;
  const char* const end = message.data() + std::min<size_t>(message.size(), 32);
  if (!std::regex_search(message.data(), end, match, origin, std::regex_constants::match_continuous)) {
    return std::string(message);
  }
  const size_t number = std::stoul(match[2]);
  const std::string rest(message.substr(static_cast<size_t>(match.length())));
  return number < sites_.size() && sites_[number].line != 0
             ? fmt::format("{}:{}: {}", place_, sites_[number].line, rest)
             : rest;
}

std::string text_at(lua_State* thread, int position) {
  size_t size = 0;
  const char* text = lua_tolstring(thread, position, &size);
  return text == nullptr ? "" : std::string(text, size);
}

void push_text(lua_State* thread, std::string_view text) { lua_pushlstring(thread, text.data(), text.size()); }

}  // namespace locklab::lua
