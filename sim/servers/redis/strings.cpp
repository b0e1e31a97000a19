#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"

namespace locklab::redis_model {
namespace {

Value text_of(Keyspace& keys, const std::string& key) { return typed(keys, key, "string").value_or(Value{}); }

Value get(const Command& command, Keyspace& keys) {
  keys.manner(command[1]).was_read = true;
  return text_of(keys, command[1]);
}

/// What SET and GETEX do to the deadline.
struct TtlOption {
  std::string unit;
  std::string amount;

  /// Takes the option at `at`, with its time, if it is one that goes with those before it.
  bool take(const Command& command, size_t& at, std::string_view without_time) {
    const std::string word = lower_case(command[at]);
    const bool has_time = word == "px"sv || word == "ex"sv || word == "pxat"sv || word == "exat"sv;
    if ((!unit.empty() && unit != word) || (has_time ? at + 1 == command.size() : word != without_time))
      return false;
    unit = word;
    if (has_time) amount = command[++at];
    return true;
  }

  std::optional<Duration> ttl(Keyspace& keys) const {
    if (unit.empty() || unit == "keepttl"sv || unit == "persist"sv) return std::nullopt;
    if (integer_in(amount) <= 0) throw Refusal{"ERR invalid expire time in 'set' command"};
    return ttl_in(amount, unit, keys);
  }
};

/// When SET and DELEX go ahead.
struct Condition {
  std::string name;
  std::string value;

  bool take(const Command& command, size_t& at) {
    const std::string word = lower_case(command[at]);
    if (word == "ifdeq"sv || word == "ifdne"sv) not_modelled(command[0] + " with " + command[at]);
    const bool compares = word == "ifeq"sv || word == "ifne"sv;
    if ((!name.empty() && name != word) ||
        (compares ? at + 1 == command.size() : word != "nx"sv && word != "xx"sv)) {
      return false;
    }
    name = word;
    if (compares) value = command[++at];
    return true;
  }

  bool holds(Keyspace& keys, const std::string& key) const {
    if (name == "ifeq"sv || name == "ifne"sv) return text_of(keys, key).is(value) == (name == "ifeq"sv);
    return name != (keys.exists(key) ? "nx"sv : "xx"sv);
  }
};

Value set(const Command& command, Keyspace& keys) {
  TtlOption expiry;
  Condition condition;
  bool gives_old = false;
  for (size_t at = 3; at < command.size(); ++at) {
    if (lower_case(command[at]) == "get"sv) {
      gives_old = true;
    } else if (!expiry.take(command, at, "keepttl") && !condition.take(command, at)) {
      refuse_syntax();
    }
  }
  const std::string& key = command[1];
  const std::optional<Duration> ttl = expiry.ttl(keys);
  Value old = gives_old ? text_of(keys, key) : Value{};
  if (!condition.holds(keys, key)) return old;

  keys.put(key, Value::string(command[2]));
  if (expiry.unit != "keepttl"sv) keys.persist(key);
  if (ttl) set_expiry(keys, key, *ttl);
  return gives_old ? old : ok();
}

Value setnx(const Command& command, Keyspace& keys) {
  return yes_or_no(set({"SET", command[1], command[2], "NX"}, keys).is("OK"));
}

Value setex(const Command& command, Keyspace& keys) {
  return set({"SET", command[1], command[3], lower_case(command[0]) == "setex"sv ? "EX" : "PX", command[2]}, keys);
}

Value getset(const Command& command, Keyspace& keys) { return set({"SET", command[1], command[2], "GET"}, keys); }

Value getdel(const Command& command, Keyspace& keys) {
  Value old = text_of(keys, command[1]);
  keys.erase(command[1]);
  return old;
}

Value getex(const Command& command, Keyspace& keys) {
  TtlOption expiry;
  for (size_t at = 2; at < command.size(); ++at) {
    if (!expiry.take(command, at, "persist")) refuse_syntax();
  }
  Value old = text_of(keys, command[1]);
  if (old.is_nil()) return old;
  if (expiry.unit == "persist"sv) keys.persist(command[1]);
  if (const std::optional<Duration> ttl = expiry.ttl(keys)) set_expiry(keys, command[1], *ttl);
  return old;
}

Value mget(const Command& command, Keyspace& keys) {
  Value texts = Value::list({});
  for (const std::string& key : words_from(command, 1)) {
    const std::optional<Value>& value = keys.get(key);
    texts.items.push_back(value && value->kind == Value::Kind::Text ? *value : Value{});
  }
  return texts;
}

Value mset(const Command& command, Keyspace& keys) {
  if (command.size() % 2 == 0) refuse_word_count(command);
  const bool only_if_absent = lower_case(command[0]) == "msetnx"sv;
  for (size_t at = 1; at < command.size() && only_if_absent; at += 2) {
    if (keys.get(command[at])) return yes_or_no(false);
  }
  for (size_t at = 1; at < command.size(); at += 2) set({"SET", command[at], command[at + 1]}, keys);
  return only_if_absent ? yes_or_no(true) : ok();
}

template <int64_t kSign>
Value count_by(const Command& command, Keyspace& keys) {
  const int64_t step = command.size() > 2 ? integer_in(command[2]) : 1;
  if (kSign < 0 && step == INT64_MIN) throw Refusal{"ERR decrement would overflow"};
  const Value old = text_of(keys, command[1]);
  const int64_t total = sum(old.is_nil() ? 0 : integer_in(old.text), kSign * step);
  keys.put(command[1], Value::string(std::to_string(total)));
  keys.manner(command[1]).is_increment = true;
  return Value::integer(total);
}

Value delete_if(const Condition& condition, Keyspace& keys, const std::string& key) {
  const bool goes = keys.get(key) && condition.holds(keys, key);
  if (goes) keys.erase(key);
  return yes_or_no(goes);
}

Value delex(const Command& command, Keyspace& keys) {
  if (command.size() == 2) return delete_if({}, keys, command[1]);
  if (command.size() != 4) refuse_word_count(command);
  const std::optional<Value>& value = keys.get(command[1]);
  if (!value) return yes_or_no(false);
  if (value->kind != Value::Kind::Text)
    throw Refusal{"ERR Key should be of string type if conditions are specified"};
  Condition condition;
  size_t at = 2;
  if (!condition.take(command, at) || at != 3) refuse_syntax();
  return delete_if(condition, keys, command[1]);
}

Value delifeq(const Command& command, Keyspace& keys) { return delete_if({"ifeq", command[2]}, keys, command[1]); }

}  // namespace

Handlers strings() {
  return {{"get", {get, 2}},
          {"set", {set, -3}},
          {"setnx", {setnx, 3}},
          {"setex", {setex, 4}},
          {"psetex", {setex, 4}},
          {"getset", {getset, 3}},
          {"getdel", {getdel, 2}},
          {"getex", {getex, -2}},
          {"mget", {mget, -2, Keys::All}},
          {"mset", {mset, -3, Keys::EveryOther}},
          {"msetnx", {mset, -3, Keys::EveryOther}},
          {"incr", {count_by<1>, 2}},
          {"incrby", {count_by<1>, 3}},
          {"decr", {count_by<-1>, 2}},
          {"decrby", {count_by<-1>, 3}},
          {"delex", {delex, -2}},
          {"delifeq", {delifeq, 3}}};
}

}  // namespace locklab::redis_model
