#include "sim/servers/sql/rows.hpp"
#include <fmt/format.h>
#include "results/text.hpp"
#include "sim/servers/sql/values.hpp"

namespace locklab::sql_model {
namespace {

// The bits of the number that a row has in the place of a time.
constexpr int64_t kUtc = 1;
constexpr int64_t kLease = 2;

/// `column = column + ...`
bool is_increment(const Assignment& assignment) {
  const Expression& sum = assignment.value;
  return sum.kind == Expression::Kind::Operation && (sum.text == "+" || sum.text == "-") &&
         sum.parts[0].kind == Expression::Kind::Column && sum.parts[0].text == assignment.column;
}

std::shared_ptr<const Statement> table_named(const std::string& name, const ServerSetup& setup) {
  std::vector<std::string> known;
  for (const std::string& text : setup.schema) {
    std::shared_ptr<const Statement> definition = parse(text);
    if (definition->kind != Statement::Kind::Create) continue;
    if (known.emplace_back(definition->table) == name) return definition;
  }
  throw BadInput(known.empty() ? "there is no table; create it in servers.schema"
                               : unknown_name("table", name, known));
}

/// The side of `column = ...` that is not the column, if the condition cannot hold without that.
const Expression* required_value(const Expression& condition, const std::string& column) {
  if (condition.kind != Expression::Kind::Operation || (condition.text != "and" && condition.text != "="))
    return nullptr;
  for (size_t side = 0; side < 2; ++side) {
    const Expression& part = condition.parts[side];
    if (condition.text == "=" && part.kind == Expression::Kind::Column && part.text == column)
      return &condition.parts[1 - side];
    if (const Expression* found = condition.text == "and" ? required_value(part, column) : nullptr) return found;
  }
  return nullptr;
}

class RowWork {
 public:
  RowWork(const Statement& statement, Keyspace& keys)
      : statement_(statement),
        keys_(keys),
        table_(table_named(statement.table, keys.context.setup())),
        scope_{keys.request.words, [this](const Expression& name) { return look_up(name); },
               keys.context.setup().config.is_format_1} {
    if (statement.table_as_spelt != table_->table_as_spelt) {
      keys.caveat =
          fmt::format("the table is {} in the schema and {} here, which a server on Linux takes for another",
                      table_->table_as_spelt, statement.table_as_spelt);
    }
    if (statement.kind == Statement::Kind::Insert) make_new_row();
    const Expression* required = required_value(statement.where, table_->key);
    if (inserted_.empty() && required == nullptr)
      not_modelled(fmt::format("a WHERE that does not say {} = ...", table_->key));
    const size_t key = position_of(table_->key);
    const Datum name =
        required != nullptr ? fitted(evaluate(*required, scope_), table_->columns[key]) : inserted_[key];
    if (name.is_null() || name.is_time()) not_modelled("a key that is NULL or a time");
    name_ = name.folded();
    load();
    const auto is_running = [](const Datum& datum) { return datum.is_lease && datum.number == 0; };
    keys.manner(this->key()).finds_lapsed =
        std::ranges::any_of(row_, &Datum::is_lease) && std::ranges::none_of(row_, is_running);
  }

  std::string key() const { return table_->table + "/" + name_; }
  bool exists() const { return !row_.empty(); }

  Value run() {
    if (statement_.kind == Statement::Kind::Insert) return insert();
    const bool is_found = exists() && evaluate(statement_.where, scope_).is_true();
    if (statement_.kind == Statement::Kind::Select)
      return Value::list(is_found ? std::vector{selection()} : std::vector<Value>{});
    if (!is_found) return Value::integer(0);
    if (statement_.kind == Statement::Kind::Update)
      return Value::integer(change() || counts_found_rows(keys_.context.setup()) ? 1 : 0);
    keys_.erase(key());
    for (const Column& column : table_->columns) {
      if (column.is_time()) keys_.erase(time_key(column));
    }
    return Value::integer(1);
  }

 private:
  std::string time_key(const Column& column) const { return table_->table + "." + column.name + "/" + name_; }

  size_t position_of(const std::string& name) const {
    const auto found = std::ranges::find(table_->columns, name, &Column::name);
    if (found != table_->columns.end()) return static_cast<size_t>(found - table_->columns.begin());
    std::vector<std::string> known;
    for (const Column& column : table_->columns) known.push_back(column.name);
    throw BadInput(unknown_name("column", name, known));
  }

