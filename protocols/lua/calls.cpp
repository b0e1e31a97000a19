#include "protocols/lua/calls.hpp"
#include <map>
#include "protocols/lua/arguments.hpp"
#include "results/errors.hpp"
#include "results/text.hpp"
#include "sim/lua/unknown.hpp"
#include "sim/servers/redis/interpreter.hpp"

namespace locklab::lua {
namespace {

using Kind = Handle::Kind;

/// Gives the results for Lua.
using Method = int (*)(lua_State*, const Arguments&);

template <class T>
int await(const Arguments& in, const Wait<T>& wait, Answer answer) {
  return in.process().suspend(answer, wait.await_ready());
}

int send(const Arguments& in, Request request) {
  request.ignores_reply = in.are_results_unused();
  const Answer answer = request.ignores_reply ? Answer::Nothing : request.node ? Answer::Reply : Answer::Replies;
  return await(in, in.client().call(request), answer);
}

int call(lua_State* /*thread*/, const Arguments& in) { return send(in, {in.words_from(1)}); }
int call_on(lua_State* /*thread*/, const Arguments& in) { return send(in, {in.words_from(2), in.node(1)}); }
int call_all(lua_State* /*thread*/, const Arguments& in) { return send(in, {in.words_from(1), std::nullopt}); }
int call_quorum(lua_State* /*thread*/, const Arguments& in) {
  return send(in, {.words = in.words_from(2), .node = std::nullopt, .quorum = in.reply(1)});
}

int token(lua_State* thread, const Arguments& in) {
  push_text(thread, in.client().new_token());
  return 1;
}

int sha1(lua_State* thread, const Arguments& in) {
  const std::string text = in.word(1);
  if (find_token_mark(text) != std::string::npos) Sandbox::of(thread).has_transformed_a_token = true;
  push_text(thread, redis_model::sha1_of(text));
  return 1;
}

int sleep(lua_State* thread, const Arguments& in) {
  if (in.count() > 1) {
    if (in.duration(1) > in.duration(2)) throw BadInput("c:sleep(low, high) has its low above its high");
    return await(in, in.client().sleep(in.duration(1), in.duration(2)), Answer::Nothing);
  }
  if (lua_type(thread, 2) == LUA_TUSERDATA) return await(in, in.client().wait(in.until(1)), Answer::Nothing);
  return await(in, in.client().sleep(in.duration(1)), Answer::Nothing);
}

int now(lua_State* /*thread*/, const Arguments& in) { return await(in, in.client().now(), Answer::Number); }
int wall(lua_State* /*thread*/, const Arguments& in) { return await(in, in.client().wall(), Answer::Number); }

template <void (Client::*kTell)()>
int tell(lua_State* /*thread*/, const Arguments& in) {
  (in.client().*kTell)();
  return 0;
}

/// The process keeps the handle, to mark it when its slot is closed.
void push_kept_handle(lua_State* thread, const Arguments& in, Handle handle) {
  push_handle(thread, handle);
  lua_pushvalue(thread, -1);
  in.process().store(thread, Process::kHandles, handle.slot);
}

/// The task's function is on top of the stack.
int give_task(lua_State* thread, const Arguments& in, Slot slot) {
  in.process().store(thread, Process::kBodies, slot);
  push_kept_handle(thread, in, {Kind::Task, slot});
  return 1;
}

int spawn(lua_State* thread, const Arguments& in) {
  in.push_function(1);
  return give_task(thread, in, in.client().start_task("task", Process::task));
}

int every(lua_State* thread, const Arguments& in) {
  const bool has_fixed_rate = lua_toboolean(thread, 4) != 0;
  const Duration period = in.duration(1);
  in.push_function(2);
  return give_task(thread, in, in.client().start_repeating("task", period, Process::task, has_fixed_rate));
}

int join(lua_State* /*thread*/, const Arguments& in) {
  return in.self().slot == kNo<Slot> ? 0 : await(in, in.client().join(in.self().slot), Answer::Nothing);
}

int close(lua_State* /*thread*/, const Arguments& in) {
  if (in.self().slot != kNo<Slot>) in.client().close(in.self().slot);
  return 0;
}

int timer(lua_State* thread, const Arguments& in) {
  push_handle(thread, {Kind::Timer, in.client().start_timer(in.length(1))});
  return 1;
}

int expired(lua_State* /*thread*/, const Arguments& in) {
  return await(in, in.client().has_expired(in.self().slot), Answer::Flag);
}

int listen(lua_State* thread, const Arguments& in, Request request, Answer answer) {
  request.subscription = in.client().open_subscription();
  in.process().push_stack(thread);
  push_kept_handle(thread, in, {Kind::Subscription, request.subscription});
  lua_rawseti(thread, -2, Process::kNewSubscription);
  lua_pop(thread, 1);
  return await(in, in.client().call(request), answer);
}

int subscribe(lua_State* thread, const Arguments& in) {
  return listen(thread, in, {{"SUBSCRIBE", in.word(1)}, in.count() > 1 ? in.node(2) : 0}, Answer::Subscription);
}

int watch(lua_State* thread, const Arguments& in) { return listen(thread, in, {in.words_from(1)}, Answer::Watch); }

int wait(lua_State* /*thread*/, const Arguments& in) {
  if (in.self().slot == kNo<Slot>) throw BadInput("this subscription has been closed");
  Until until = in.until(1);
  until.subscription = in.self().slot;
  return await(in, in.client().wait(until), Answer::Message);
}

int mutex(lua_State* thread, const Arguments& in) {
  const std::string name = in.word(1);
  push_handle(thread, {Kind::Mutex});
  lua_createtable(thread, 1, 0);
  push_text(thread, name);
  lua_rawseti(thread, -2, 1);
  lua_setfenv(thread, -2);
  return 1;
}

std::string mutex_name(lua_State* thread) {
  lua_getfenv(thread, 1);
  lua_rawgeti(thread, -1, 1);
  std::string name = text_at(thread, -1);
  lua_pop(thread, 2);
  return name;
}

int lock(lua_State* thread, const Arguments& in) {
  return await(in, in.client().lock(mutex_name(thread)), Answer::Nothing);
}

int unlock(lua_State* thread, const Arguments& in) {
  in.client().unlock(mutex_name(thread));
  return 0;
}

template <Kind kKind, Method kMethod>
int with_arguments(lua_State* thread) {
  return kMethod(thread, Arguments(thread, kKind));
}

template <Method kMethod, Kind kKind = Kind::Client>
constexpr lua_CFunction kCall = Sandbox::guarded<with_arguments<kKind, kMethod>>;

const std::map<std::string, lua_CFunction>& methods_of(Kind kind) {
  static const std::map<Kind, std::map<std::string, lua_CFunction>> methods{
      {Kind::Client,
       {{"call", kCall<call>},
        {"call_on", kCall<call_on>},
        {"call_all", kCall<call_all>},
        {"call_quorum", kCall<call_quorum>},
        {"token", kCall<token>},
        {"sha1", kCall<sha1>},
        {"sleep", kCall<sleep>},
        {"now", kCall<now>},
        {"wall", kCall<wall>},
        {"lost", kCall<tell<&Client::lost>>},
        {"give_up", kCall<tell<&Client::give_up>>},
        {"disconnect", kCall<tell<&Client::disconnect>>},
        {"watch", kCall<watch>},
        {"spawn", kCall<spawn>},
        {"every", kCall<every>},
        {"timer", kCall<timer>},
        {"subscribe", kCall<subscribe>},
        {"mutex", kCall<mutex>}}},
      {Kind::Task, {{"join", kCall<join, Kind::Task>}, {"cancel", kCall<close, Kind::Task>}}},
      {Kind::Timer, {{"expired", kCall<expired, Kind::Timer>}}},
      {Kind::Subscription,
       {{"wait", kCall<wait, Kind::Subscription>}, {"close", kCall<close, Kind::Subscription>}}},
      {Kind::Mutex, {{"lock", kCall<lock, Kind::Mutex>}, {"unlock", kCall<unlock, Kind::Mutex>}}}};
  return methods.at(kind);
}

/// The methods are its upvalue, and a client's fields are in its table.
int look_up(lua_State* thread) {
  const Kind kind = handle_at(thread, 1)->kind;
  lua_pushvalue(thread, 2);
  lua_rawget(thread, lua_upvalueindex(1));
  if (lua_isnil(thread, -1) && kind == Kind::Client) {
    lua_getfenv(thread, 1);
    lua_pushvalue(thread, 2);
    lua_rawget(thread, -2);
  }
  if (!lua_isnil(thread, -1)) return 1;
  std::vector<std::string> known;
  if (kind == Kind::Client) known = {"key", "params", "id", "nodes", "replicas", "state", "shared"};
  for (const auto& [name, method] : methods_of(kind)) known.push_back(name);
  throw BadInput(unknown_name("call or field", shortened(text_at(thread, 2), 60), known));
}

int assign(lua_State* thread) {
  if (handle_at(thread, 1)->kind != Kind::Client || text_at(thread, 2) != "state" || !lua_istable(thread, 3)) {
    throw BadInput("this field cannot be set; keep your own values in c.state or c.shared");
  }
  lua_getfenv(thread, 1);
  lua_insert(thread, 2);
  lua_rawset(thread, 2);
  return 0;
}

}  // namespace

void push_methods(lua_State* thread, Kind kind) {
  lua_checkstack(thread, 4);
  const std::string name = "methods " + std::to_string(index(kind));
  if (luaL_newmetatable(thread, name.c_str()) == 0) return;
  lua_newtable(thread);
  for (const auto& [method_name, method] : methods_of(kind)) {
    lua_pushcfunction(thread, method);
    lua_setfield(thread, -2, method_name.c_str());
  }
  lua_pushcclosure(thread, Sandbox::guarded<look_up>, 1);
  lua_setfield(thread, -2, "__index");
  lua_pushcfunction(thread, Sandbox::guarded<assign>);
  lua_setfield(thread, -2, "__newindex");
  lua_pushboolean(thread, 0);
  lua_setfield(thread, -2, "__metatable");
}

int protect(lua_State* thread) {
  if (lua_gettop(thread) == 0) throw BadInput("pcall needs a function");
  return LuaRuntime::of(thread).running->begin_protected();
}

}  // namespace locklab::lua
