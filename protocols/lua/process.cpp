#include "protocols/lua/process.hpp"
#include <fmt/format.h>
#include <xxhash.h>
#include <cmath>
#include <regex>
#include "protocols/lua/answers.hpp"
#include "protocols/lua/calls.hpp"
#include "protocols/lua/heap_walker.hpp"
#include "protocols/lua/params.hpp"
#include "results/errors.hpp"
#include "results/text.hpp"
#include "sim/lua/unknown.hpp"

namespace locklab::lua {
namespace {

constexpr size_t kDeepestPcall = 200;

Process& process_of(Client& client) { return static_cast<Process&>(client.script()); }

std::string hint_for(const std::string& message) {
  static const std::regex withheld(
      "global "
      "'(os|io|require|package|module|debug|coroutine|load|loadstring|loadfile|dofile|getfenv|setfenv|"
      "collectgarbage)'");
  if (message.find("field 'random") != std::string::npos)
    return "; use c:token(), or c:sleep(low, high) for jitter";
  if (message.find("global 'redis'") != std::string::npos)
    return "; that is for scripts, and a lock says c:call(...)";
  if (!std::regex_search(message, withheld)) return "";
  return "; a lock reaches no files, programs or other code, and has its time from c:now() and c:wall()";
}

[[noreturn]] void fail(const Sandbox& sandbox, lua_State* failed) {
  const std::string message = lua_isstring(failed, -1) != 0 ? shortened(sandbox.readable(text_at(failed, -1)), 300)
                                                            : "an error that is no text";
  const std::string place = message.starts_with(sandbox.place() + ":")
                                ? ""
                                : fmt::format("{}:{}: ", sandbox.place(), sandbox.line_of(failed));
  throw BadInput(place + message + hint_for(message));
}

/// Lua takes any number for true, and Redis says no with a 0.
bool answer_in(lua_State* returned, const Process& process, const char* name) {
  if (lua_type(returned, 1) != LUA_TNUMBER && unknown_at(returned, 1) == nullptr)
    return lua_toboolean(returned, 1) != 0;
  lua_Debug function;
  process.push(returned, Process::kLock);
  lua_getfield(returned, -1, name);
  lua_getinfo(returned, ">S", &function);
  const Sandbox& sandbox = Sandbox::of(returned);
  throw BadInput(fmt::format("{}:{}: {} returned a number, and in Lua even 0 is true; return true or false",
                             sandbox.place(), sandbox.site(std::max(function.linedefined, 0)).line, name));
}

}  // namespace

Process::Process(LuaRuntime& runtime) : runtime_(runtime) {
  lua_State* const main = runtime.state();
  lua_createtable(main, kStacks, 0);
  for (int part = kGlobals; part <= kStacks; ++part) {
    lua_newtable(main);
    lua_rawseti(main, -2, part);
  }
  root_ = luaL_ref(main, LUA_REGISTRYINDEX);

  push(main, kGlobals);
  lua_pushvalue(main, -1);
  lua_setfield(main, -2, "_G");
  lua_pushvalue(main, LuaRuntime::kGlobalsMeta);
  lua_setmetatable(main, -2);
  lua_setfenv(main, LuaRuntime::kFile);

  wake();
  lua_pushvalue(main, LuaRuntime::kFile);
  CoroutineStack stack = begin("file", 1);
  invariant(advance(stack, 1), "a file has no client to wait with");
  lua_settop(stack[0], 1);
  lua_rawgeti(main, LUA_REGISTRYINDEX, root_);
  lua_xmove(stack[0], main, 1);
  lua_rawseti(main, -2, kLock);
  lua_pop(main, 1);
  forget(kNo<Slot>);
}

Process::~Process() { luaL_unref(runtime_.state(), LUA_REGISTRYINDEX, root_); }

void Process::push(lua_State* thread, Part part) const {
  lua_checkstack(thread, LUA_MINSTACK);
  lua_rawgeti(thread, LUA_REGISTRYINDEX, root_);
  lua_rawgeti(thread, -1, part);
  lua_remove(thread, -2);
}

void Process::push_entry(lua_State* thread, Part part, Slot slot) const {
  push(thread, part);
  lua_rawgeti(thread, -1, static_cast<int>(index(slot)) + 1);
  lua_remove(thread, -2);
}

void Process::store(lua_State* thread, Part part, Slot slot) const {
  push(thread, part);
  lua_insert(thread, -2);
  lua_rawseti(thread, -2, static_cast<int>(index(slot)) + 1);
  lua_pop(thread, 1);
}

void Process::push_stack(lua_State* thread) const {
  push_entry(thread, kStacks, client_ != nullptr ? client_->slot() : kNo<Slot>);
}

void Process::forget(Slot closed) {
  lua_State* const main = runtime_.state();
  push_entry(main, kHandles, closed);
  if (Handle* handle = handle_at(main, -1)) handle->slot = kNo<Slot>;
  lua_pop(main, 1);
  for (const Part part : {kBodies, kHandles, kStacks}) {
    lua_pushnil(main);
    store(main, part, closed);
  }
}

std::optional<HeapHash> Process::heap_hash() {
  const std::optional<std::string> text = write_out(runtime_, root_);
  if (!text) return std::nullopt;
  const XXH128_hash_t hash = XXH3_128bits(text->data(), text->size());
  return HeapHash(hash.low64, hash.high64);
}

std::optional<std::vector<Slot>> Process::timers() { return timers_in_reach(runtime_, root_); }

bool Process::remembers(const std::string& text) {
  const std::optional<std::string> memory = write_out(runtime_, root_);
  return !memory || memory->find(text) != std::string::npos;
}

Client& Process::client() const {
  invariant(client_ != nullptr, "only a task can get hold of a client");
  return *client_;
}

void Process::push_client(Client& client) {
  lua_State* const main = runtime_.state();
  const auto thread = id_at<Slot>(client.thread());
  push_entry(main, kClients, thread);
  if (!lua_isnil(main, -1)) return;
  lua_pop(main, 1);

  push_handle(main, {Handle::Kind::Client, thread});
  lua_createtable(main, 0, 7);
  const auto set = [&](const char* field, const ParamValue& value) {
    push_param(main, value);
    lua_setfield(main, -2, field);
  };
  set("key", client.key());
  set("id", client.id());
  set("nodes", static_cast<double>(runtime_.setup->servers.nodes));
  set("replicas", static_cast<double>(runtime_.setup->servers.replicas));
  lua_newtable(main);
  lua_setfield(main, -2, "state");
  push(main, kShared);
  lua_setfield(main, -2, "shared");
  push_params(main);
  lua_setfield(main, -2, "params");
  lua_setfenv(main, -2);
  lua_pushvalue(main, -1);
  store(main, kClients, thread);
}

lua_State* Process::add_coroutine(CoroutineStack& stack) {
  lua_State* const main = runtime_.state();
  push_stack(main);
  lua_State* const thread = stack.emplace_back(lua_newthread(main));
  lua_rawseti(main, -2, static_cast<int>(stack.size()));
  lua_pop(main, 1);
  lua_pushvalue(main, LuaRuntime::kStarter);
  lua_xmove(main, thread, 1);
  return thread;
}

Process::CoroutineStack Process::begin(const char* purpose, int values) {
  lua_State* const main = runtime_.state();
  lua_createtable(main, 1, 1);
  lua_pushstring(main, purpose);
  lua_rawseti(main, -2, kPurpose);
  store(main, kStacks, client_ != nullptr ? client_->slot() : kNo<Slot>);
  CoroutineStack stack;
  lua_xmove(main, add_coroutine(stack), values);
  return stack;
}

int Process::suspend(Answer answer, bool is_ready) {
  awaited_ = answer;
  is_ready_ = is_ready;
  return Sandbox::kYield;
}

int Process::begin_protected() {
  awaited_.reset();
  return Sandbox::kYieldArguments;
}

int Process::end_protected(CoroutineStack& stack, bool has_failed) {
  lua_State* const ended = stack.back();
  stack.pop_back();
  const int results = has_failed ? 1 : lua_gettop(ended);
  lua_checkstack(stack.back(), results + 1);
  lua_pushboolean(stack.back(), has_failed ? 0 : 1);
  if (has_failed && lua_type(ended, -1) == LUA_TSTRING) {
    push_text(stack.back(), runtime_.readable(text_at(ended, -1)));
  } else {
    lua_xmove(ended, stack.back(), results);
  }
  push_stack(runtime_.state());
  lua_pushnil(runtime_.state());
  lua_rawseti(runtime_.state(), -2, static_cast<int>(stack.size()) + 1);
  lua_pop(runtime_.state(), 1);
  return results + 1;
}

bool Process::advance(CoroutineStack& stack, int values) {
  runtime_.running = this;
  for (;;) {
    lua_State* const thread = stack.back();
    runtime_.set_outer_line(0);
    if (stack.size() > 1) runtime_.set_outer_line(runtime_.line_of(stack[stack.size() - 2]));
    const int status = runtime_.resume(thread, values);
    if (status == LUA_YIELD && awaited_) return false;
    if (status == LUA_YIELD) {
      if (stack.size() == kDeepestPcall) {
        throw BadInput(
            fmt::format("{}:{}: pcalls are nested without end", runtime_.place(), runtime_.line_of(thread)));
      }
      values = lua_gettop(thread);
      lua_checkstack(add_coroutine(stack), values);
      lua_xmove(thread, stack.back(), values);
    } else if (stack.size() > 1) {
      values = end_protected(stack, status != 0);
    } else {
      if (status != 0) fail(runtime_, thread);
      return true;
    }
  }
}

Async<lua_State*> Process::run(Client& client, const char* name) {
  lua_State* const main = runtime_.state();
  client_ = &client;
  if (name == nullptr) {
    push_entry(main, kBodies, client.slot());
  } else {
    push(main, kLock);
    lua_pushstring(main, name);
    lua_rawget(main, -2);
    lua_remove(main, -2);
  }
  push_client(client);
  CoroutineStack stack = begin(name == nullptr ? "task" : name, 2);

  for (int values = 2; !advance(stack, values);) {
    const Answer awaited = *awaited_;
    Wait<Value> wait(client, is_ready_);
    const Value answer = co_await wait;
    client_ = &client;
    values = push_answer(*this, stack.back(), awaited, answer);
  }
  // The registry keeps it alive while the caller reads it.
  lua_settop(stack[0], 2);
  push_stack(main);
  lua_setfield(main, LUA_REGISTRYINDEX, "returned");
  lua_pushnil(main);
  store(main, kStacks, client.slot());
  co_return stack[0];
}

Async<Grant> Process::acquire(Client& client) {
  lua_State* const returned = co_await process_of(client).run(client, "acquire");
  const bool is_held = answer_in(returned, process_of(client), "acquire");
  const double token = lua_tonumber(returned, 2);
  if (is_held && lua_toboolean(returned, 2) != 0 && (lua_isnumber(returned, 2) == 0 || !(std::abs(token) < 9e18))) {
    throw BadInput(Sandbox::of(returned).place() +
                   ": acquire's second result is its fencing token, and must be a number");
  }
  co_return Grant(is_held, is_held ? std::llround(token) : 0);
}

Async<bool> Process::confirm(Client& client) {
  lua_State* const returned = co_await process_of(client).run(client, "confirm");
  co_return answer_in(returned, process_of(client), "confirm");
}

Async<> Process::release(Client& client) { co_await process_of(client).run(client, "release"); }

Async<bool> Process::task(Client& client) {
  lua_State* const returned = co_await process_of(client).run(client, nullptr);
  co_return lua_type(returned, 1) != LUA_TBOOLEAN || lua_toboolean(returned, 1) != 0;
}

}  // namespace locklab::lua
