#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"

namespace locklab::redis_model {
namespace {

/// A hash, as one command sees it.
class Hash {
 public:
  Hash(Keyspace& keys, const std::string& key) : pairs(items_of(keys, key, "hash")), keys_(keys), key_(key) {}

  Value operator[](const std::string& field) {
    const auto pair = find(field);
    return pair == pairs.end() ? Value{} : pair->items[1];
  }
  /// Whether the field is new.
  bool put(const std::string& field, const std::string& text) {
    const auto pair = find(field);
    const bool is_new = pair == pairs.end();
    (is_new ? pairs.emplace_back() : *pair) = pair_of(field, text);
    store_items(keys_, key_, "hash", pairs);
    return is_new;
  }
  bool remove(const std::string& field) {
    const auto pair = find(field);
    if (pair == pairs.end()) return false;
    pairs.erase(pair);
    store_items(keys_, key_, "hash", pairs);
    return true;
  }

  std::vector<Value> pairs;

 private:
  std::vector<Value>::iterator find(const std::string& field) {
    return std::ranges::find_if(pairs, [&](const Value& pair) { return pair.items[0].text == field; });
  }

  Keyspace& keys_;
  const std::string& key_;
};

Value hget(const Command& command, Keyspace& keys) {
  keys.manner(command[1]).was_read = true;
  return Hash(keys, command[1])[command[2]];
}
Value hexists(const Command& command, Keyspace& keys) { return yes_or_no(!hget(command, keys).is_nil()); }
Value hlen(const Command& command, Keyspace& keys) { return count_of(Hash(keys, command[1]).pairs.size()); }

Value hmget(const Command& command, Keyspace& keys) {
  Hash hash(keys, command[1]);
  Value texts = Value::list({});
  for (const std::string& field : words_from(command, 2)) texts.items.push_back(hash[field]);
  return texts;
}

template <bool kFields, bool kValues>
Value hash_contents(const Command& command, Keyspace& keys) {
  Value texts = Value::list({});
  for (const Value& pair : items_of(keys, command[1], "hash")) {
    if (kFields) texts.items.push_back(pair.items[0]);
    if (kValues) texts.items.push_back(pair.items[1]);
  }
  return texts;
}

Value hset(const Command& command, Keyspace& keys) {
  if (command.size() % 2 != 0) refuse_word_count(command);
  Hash hash(keys, command[1]);
  size_t added = 0;
  for (size_t at = 2; at < command.size(); at += 2) added += hash.put(command[at], command[at + 1]) ? 1U : 0U;
  return lower_case(command[0]) == "hmset" ? ok() : count_of(added);
}

Value hsetnx(const Command& command, Keyspace& keys) {
  Hash hash(keys, command[1]);
  return yes_or_no(hash[command[2]].is_nil() && hash.put(command[2], command[3]));
}

Value hincrby(const Command& command, Keyspace& keys) {
  const int64_t step = integer_in(command[3]);
  Hash hash(keys, command[1]);
  const Value old = hash[command[2]];
  const int64_t total = sum(old.is_nil() ? 0 : integer_in(old.text, "ERR hash value is not an integer"), step);
  hash.put(command[2], std::to_string(total));
  keys.manner(command[1]).is_increment = true;
  return Value::integer(total);
}

Value hdel(const Command& command, Keyspace& keys) {
  Hash hash(keys, command[1]);
  return Value::integer(std::count_if(command.begin() + 2, command.end(),
                                      [&](const std::string& field) { return hash.remove(field); }));
}

}  // namespace

Handlers hashes() {
  return {{"hget", {hget, 3}},
          {"hexists", {hexists, 3}},
          {"hlen", {hlen, 2}},
          {"hmget", {hmget, -3}},
          {"hgetall", {hash_contents<true, true>, 2}},
          {"hkeys", {hash_contents<true, false>, 2}},
          {"hvals", {hash_contents<false, true>, 2}},
          {"hset", {hset, -4}},
          {"hmset", {hset, -4}},
          {"hsetnx", {hsetnx, 4}},
          {"hincrby", {hincrby, 4}},
          {"hdel", {hdel, -3}}};
}

}  // namespace locklab::redis_model