  Datum look_up(const Expression& name) const {
    const std::vector<Datum>& row = name.kind == Expression::Kind::Inserted ? inserted_ : row_;
    const size_t position = position_of(name.text);
    if (row.empty()) not_modelled("the column " + name.text + " in this place");
    return row[position];
  }

  void make_new_row() {
    const std::vector<Assignment>& values = statement_.values;
    if (values[0].column.empty() && values.size() != table_->columns.size())
      throw BadInput("the INSERT needs a value for each column");
    for (const Assignment& value : values) {
      if (!value.column.empty()) position_of(value.column);
    }
    std::vector<Datum> row;
    for (const Column& column : table_->columns) {
      const auto given = values[0].column.empty() ? values.begin() + std::ssize(row)
                                                  : std::ranges::find(values, column.name, &Assignment::column);
      row.push_back(fitted(evaluate(given != values.end() ? given->value : column.by_default, scope_), column));
    }
    inserted_ = std::move(row);
  }

  void load() {
    const std::optional<Value>& stored = keys_.get(key());
    for (size_t position = 0; stored && position < stored->items.size(); ++position) {
      const Value& item = stored->items[position];
      const Column& column = table_->columns[position];
      if (item.is_nil()) {
        row_.emplace_back();
      } else if (column.is_time()) {
        row_.push_back({Datum::Kind::StoredTime, keys_.get(time_key(column)) ? 0 : -1, column.name,
                        column.type == Column::Type::WholeSeconds, (item.number & kUtc) != 0,
                        (item.number & kLease) != 0});
      } else {
        row_.push_back(
            {column.type == Column::Type::Text ? Datum::Kind::Text : Datum::Kind::Number, item.number, item.text});
      }
    }
  }

  // NOW() drops the fraction, and a time passes when NOW() is greater. So in whole seconds it lasts over its
  // INTERVAL, and up to a second more.
  void save_time(const Datum& time, const Column& column) {
    if (time.is_null() || time.number < 0) return keys_.erase(time_key(column));
    keys_.put(time_key(column), Value::status("not yet"));
    if (time.kind == Datum::Kind::StoredTime) return;
    const Duration length(time.number);
    keys_.expire_in(time_key(column),
                    time.is_whole_seconds ? Range(length + 1ms, length + 1s) : Range(length, length + 1ms));
  }

  static Value value_of(const Datum& datum) {
    if (datum.is_time()) {
      const bool is_lease = datum.kind == Datum::Kind::NewTime ? datum.number > 0 : datum.is_lease;
      return {Value::Kind::Status, (datum.is_utc ? kUtc : 0) | (is_lease ? kLease : 0), "a time", {}};
    }
    return datum.is_null()                   ? Value{}
           : datum.kind == Datum::Kind::Text ? Value::string(datum.text)
                                             : Value::integer(datum.number);
  }

  void save() {
    Value stored{
        Value::Kind::List, 0, std::ranges::any_of(table_->columns, &Column::is_time) ? kTimedRow : "row", {}};
    for (const Column& column : table_->columns) {
      const Datum& datum = row_[stored.items.size()];
      if (column.is_time()) save_time(datum, column);
      stored.items.push_back(value_of(datum));
    }
    keys_.put(key(), std::move(stored));
  }

  /// In whole seconds, a time that is written again within the same second is the one that is there.
  bool is_as_stored(const Datum& time, const Datum& stored) {
    if (time.kind != Datum::Kind::NewTime || !time.is_whole_seconds || time.number < 0 || !stored.is_time() ||
        stored.number < 0 || time.is_utc != stored.is_utc || keys_.context.setup().config.is_format_1) {
      return false;
    }
    const std::string key = time_key(table_->columns[position_of(stored.text)]);
    const Duration length(time.number);
    return !keys_.context.expires_within(key, length) && keys_.context.expires_within(key, length + 1s);
  }

