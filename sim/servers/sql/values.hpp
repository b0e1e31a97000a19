#pragma once

#include <functional>
#include "sim/servers/sql/syntax.hpp"

namespace locklab::sql_model {

/// What an expression comes to. A time is known only as against NOW(), so that a proof needs no clock.
struct Datum {
  enum class Kind : uint8_t { Null, Number, Text, NewTime, StoredTime };
  Kind kind = Kind::Null;
  /// A new time: its ms from now. A stored time: -1 once it has passed.
  int64_t number = 0;
  /// A stored time: its column.
  std::string text{};
  bool is_whole_seconds = false;
  bool is_utc = false;
  /// A stored time that was in the future when it was written.
  bool is_lease = false;

  bool is_null() const { return kind == Kind::Null; }
  bool is_time() const { return kind >= Kind::NewTime; }
  bool is_true() const { return !is_null() && as_number() != 0; }
  int64_t as_number() const;
  /// As the default collation compares it: in lower case, and without spaces at its end.
  std::string folded() const;
  bool operator==(const Datum&) const = default;
};

/// What a statement's names stand for.
struct Scope {
  /// The statement's text, and then its parameters.
  const Command& command;
  /// Is given a Column or an Inserted.
  std::function<Datum(const Expression&)> column;
  /// NOW() is taken to be UTC, as it was for traces of format 1.
  bool is_in_utc = false;
};

Datum evaluate(const Expression& expression, const Scope& scope);
/// As the column stores it.
Datum fitted(Datum datum, const Column& column);

}  // namespace locklab::sql_model
