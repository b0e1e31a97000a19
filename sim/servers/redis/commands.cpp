#include "sim/servers/redis/commands.hpp"
#include <fmt/format.h>
#include "results/text.hpp"

namespace locklab::redis_model {
namespace {

constexpr size_t kMostItems = 100'000;

const Handler& handler_for(const Command& command) {
  const auto found = all_handlers().find(lower_case(command.at(0)));
  if (found == all_handlers().end()) not_modelled("the Redis command " + shortened(command[0], 60));
  return found->second;
}

bool has_its_words(const Handler& handler, const Command& command) {
  return handler.words < 0 ? std::ssize(command) >= -handler.words : std::ssize(command) == handler.words;
}

}  // namespace

const Handlers& all_handlers() {
  static const Handlers all = [] {
    Handlers merged;
    for (const auto family : {strings, expiry, hashes, lists, sorted_sets, scripts, others}) merged.merge(family());
    return merged;
  }();
  return all;
}

KeyWords key_words(Keys keys) {
  return {keys == Keys::EveryOther ? 2U : 1U,
          keys == Keys::None    ? 0
          : keys == Keys::First ? 1
                                : kLargestCommand,
          keys == Keys::AllButLast ? 1U : 0U};
}

std::vector<std::string> keys_in(const Command& command) {
  const KeyWords words = key_words(handler_for(command).keys);
  std::vector<std::string> names;
  for (size_t at = 1; at + words.spare < command.size() && at <= words.most; at += words.step)
    names.push_back(command[at]);
  return names;
}

void refuse_odd_keys(const Command& command) {
  const auto begins_with_zero = [](const std::string& word) { return word.starts_with('\0'); };
  if (std::ranges::any_of(command, begins_with_zero) && std::ranges::any_of(keys_in(command), begins_with_zero))
    not_modelled("a key whose name begins with a zero byte");
}

std::optional<Value> complaint_about(const Command& command) {
  if (has_its_words(handler_for(command), command)) return std::nullopt;
  return Value::error(fmt::format("ERR wrong number of arguments for '{}' command", lower_case(command[0])));
}

Value run(const Command& command, Keyspace& keys) {
  refuse_odd_keys(command);
  const Handler& handler = handler_for(command);
  try {
    return has_its_words(handler, command) ? handler.run(command, keys) : *complaint_about(command);
  } catch (const Refusal& refusal) {
    return Value::error(refusal.text);
  }
}

void not_modelled(const std::string& what) { throw BadInput(what + " is not modelled"); }
void refuse_syntax() { throw Refusal{"ERR syntax error"}; }
void refuse_word_count(const Command& command) {
  throw Refusal{fmt::format("ERR wrong number of arguments for '{}' command", lower_case(command[0]))};
}

int64_t integer_in(const std::string& text, const char* refusal) {
  if (const std::optional<int64_t> number = plain_integer(text)) return *number;
  throw Refusal{refusal};
}

int64_t sum(int64_t left, int64_t right) {
  int64_t total = 0;
  if (__builtin_add_overflow(left, right, &total)) throw Refusal{"ERR increment or decrement would overflow"};
  return total;
}

std::pair<size_t, size_t> span_in(int64_t first, int64_t last, size_t size) {
  const auto count = static_cast<int64_t>(size);
  first = std::clamp<int64_t>(first < 0 ? first + count : first, 0, count);
  last = std::clamp<int64_t>(last < 0 ? last + count : last, first - 1, count - 1);
  return {first, last + 1};
}

std::string type_of(const Value& value) { return value.kind == Value::Kind::Text ? "string" : value.text; }

const std::optional<Value>& typed(Keyspace& keys, const Key& key, std::string_view type) {
  const std::optional<Value>& value = keys.get(key);
  if (value && type_of(*value) != type) {
    throw Refusal{"WRONGTYPE Operation against a key holding the wrong kind of value"};
  }
  return value;
}

std::vector<Value> items_of(Keyspace& keys, const Key& key, std::string_view type) {
  const std::optional<Value>& value = typed(keys, key, type);
  return value ? value->items : std::vector<Value>{};
}

void store_items(Keyspace& keys, const Key& key, std::string_view type, std::vector<Value> items) {
  if (items.empty()) return keys.erase(key);
  if (items.size() > kMostItems)
    not_modelled(fmt::format("a {} of more than {} items", type, with_commas(kMostItems)));
  keys.put(key, {Value::Kind::List, 0, std::string(type), std::move(items)});
}

Value pair_of(std::string first, std::string second) {
  return Value::list({Value::string(std::move(first)), Value::string(std::move(second))});
}

}  // namespace locklab::redis_model
