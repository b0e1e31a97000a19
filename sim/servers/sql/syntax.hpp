#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "results/time.hpp"
#include "sim/base/value.hpp"

namespace locklab::sql_model {

// The part of MariaDB's and MySQL's SQL that lock tables use. Names are kept in lower case.

struct Expression {
  enum class Kind : uint8_t {
    Null,
    Number,
    Text,
    /// `number` counts the question marks before it.
    Parameter,
    Column,
    /// VALUES(column), in ON DUPLICATE KEY UPDATE.
    Inserted,
    /// `number` is its digits of fractions, and `text` is "utc" for UTC_TIMESTAMP.
    Now,
    /// A time and an amount. `number` is the unit in microseconds, with the sign.
    Shifted,
    /// `text` is the operator, or "if".
    Operation,
  };
  Kind kind = Kind::Null;
  int64_t number = 0;
  std::string text{};
  std::vector<Expression> parts{};
};

struct Assignment {
  std::string column;
  Expression value;
};

struct Column {
  enum class Type : uint8_t { Number, Text, WholeSeconds, FineTime };
  std::string name;
  Type type = Type::Text;
  /// The longest text, or the largest number.
  int64_t most = 0;
  bool may_be_null = true;
  Expression by_default{};
  /// The table's first TIMESTAMP, with neither NULL nor DEFAULT. Where explicit_defaults_for_timestamp is off, any
  /// change to its row sets it to now.
  bool may_update_itself = false;

  bool is_time() const { return type >= Type::WholeSeconds; }
};

/// innodb_lock_wait_timeout
constexpr Duration kUsualLockWait = 50s;

struct Statement {
  enum class Kind : uint8_t { Create, Insert, Update, Delete, Select, Begin, End };
  Kind kind = Kind::End;
  /// Its first word, in capitals.
  std::string verb;
  std::string table;
  /// A server on Linux tells tables apart by their capitals.
  std::string table_as_spelt;
  /// Create: the columns, and which of them is the unique key.
  std::vector<Column> columns;
  std::string key;
  /// Insert: the new row. With no names, it has the columns in their order.
  std::vector<Assignment> values;
  bool ignores_duplicate = false;
  /// Update, and ON DUPLICATE KEY UPDATE.
  std::vector<Assignment> changes;
  /// None means all.
  std::vector<std::string> selected;
  Expression where;
  bool is_for_update = false;
  Duration lock_wait = kUsualLockWait;
  /// Where WAIT is in its text, if it has that.
  size_t wait_position = 0;
  /// Where its question marks are in its text.
  std::vector<size_t> parameters;
};

/// Throws BadInput for all that is not modelled.
std::shared_ptr<const Statement> parse(const std::string& text);
/// The statements of a text that has semicolons between them.
std::vector<std::string> statements_in(const std::string& text);
/// The statement with its parameters written into it, on one line.
std::string filled_in(const Command& command);

[[noreturn]] void not_modelled(const std::string& what);

}  // namespace locklab::sql_model
