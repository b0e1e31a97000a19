#include "protocols/lua/answers.hpp"
#include "sim/lua/unknown.hpp"

namespace locklab::lua {
namespace {

void push_value(const Process& process, lua_State* thread, const Value& value) {
  lua_checkstack(thread, 4);
  switch (value.kind) {
    case Value::Kind::Nil: return lua_pushboolean(thread, 0);
    case Value::Kind::Integer: return lua_pushnumber(thread, static_cast<double>(value.number));
    case Value::Kind::Text:
    case Value::Kind::Status: return push_text(thread, value.text);
    case Value::Kind::Error:
      lua_newtable(thread);
      push_text(thread, value.text);
      return lua_setfield(thread, -2, "err");
    case Value::Kind::Unknown:
      push_unknown(thread, value);
      if (value.least() == 0) return;  // whole seconds
      process.push_stack(thread);
      lua_pushvalue(thread, -2);
      lua_rawseti(thread, -2, Process::kLastUnknown);
      return lua_pop(thread, 1);
    case Value::Kind::List: break;
  }
  lua_createtable(thread, static_cast<int>(value.items.size()), 0);
  int position = 0;
  for (const Value& item : value.items) {
    push_value(process, thread, item);
    lua_rawseti(thread, -2, ++position);
  }
}

/// Pushes one of the stack's notes, and clears it.
void take_note(const Process& process, lua_State* thread, Process::Note note) {
  process.push_stack(thread);
  lua_rawgeti(thread, -1, note);
  lua_pushnil(thread);
  lua_rawseti(thread, -3, note);
  lua_remove(thread, -2);
}

int push_failure(lua_State* thread, const Value& error) {
  lua_pushnil(thread);
  push_text(thread, error.text);
  return 2;
}

int push_replies(const Process& process, lua_State* thread, const Value& all) {
  Value replies = Value::list({});
  Value errors = Value::list({});
  for (const Value& reply : all.items) {
    (reply.failed() ? errors : replies).items.push_back(reply.failed() ? Value::string(reply.text) : reply);
  }
  push_value(process, thread, replies);
  push_value(process, thread, errors);
  return 2;
}

}  // namespace

int push_answer(Process& process, lua_State* thread, Answer awaited, const Value& answer) {
  lua_checkstack(thread, LUA_MINSTACK);
  if (awaited != Answer::Flag && awaited != Answer::Number) {
    take_note(process, thread, Process::kLastUnknown);
    lua_pop(thread, 1);
  }
  switch (awaited) {
    case Answer::Nothing: return 0;
    case Answer::Replies: return push_replies(process, thread, answer);
    case Answer::Flag: lua_pushboolean(thread, answer.number != 0 ? 1 : 0); return 1;
    case Answer::Subscription:
    case Answer::Watch:
      take_note(process, thread, Process::kNewSubscription);
      if (!answer.failed() && awaited == Answer::Subscription) return 1;
      if (!answer.failed()) {
        push_value(process, thread, answer);
        return 2;
      }
      process.client().close(handle_at(thread, -1)->slot);
      lua_pop(thread, 1);
      break;
    default: break;
  }
  if (answer.failed()) return push_failure(thread, answer);
  push_value(process, thread, answer);
  return 1;
}

}  // namespace locklab::lua
