#include <set>
#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"

namespace locklab::redis_model {
namespace {

constexpr Duration kLongestTtl = 10 * 365 * 24h;
constexpr Duration kLatestTime = 1000 * 365 * 24h;

int64_t known(const Value& time_left) {
  if (time_left.kind != Value::Kind::Unknown) return time_left.number;
  throw Inconclusive(
      "this command computes with the time that a key has left, which a proof cannot follow; use search");
}

bool options_allow(const std::set<std::string>& options, Keyspace& keys, const std::string& key, Duration ttl) {
  if (!keys.expires(key)) return !options.contains("xx") && !options.contains("gt");
  if (options.contains("gt")) return ttl.count() > known(keys.time_left(key));
  if (options.contains("lt")) return ttl.count() < known(keys.time_left(key));
  return !options.contains("nx");
}

Value expire(const Command& command, Keyspace& keys) {
  std::set<std::string> options;
  for (const std::string& word : words_from(command, 3)) {
    if (!std::set<std::string>{"nx", "xx", "gt", "lt"}.contains(*options.insert(lower_case(word)).first)) {
      throw Refusal{"ERR Unsupported option " + word};
    }
  }
  if ((options.contains("nx") && options.size() > 1) || (options.contains("gt") && options.contains("lt"))) {
    throw Refusal{"ERR these options at the same time are not compatible"};
  }
  const std::string name = lower_case(command[0]);
  const Duration ttl =
      ttl_in(command[2], std::string(name[0] == 'p' ? "px" : "ex") + (name.ends_with("at") ? "at" : ""), keys);
  const bool applies = keys.get(command[1]) && options_allow(options, keys, command[1], ttl);
  if (applies) set_expiry(keys, command[1], ttl);
  return yes_or_no(applies);
}

Value persist(const Command& command, Keyspace& keys) {
  const bool had_ttl = keys.expires(command[1]);
  keys.persist(command[1]);
  return yes_or_no(had_ttl);
}

/// TTL, PTTL, EXPIRETIME and PEXPIRETIME.
Value tell_expiry(const Command& command, Keyspace& keys) {
  if (!keys.get(command[1])) return Value::integer(-2);
  if (!keys.expires(command[1])) return Value::integer(-1);
  const std::string name = lower_case(command[0]);
  Value time = keys.time_left(command[1]);
  if (name.ends_with("time")) time = Value::integer(keys.context.now().count() + known(time));
  if (name[0] == 'p') return time;
  const int64_t seconds = (time.number + 500) / 1000;
  return time.kind == Value::Kind::Unknown ? Value::unknown(0, seconds) : Value::integer(seconds);
}

}  // namespace

Duration ttl_in(const std::string& text, const std::string& unit, Keyspace& keys) {
  const int64_t count = integer_in(text);
  const Duration size = unit.starts_with("px") ? 1ms : 1s;
  const bool is_absolute = unit.ends_with("at");
  const int64_t most = (is_absolute ? kLatestTime : kLongestTtl) / size;
  if (count <= most && count >= -most) {
    const Duration ttl = count * size - (is_absolute ? keys.context.now() : 0ms);
    if (ttl <= kLongestTtl) return ttl;
  }
  throw BadInput("an expiry of " + text + " is past the ten years that are modelled");
}

void set_expiry(Keyspace& keys, const std::string& key, Duration ttl) {
  if (ttl > 0ms) return keys.expire_in(key, ttl);
  keys.erase(key);
}

Handlers expiry() {
  return {{"expire", {expire, -3}},    {"pexpire", {expire, -3}},        {"expireat", {expire, -3}},
          {"pexpireat", {expire, -3}}, {"persist", {persist, 2}},        {"ttl", {tell_expiry, 2}},
          {"pttl", {tell_expiry, 2}},  {"expiretime", {tell_expiry, 2}}, {"pexpiretime", {tell_expiry, 2}}};
}

}  // namespace locklab::redis_model
