#include "sim/servers/redis/interpreter.hpp"
#include <fmt/format.h>
#include <sha1.h>
#include <cmath>
#include <map>
#include "results/errors.hpp"
#include "sim/lua/sandbox.hpp"
#include "sim/lua/unknown.hpp"

namespace locklab::redis_model {
namespace {

using lua::push_text;
using lua::Sandbox;
using lua::text_at;

constexpr int kDeepestReply = 16;
constexpr size_t kLargestReply = 1'000'000;
constexpr size_t kMostScripts = 256;

// Redis has more than this. A script that reaches for the rest must stop the check: an error reply would be a
// guess. Nothing in it can be written, so no run leaves anything for the next. It returns the scripts' environment.
constexpr std::string_view kRedisPrelude = R"(
local call, unmodelled, sha1 = ...
local function sealed(contents, on_missing)
  return setmetatable({}, {
    __index = setmetatable(contents, {__index = function(_, key) on_missing(tostring(key)) end}),
    __newindex = function() error('Attempt to modify a readonly table') end,
    __metatable = false,
  })
end
redis = {
  pcall = call,
  call = function(...)
    local reply = call(...)
    if type(reply) == 'table' and reply.err then error(reply.err, 0) end
    return reply
  end,
  error_reply = function(text) return {err = text} end,
  status_reply = function(text) return {ok = text} end,
  replicate_commands = function() return true end,
  sha1hex = sha1,
  log = function() end,
  LOG_DEBUG = 0, LOG_VERBOSE = 1, LOG_NOTICE = 2, LOG_WARNING = 3,
}
for _, name in ipairs{'redis', 'math', 'string', 'table', 'coroutine', 'cjson', 'cmsgpack', 'struct', 'bit'} do
  _G[name] = sealed(_G[name] or {}, function(key) unmodelled(name .. '.' .. key) end)
end
for _, name in ipairs{'load', 'loadstring', 'collectgarbage', 'gcinfo', 'rawset', 'rawequal', 'getmetatable'} do
  _G[name] = function() unmodelled(name) end
end
_G = sealed(_G, function(name) error("Script attempted to access nonexistent global variable '" .. name .. "'") end)
return _G
)";

thread_local const std::function<Value(const Command&)>* current_call = nullptr;

void push_reply(lua_State* thread, const Value& value) {
  lua_checkstack(thread, 3);
  switch (value.kind) {
    case Value::Kind::Nil: return lua_pushboolean(thread, 0);
    case Value::Kind::Integer: return lua_pushnumber(thread, static_cast<double>(value.number));
    case Value::Kind::Text: return push_text(thread, value.text);
    case Value::Kind::Unknown: return lua::push_unknown(thread, value);
    case Value::Kind::Status:
    case Value::Kind::Error:
      lua_newtable(thread);
      push_text(thread, value.text);
      return lua_setfield(thread, -2, value.failed() ? "err" : "ok");
    case Value::Kind::List: break;
  }
  lua_newtable(thread);
  int position = 0;
  for (const Value& item : value.items) {
    push_reply(thread, item);
    lua_rawseti(thread, -2, ++position);
  }
}

/// Turns what a script returns into a reply.
class ReplyReader {
 public:
  explicit ReplyReader(lua_State* thread) : thread_(thread) {}

  Value pop(int depth = 0) {
    Value reply;
    const int type = lua_type(thread_, -1);
    if (type == LUA_TSTRING) reply = Value::string(text_at(thread_, -1));
    if (type == LUA_TNUMBER) reply = Value::integer(std::llround(std::trunc(lua_tonumber(thread_, -1))));
    if (type == LUA_TBOOLEAN && lua_toboolean(thread_, -1) != 0) reply = Value::integer(1);
    if (type == LUA_TTABLE) reply = table(depth);
    if (const lua::Unknown* unknown = lua::unknown_at(thread_, -1)) reply = unknown->value();
    lua_pop(thread_, 1);
    if ((size_ += 1 + reply.text.size()) > kLargestReply) throw BadInput("a script's reply is over 1 MB");
    return reply;
  }

 private:
  Value table(int depth) {
    if (depth > kDeepestReply || lua_checkstack(thread_, 2) == 0)
      throw BadInput("a script's reply is nested too deeply");
    for (const auto& [field, kind] : {std::pair{"err", Value::Kind::Error}, std::pair{"ok", Value::Kind::Status}}) {
      lua_pushstring(thread_, field);
      lua_rawget(thread_, -2);
      const Value found = pop(depth + 1);
      if (found.kind == Value::Kind::Text) return {kind, 0, found.text, {}};
    }
    Value list = Value::list({});
    for (int position = 1; lua_rawgeti(thread_, -1, position), !lua_isnil(thread_, -1); ++position) {
      list.items.push_back(pop(depth + 1));
    }
    lua_pop(thread_, 1);
    return list;
  }

