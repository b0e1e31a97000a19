#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace locklab {

/// A server's reply, or something that a server or a client stores.
struct Value {
  enum class Kind : uint8_t { Nil, Integer, Text, Status, Error, List, Unknown };

  Kind kind = Kind::Nil;
  int64_t number = 0;
  std::string text;
  std::vector<Value> items;

  static Value integer(int64_t number) { return {Kind::Integer, number, {}, {}}; }
  static Value string(std::string text) { return {Kind::Text, 0, std::move(text), {}}; }
  static Value status(std::string text) { return {Kind::Status, 0, std::move(text), {}}; }
  static Value error(std::string text) { return {Kind::Error, 0, std::move(text), {}}; }
  static Value list(std::vector<Value> items) { return {Kind::List, 0, {}, std::move(items)}; }
  /// A number that a proof knows only a range of: the time that a key has left.
  static Value unknown(int64_t least, int64_t most) { return {Kind::Unknown, most, {}, {integer(least)}}; }
  int64_t least() const { return kind == Kind::Unknown ? items[0].number : number; }

  /// The server answered with an error, or the call timed out or was interrupted.
  bool failed() const { return kind == Kind::Error; }
  bool is_nil() const { return kind == Kind::Nil; }
  bool is(std::string_view word) const { return (kind == Kind::Text || kind == Kind::Status) && text == word; }
  bool is(int64_t integer) const { return kind == Kind::Integer && number == integer; }

  bool operator==(const Value& other) const;
  bool operator<(const Value& other) const;
};

size_t hash_value(const Value& value);

/// `OK`, `nil`, `1`, `"A-1"`, `[OK, OK, nil]`
std::string in_words(const Value& value);

/// Where the first token in the text has its "#" and number, or npos.
size_t find_token_mark(std::string_view text);

/// The words of a request.
using Command = std::vector<std::string>;
/// In bytes. Each distinct command is remembered, so a large one costs memory many times over.
constexpr size_t kLargestCommand = 65'536;

}  // namespace locklab
