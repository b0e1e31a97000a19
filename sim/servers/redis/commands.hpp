#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include "sim/servers/keyspace.hpp"

namespace locklab::redis_model {

// Redis, command by command. A string is a Text. The other types are Lists whose text is the type's name: a list of
// its elements, a hash of [field, value] pairs in the order they came, and a sorted set of [member, score] pairs.

/// Ends a command with an error reply.
struct Refusal {
  std::string text;
};

/// Which of a command's words name keys or channels.
enum class Keys : uint8_t { None, First, All, AllButLast, EveryOther };

/// The words after the first that name keys: in steps, at most so many, and up to so many before the end.
struct KeyWords {
  size_t step;
  size_t most;
  size_t spare;
};
KeyWords key_words(Keys keys);
/// The keys and channels that the command names, but for those of a script.
std::vector<std::string> keys_in(const Command& command);

struct Handler {
  Value (*run)(const Command&, Keyspace&);
  /// How many words it has; if negative, at least so many.
  int words;
  Keys keys = Keys::First;
};
using Handlers = std::unordered_map<std::string, Handler>;

// Each has the file of its name.
Handlers strings();
Handlers expiry();
Handlers hashes();
Handlers lists();
Handlers sorted_sets();
Handlers scripts();
Handlers others();

/// By name, in lower case.
const Handlers& all_handlers();
/// The error for the wrong number of words, if that is what the command has. Throws BadInput if it is not modelled.
std::optional<Value> complaint_about(const Command& command);
/// Throws BadInput for a key whose name begins with a zero byte.
void refuse_odd_keys(const Command& command);
/// Runs a command that is no part of MULTI and WATCH.
Value run(const Command& command, Keyspace& keys);
/// Runs any command that comes in on a connection.
Value run_on_connection(const Command& command, Keyspace& keys);

/// What becomes of a command that needs the server to remember, if the protocol has not said that it sends any.
[[noreturn]] Value needs_connection(const Command& command, Keyspace& keys);
[[noreturn]] void not_modelled(const std::string& what);
[[noreturn]] void refuse_syntax();
[[noreturn]] void refuse_word_count(const Command& command);

inline Value ok() { return Value::status("OK"); }
inline Value yes_or_no(bool answer) { return Value::integer(answer ? 1 : 0); }
inline Value count_of(size_t count) { return Value::integer(static_cast<int64_t>(count)); }
inline std::span<const std::string> words_from(const Command& command, size_t first) {
  return std::span(command).subspan(first);
}

int64_t integer_in(const std::string& text, const char* refusal = "ERR value is not an integer or out of range");
int64_t sum(int64_t left, int64_t right);
/// As LRANGE reads two positions: the first, and the one after the last.
std::pair<size_t, size_t> span_in(int64_t first, int64_t last, size_t size);

std::string type_of(const Value& value);
/// The key's value, or a refusal if it has another type.
const std::optional<Value>& typed(Keyspace& keys, const Key& key, std::string_view type);
std::vector<Value> items_of(Keyspace& keys, const Key& key, std::string_view type);
/// A key with no items goes.
void store_items(Keyspace& keys, const Key& key, std::string_view type, std::vector<Value> items);
Value pair_of(std::string first, std::string second);

/// How long from now the time that goes with EX, PX, EXAT or PXAT is. `unit` is in lower case.
Duration ttl_in(const std::string& text, const std::string& unit, Keyspace& keys);
/// A key whose time has come goes at once.
void set_expiry(Keyspace& keys, const std::string& key, Duration ttl);

}  // namespace locklab::redis_model
