#include "sim/servers/sql/values.hpp"
#include "results/errors.hpp"
#include "results/text.hpp"

namespace locklab::sql_model {
namespace {

Datum truth(bool is_true) { return {Datum::Kind::Number, is_true ? 1 : 0}; }

Datum shifted_by(Datum time, const Datum& amount, int64_t unit_us) {
  if (time.kind != Datum::Kind::NewTime) not_modelled("an INTERVAL on anything but NOW()");
  int64_t us = 0;
  if (__builtin_mul_overflow(amount.as_number(), unit_us, &us) || us > kLongestDuration / 1us ||
      -us > kLongestDuration / 1us)
    not_modelled("an INTERVAL of over 7 days");
  if (us % (time.is_whole_seconds ? 1'000'000 : 1'000) != 0)
    not_modelled("an INTERVAL that is finer than its NOW(), or than 1 ms");
  time.number += us / 1'000;
  return time;
}

/// Below zero if `left` is the earlier. A stored time that has not passed counts as now, if it is in whole seconds.
int64_t order_of_times(const Datum& left, const Datum& right, const std::string& sign) {
  if (!left.is_time() || !right.is_time() || left.is_whole_seconds != right.is_whole_seconds) {
    not_modelled("comparing a time with anything but a time of the same precision");
  }
  if (left.is_utc != right.is_utc) {
    throw BadInput(
        "this compares a time from NOW() with one from UTC_TIMESTAMP(). They are hours apart on a server that is "
        "not in UTC; use one of them throughout");
  }
  if (left.kind == Datum::Kind::NewTime && right.kind == Datum::Kind::NewTime) return left.number - right.number;
  const bool is_stored_first = left.kind == Datum::Kind::StoredTime;
  const Datum& stored = is_stored_first ? left : right;
  const Datum& now = is_stored_first ? right : left;
  if (now.kind != Datum::Kind::NewTime || now.number != 0 || (sign[0] != '<' && sign[0] != '>') || sign == "<>"sv) {
    not_modelled(
        "asking more of a stored time than whether it is before NOW(); store when the lease ends, and not when it "
        "began");
  }
  const bool asks_if_before = (sign == "<"sv || sign == ">="sv) == is_stored_first;
  if (stored.is_whole_seconds && !asks_if_before) {
    not_modelled(
        "expiry <= NOW() or expiry > NOW() in whole seconds; use < or >= with a second less, or DATETIME(3)");
  }
  return (stored.number < 0) == is_stored_first ? -1 : 1;
}

Datum compared(const Datum& left, const Datum& right, const std::string& sign) {
  const bool asks_equality = sign == "="sv || sign == "<>"sv || sign == "!="sv;
  std::strong_ordering order = std::strong_ordering::equal;
  if (left.is_time() || right.is_time()) {
    order = order_of_times(left, right, sign) <=> 0;
  } else if (left.kind == Datum::Kind::Text && right.kind == Datum::Kind::Text) {
    if (!asks_equality) not_modelled("the order of two texts");
    order = left.folded() <=> right.folded();
  } else {
    order = left.as_number() <=> right.as_number();
  }
  if (asks_equality) return truth(std::is_eq(order) == (sign == "="sv));
  if (std::is_eq(order)) return truth(sign.size() == 2);
  return truth(std::is_lt(order) == (sign[0] == '<'));
}

Datum operated(const Expression& operation, const Scope& scope) {
  const std::string& name = operation.text;
  const Datum left = evaluate(operation.parts[0], scope);
  if (name == "if"sv) return evaluate(operation.parts[left.is_true() ? 1 : 2], scope);
  if (name == "is null"sv) return truth(left.is_null());
  if (name == "not"sv) return left.is_null() ? Datum{} : truth(!left.is_true());

  const Datum right = evaluate(operation.parts[1], scope);
  if (name == "and"sv || name == "or"sv) {
    const auto decides = [&](const Datum& side) { return !side.is_null() && side.is_true() == (name == "or"sv); };
    if (decides(left) || decides(right)) return truth(name == "or"sv);
    return left.is_null() || right.is_null() ? Datum{} : truth(name == "and"sv);
  }
  if (left.is_null() || right.is_null()) return {};
  if (name != "+"sv && name != "-"sv) return compared(left, right, name);
  Datum total{Datum::Kind::Number};
  const bool overflows = name == "+"sv ? __builtin_add_overflow(left.as_number(), right.as_number(), &total.number)
                                       : __builtin_sub_overflow(left.as_number(), right.as_number(), &total.number);
  if (overflows) not_modelled("a sum that is out of range");
  return total;
}

}  // namespace

int64_t Datum::as_number() const {
  if (kind == Kind::Number) return number;
  if (const std::optional<int64_t> parsed = kind == Kind::Text ? plain_integer(text) : std::nullopt) return *parsed;
  not_modelled("a number that is no whole number, such as \"" + shortened(text, 40) + "\"");
}

std::string Datum::folded() const {
  return kind == Kind::Number ? std::to_string(number)
                              : lower_case(std::string_view(text).substr(0, text.find_last_not_of(' ') + 1));
}

Datum evaluate(const Expression& expression, const Scope& scope) {
  using Kind = Expression::Kind;
  switch (expression.kind) {
    case Kind::Null: return {};
    case Kind::Number: return {Datum::Kind::Number, expression.number};
    case Kind::Text: return {Datum::Kind::Text, 0, expression.text};
    case Kind::Parameter:
      return {Datum::Kind::Text, 0, scope.command.at(static_cast<size_t>(expression.number) + 1)};
    case Kind::Column:
    case Kind::Inserted: return scope.column(expression);
    case Kind::Now:
      if (expression.number == 1 || expression.number == 2)
        not_modelled("a time in tenths or hundredths of a second");
      return {Datum::Kind::NewTime, 0, "", expression.number == 0, scope.is_in_utc || expression.text == "utc"};
    case Kind::Shifted:
      return shifted_by(evaluate(expression.parts[0], scope), evaluate(expression.parts[1], scope),
                        expression.number);
    case Kind::Operation: break;
  }
  return operated(expression, scope);
}

Datum fitted(Datum datum, const Column& column) {
  if (datum.is_null()) {
    if (!column.may_be_null) not_modelled("no value for " + column.name + ", which is NOT NULL");
    return datum;
  }
  if (column.is_time() || datum.is_time()) {
    const bool is_its_own =
        datum.kind == Datum::Kind::NewTime || (datum.kind == Datum::Kind::StoredTime && datum.text == column.name);
    if (!is_its_own || !column.is_time() || datum.is_whole_seconds != (column.type == Column::Type::WholeSeconds)) {
      not_modelled("this value for " + column.name +
                   "; a time is NOW() and an INTERVAL, of its column's precision");
    }
    return datum;
  }
  if (column.type == Column::Type::Number) datum = {Datum::Kind::Number, datum.as_number()};
  if (column.type == Column::Type::Text && datum.kind == Datum::Kind::Number)
    datum = {Datum::Kind::Text, 0, datum.folded()};
  if (std::ssize(datum.text) > column.most || datum.number > column.most || datum.number < -column.most)
    not_modelled("a value that is too large for " + column.name);
  return datum;
}

}  // namespace locklab::sql_model
