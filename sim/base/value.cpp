#include "sim/base/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/container_hash/hash.hpp>
#include <tuple>

namespace locklab {
namespace {

auto members(const Value& value) { return std::tie(value.kind, value.number, value.text, value.items); }

}  // namespace

bool Value::operator==(const Value& other) const { return members(*this) == members(other); }

bool Value::operator<(const Value& other) const { return members(*this) < members(other); }

size_t find_token_mark(std::string_view text) {
  size_t at = text.find('#');
  while (at != std::string_view::npos && (at + 1 == text.size() || text[at + 1] < '0' || text[at + 1] > '9')) {
    at = text.find('#', at + 1);
  }
  return at;
}

size_t hash_value(const Value& value) { return boost::hash_value(members(value)); }

std::string in_words(const Value& value) {
  switch (value.kind) {
    case Value::Kind::Nil: return "nil";
    case Value::Kind::Integer: return std::to_string(value.number);
    case Value::Kind::Text: return '"' + value.text + '"';
    case Value::Kind::Status: return value.text;
    case Value::Kind::Error: return "error (" + value.text + ")";
    case Value::Kind::Unknown: return fmt::format("{} to {}", value.least(), value.number);
    case Value::Kind::List: break;
  }
  std::vector<std::string> items;
  for (const Value& item : value.items) items.push_back(in_words(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace locklab