  bool is_as_it_was(const std::vector<Datum>& before) {
    // An UPDATE that counts the rows that it finds gives 1 either way.
    if (statement_.kind == Statement::Kind::Update && counts_found_rows(keys_.context.setup()))
      return row_ == before;
    const auto is_alike = [](const Datum& now, const Datum& was) { return now == was || now.is_time(); };
    return std::ranges::equal(row_, before, is_alike) &&
           std::ranges::equal(row_, before, [&](const Datum& now, const Datum& was) {
             return now == was || is_as_stored(now, was);
           });
  }

  void refuse_self_update() const {
    for (const Column& column : table_->columns) {
      if (!column.may_update_itself || keys_.context.setup().config.is_format_1 ||
          std::ranges::count(statement_.changes, column.name, &Assignment::column) != 0) {
        continue;
      }
      throw Inconclusive(
          fmt::format("this changes a row and leaves its TIMESTAMP {0} alone, but MySQL 5.7 and MariaDB before "
                      "10.10 then set that to now; declare {0} as DATETIME, or with NULL or a DEFAULT",
                      column.name));
    }
  }

  /// From left to right, so that each assignment sees those before it. Gives whether the row is different.
  bool change() {
    const std::vector<Datum> before = row_;
    for (const Assignment& assignment : statement_.changes) {
      const size_t position = position_of(assignment.column);
      row_[position] = fitted(evaluate(assignment.value, scope_), table_->columns[position]);
      if (assignment.column == table_->key && row_[position].folded() != name_)
        not_modelled("a change of a row's key");
    }
    if (is_as_it_was(before)) return false;
    refuse_self_update();
    keys_.manner(key()).is_increment = std::ranges::all_of(statement_.changes, is_increment);
    save();
    return true;
  }

  Value insert() {
    if (!exists()) {
      row_ = inserted_;
      save();
      return Value::integer(1);
    }
    if (statement_.changes.empty())
      return statement_.ignores_duplicate ? Value::integer(0) : Value::error("1062 Duplicate entry");
    return Value::integer(change() ? 2 : counts_found_rows(keys_.context.setup()) ? 1 : 0);
  }

  Value selection() const {
    Value row = Value::list({});
    for (const std::string& column : statement_.selected) row.items.push_back(value_of(row_[position_of(column)]));
    if (statement_.selected.empty()) std::ranges::transform(row_, std::back_inserter(row.items), value_of);
    if (std::ranges::count(row.items, Value::Kind::Status, &Value::kind) != 0)
      not_modelled("selecting a time; name the other columns, and compare it with NOW() in the WHERE");
    return row;
  }

  const Statement& statement_;
  Keyspace& keys_;
  const std::shared_ptr<const Statement> table_;
  const Scope scope_;
  std::string name_;
  std::vector<Datum> inserted_;
  /// Empty if there is no such row.
  std::vector<Datum> row_;
};

}  // namespace

std::vector<Part> parts_of(const Value& stored) {
  if (stored.kind != Value::Kind::List) return {};
  const auto is_lease = [](const Value& item) {
    return item.kind == Value::Kind::Status && (item.number & kLease) != 0;
  };
  return {
      {std::ranges::any_of(stored.items, is_lease) ? Part::Kind::Lease : Part::Kind::Data, "", in_words(stored)}};
}

std::optional<Value> run_on_row(const Statement& statement, Keyspace& keys,
                                const std::function<bool(const std::string&, bool)>& may_touch) {
  RowWork work(statement, keys);
  return may_touch(work.key(), work.exists()) ? std::optional(work.run()) : std::nullopt;
}

bool counts_found_rows(const ServerSetup& setup) {
  const auto param = setup.config.params.find("found_rows");
  return param == setup.config.params.end() || param->second != ParamValue(false);
}

std::string query_for_time(const std::string& key, const ServerSetup& setup) {
  const size_t dot = key.find('.');
  const size_t slash = key.find('/');
  if (dot > slash) return "";
  const auto table = table_named(key.substr(0, dot), setup);
  const std::string column = key.substr(dot + 1, slash - dot - 1);
  const std::string rest = filled_in(
      {fmt::format("DELETE FROM `{}` WHERE `{}` = ?", table->table_as_spelt, table->key), key.substr(slash + 1)});
  return fmt::format("SELECT UNIX_TIMESTAMP(`{}`){}", column, rest.substr(rest.find(' ')));
}

}  // namespace locklab::sql_model