  lua_State* thread_;
  size_t size_ = 0;
};

Value serve_call(lua_State* thread) {
  Command command;
  command.reserve(static_cast<size_t>(lua_gettop(thread)));
  size_t size = 0;
  for (int position = 1; position <= lua_gettop(thread); ++position) {
    if (lua::unknown_at(thread, position) != nullptr) lua::refuse_to_compute();
    const int type = lua_type(thread, position);
    if (type != LUA_TNUMBER && type != LUA_TSTRING) {
      return Value::error("ERR Lua redis lib command arguments must be strings or integers");
    }
    command.push_back(type == LUA_TNUMBER ? fmt::format("{:.17g}", lua_tonumber(thread, position))
                                          : text_at(thread, position));
    if ((size += command.back().size()) > kLargestCommand) throw BadInput("a command is over 64 kB");
  }
  if (command.empty()) return Value::error("ERR Please specify at least one argument for this redis lib call");
  return (*current_call)(command);
}

int on_call(lua_State* thread) {
  push_reply(thread, serve_call(thread));
  return 1;
}

int on_unmodelled(lua_State* thread) { throw BadInput(text_at(thread, 1) + " is not modelled"); }

int on_sha1(lua_State* thread) {
  if (lua::unknown_at(thread, 1) != nullptr) lua::refuse_to_compute();
  push_text(thread, sha1_of(text_at(thread, 1)));
  return 1;
}

/// Its stack holds the scripts' environment, and then each compiled script.
class Interpreter {
 public:
  Interpreter() {
    for (const lua_CFunction function :
         {Sandbox::guarded<on_call>, Sandbox::guarded<on_unmodelled>, Sandbox::guarded<on_sha1>}) {
      lua_pushcfunction(sandbox_.state(), function);
    }
    sandbox_.run_prelude(kRedisPrelude, 3);
    lua_checkstack(sandbox_.state(), kMostScripts + LUA_MINSTACK);
  }

  bool is_full() const { return positions_.size() >= kMostScripts; }

  void compile(const std::string& script) {
    if (positions_.contains(script)) return;
    if (script.starts_with("#!")) throw BadInput("a script with flags (#!) is not modelled");
    if (const auto complaint = sandbox_.compile(script))
      throw BadInput("the script does not compile: " + *complaint);
    lua_pushvalue(sandbox_.state(), 1);
    lua_setfenv(sandbox_.state(), -2);
    positions_[script] = lua_gettop(sandbox_.state());
  }

  Value run(const std::string& script, std::span<const std::string> keys, std::span<const std::string> args) {
    lua_State* const main = sandbox_.state();
    set_list("KEYS", keys);
    set_list("ARGV", args);
    lua_State* const thread = lua_newthread(main);
    lua_pushvalue(main, positions_.at(script));
    lua_xmove(main, thread, 1);
    sandbox_.renew_allowance();
    const bool has_run = sandbox_.resume(thread, 0) == 0;
    if (has_run) lua_settop(thread, 1);
    lua_xmove(thread, main, 1);
    Value reply = ReplyReader(main).pop();
    lua_pop(main, 1);
    if (has_run || reply.failed()) return reply;
    const bool has_code = reply.text.starts_with("ERR ") || reply.text.starts_with("WRONGTYPE ");
    return Value::error(has_code ? reply.text : "ERR " + sandbox_.readable(reply.text));
  }

 private:
  void set_list(const char* name, std::span<const std::string> words) {
    lua_createtable(sandbox_.state(), static_cast<int>(words.size()), 0);
    int position = 0;
    for (const std::string& word : words) {
      push_text(sandbox_.state(), word);
      lua_rawseti(sandbox_.state(), -2, ++position);
    }
    lua_setglobal(sandbox_.state(), name);
  }

  Sandbox sandbox_{"script"};
  std::map<std::string, int> positions_;
};

/// To make one takes many times as long as to run a script, so each thread keeps its own.
thread_local std::unique_ptr<Interpreter> kept;

}  // namespace

void compile(const std::string& script) {
  if (!kept || kept->is_full()) kept = std::make_unique<Interpreter>();
  kept->compile(script);
}

Value run_script(const std::string& script, std::span<const std::string> keys, std::span<const std::string> args,
                 const std::function<Value(const Command&)>& call) {
  compile(script);
  current_call = &call;
  // One that throws has been stopped for good, and is not kept.
  std::unique_ptr<Interpreter> interpreter = std::move(kept);
  Value reply = interpreter->run(script, keys, args);
  kept = std::move(interpreter);
  return reply;
}

std::string sha1_of(std::string_view text) {
  std::array<char, SHA1_DIGEST_STRING_LENGTH> hex{};
  return SHA1Data(reinterpret_cast<const uint8_t*>(text.data()), text.size(), hex.data());
}

}  // namespace locklab::redis_model
