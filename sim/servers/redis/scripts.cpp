#include <set>
#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"
#include "sim/servers/redis/interpreter.hpp"

namespace locklab::redis_model {
namespace {

Key script_key(const std::string& sha) { return {"script " + lower_case(sha), Key::Scope::Memory}; }

/// Which scripts a server has seen would only tell states apart, for a protocol that never asks.
void remember(const std::string& script, Keyspace& keys) {
  if (!keys.context.setup().keeps_scripts) return;
  const Key key = script_key(sha1_of(script));
  if (!keys.get(key)) keys.put(key, Value::string(script));
}

const std::optional<Value>& recall(const Command& command, const std::string& sha, Keyspace& keys) {
  if (!keys.context.setup().has_connections) needs_connection(command, keys);
  keys.occurred.add(Occurrence::UseOfScriptCache);
  return keys.get(script_key(sha));
}

Value call_from_script(const Command& command, Keyspace& keys) {
  static const std::set<std::string> refused{"eval", "evalsha", "script", "subscribe", "multi",
                                             "exec", "discard", "watch",  "unwatch"};
  const std::string name = lower_case(command[0]);
  if (name == "wait"sv || name == "info"sv || name == "blpop"sv || name == "brpop"sv)
    not_modelled(command[0] + " in a script, on which servers differ,");
  if (refused.contains(name)) return Value::error("ERR This Redis command is not allowed from script");
  return run(command, keys);
}

Value eval(const Command& command, Keyspace& keys) {
  const int64_t key_count = plain_integer(command[2]).value_or(-1);
  if (key_count < 0 || key_count > std::ssize(command) - 3) {
    throw BadInput(command[0] + " takes the script, the number of keys, the keys, and then the other arguments");
  }

  std::string script = command[1];
  if (lower_case(command[0]) == "evalsha"sv) {
    const std::optional<Value>& known = recall(command, command[1], keys);
    if (!known) throw Refusal{"NOSCRIPT No matching script. Please use EVAL."};
    script = known->text;
  }
  compile(script);
  remember(script, keys);
  const auto names = static_cast<size_t>(key_count);
  return run_script(script, words_from(command, 3).first(names), words_from(command, 3 + names),
                    [&](const Command& inner) { return call_from_script(inner, keys); });
}

Value script(const Command& command, Keyspace& keys) {
  const std::string verb = lower_case(command[1]);
  if (verb != "load"sv && verb != "exists"sv) not_modelled("SCRIPT " + command[1]);
  if (command.size() < 3 || (verb == "load"sv && command.size() > 3)) refuse_word_count(command);
  if (verb == "load"sv) {
    compile(command[2]);
    remember(command[2], keys);
    return Value::string(sha1_of(command[2]));
  }
  Value answers = Value::list({});
  for (const std::string& sha : words_from(command, 2)) {
    answers.items.push_back(yes_or_no(recall(command, sha, keys).has_value()));
  }
  return answers;
}

}  // namespace

Handlers scripts() {
  return {
      {"eval", {eval, -3, Keys::None}}, {"evalsha", {eval, -3, Keys::None}}, {"script", {script, -2, Keys::None}}};
}

}  // namespace locklab::redis_model
