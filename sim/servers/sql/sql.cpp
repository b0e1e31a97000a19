#include <fmt/format.h>
#include <regex>
#include "results/text.hpp"
#include "sim/servers/server_model.hpp"
#include "sim/servers/sql/rows.hpp"

namespace locklab::sql_model {
namespace {

/// wait_timeout: the server closes a connection that has been idle for this long.
constexpr Duration kIdleLimit = 8h;

Key lock_key(const std::string& row) { return {"the lock on " + row, Key::Scope::Lock}; }

bool may_idle_out(const ServerSetup& setup) {
  const Config& config = setup.config;
  Duration work = config.workload.work.high;
  for (const ClientSetup& client : config.clients) work = std::max(work, client.work.value_or(Range{}).high);
  return work + setup.fault_time + 2 * config.network.latency.high >= kIdleLimit && !config.is_format_1;
}

/// One connection. While it is in a transaction, its key lists the rows that it has locked.
class Session {
 public:
  explicit Session(Keyspace& keys)
      : keys_(keys), me_(keys.request.connection), own_key_(me_, Key::Scope::Connection) {
    if (!me_.empty()) transaction_ = keys.get(own_key_);
  }

  Value serve(const Statement& statement) {
    const bool is_lost = transaction_ && transaction_->is_nil();
    if (is_lost || statement.kind >= Statement::Kind::Begin) end_transaction();
    if (is_lost) return Value::error(std::string(kConnectionLost));
    if (statement.kind == Statement::Kind::Create) not_modelled("CREATE TABLE, but in servers.schema");
    if (statement.kind == Statement::Kind::Begin) begin_transaction();
    if (statement.kind >= Statement::Kind::Begin) return Value::integer(0);
    if (transaction_ && !statement.is_for_update)
      not_modelled("anything but SELECT ... FOR UPDATE inside a transaction");

    // InnoDB does not look at the connection while it waits for a row, and then the write commits by itself.
    keys_.outlives_caller = statement.kind != Statement::Kind::Select && !keys_.context.setup().config.is_format_1;
    const bool locks = statement.kind != Statement::Kind::Select || statement.is_for_update;
    return run_on_row(
               statement, keys_,
               [&](const std::string& row, bool exists) {
                 if (transaction_ && !exists)
                   keys_.caveat =
                       "FOR UPDATE finds no row, and the gap lock that a real server takes then is not modelled";
                 return !locks || !exists || lock(row, statement.lock_wait);
               })
        .value_or(Value::error("1205 Lock wait timeout exceeded"));
  }

 private:
  void begin_transaction() {
    if (me_.empty()) throw BadInput("BEGIN needs Protocol::has_connections");
    keys_.put(own_key_, Value::list({}));
  }

  void end_transaction() {
    if (!transaction_) return;
    for (const Value& row : transaction_->items) {
      if (keys_.get(lock_key(row.text)) == Value::string(me_)) keys_.erase(lock_key(row.text));
    }
    keys_.erase(own_key_);
  }

  /// Outside a transaction, the lock ends with the statement.
  bool lock(const std::string& row, Duration wait) {
    if (!keys_.context.setup().has_connections) return true;
    const Key held = lock_key(row);
    if (const std::optional<Value>& holder = keys_.get(held)) {
      const bool is_mine = holder->text == me_;
      keys_.blocks = !is_mine && wait > 0s;
      keys_.awaits = held;
      keys_.usual_wait = wait;
      if (is_mine && may_idle_out(keys_.context.setup())) keys_.expire_in(held, kIdleLimit);
      return is_mine;
    }
    if (!transaction_) return true;
    keys_.put(held, Value::string(me_));
    if (may_idle_out(keys_.context.setup())) keys_.expire_in(held, kIdleLimit);
    transaction_->items.push_back(Value::string(row));
    keys_.put(own_key_, *transaction_);
    return true;
  }

  Keyspace& keys_;
  const std::string me_;
  const Key own_key_;
  std::optional<Value> transaction_;
};

Value execute(const Command& command, Keyspace& keys) {
  const auto statement = parse(command.at(0));
  if (statement->parameters.size() != command.size() - 1) {
    throw BadInput(fmt::format("the statement has {}, and is given {}",
                               counted(statement->parameters.size(), "question mark"),
                               counted(command.size() - 1, "value")));
  }
  if (keys.request.subscription != kNo<Slot>) not_modelled("watching a row");
  return Session(keys).serve(*statement);
}

/// None for one that is not modelled. That is refused when it arrives.
std::shared_ptr<const Statement> statement_in(const Command& command) {
  try {
    return parse(command.at(0));
  } catch (const BadInput&) {
    return nullptr;
  }
}

bool begins_transaction(const Command& command) {
  const auto statement = statement_in(command);
  return statement && statement->kind == Statement::Kind::Begin;
}

// A client that has used transactions on its connection, or asks for a row lock, expects to be kept waiting.
std::optional<Duration> own_wait(const ServerRequest& request) {
  const auto statement = statement_in(request.words);
  if (!statement || statement->lock_wait == 0s) return std::nullopt;
  const bool locks =
      statement->is_for_update || (statement->kind < Statement::Kind::Select && !request.connection.empty());
  return locks ? std::optional(statement->lock_wait) : std::nullopt;
}

std::string describe(const Command& command) {
  static const std::regex spaces(R"(\s+)");
  return std::regex_replace(shortened(filled_in(command), 400), spaces, " ");
}

std::string nickname(const Command& command) {
  const auto statement = parse(command.at(0));
  if (statement->is_for_update) return "FOR UPDATE";
  return statement->kind == Statement::Kind::Insert && !statement->changes.empty() ? "upsert" : statement->verb;
}

/// A statement with a question mark is run for each lock.
std::vector<Command> preparation(const ServerSetup& setup) {
  std::vector<Command> commands;
  for (const std::string& text : setup.schema) {
    const auto statement = parse(text);
    if (statement->kind == Statement::Kind::Create) continue;
    if (statement->kind != Statement::Kind::Insert)
      not_modelled("anything but CREATE TABLE and INSERT in servers.schema");
    for (uint32_t lock = 0; lock < (statement->parameters.empty() ? 1 : setup.config.workload.keys); ++lock) {
      commands.emplace_back(statement->parameters.size() + 1, setup.config.lock_name(lock)).front() = text;
    }
  }
  return commands;
}

}  // namespace
}  // namespace locklab::sql_model

namespace locklab {

const ServerModel& sql() {
  static const ServerModel model{
      .name = "sql",
      .execute = sql_model::execute,
      .own_wait = sql_model::own_wait,
      .preparation = sql_model::preparation,
      .needs_connection = sql_model::begins_transaction,
      .parts = sql_model::parts_of,
      .releases_by_writing = true,
      .failure = {.persistence = Persistence::Always, .evicts = false, .has_connection_locks = true},
      .on_disconnect = {"ROLLBACK"},
      .own_settings = {"params.found_rows"},
      .wording = {
          .describe = sql_model::describe,
          .nickname = sql_model::nickname,
          .caption = sql_model::nickname,
          .as_typed = [](const Command& command) { return sql_model::filled_in(command) + ";"; },
          // A row that has times is shown as taken while one of them is to come.
          .may_be_lock = [](const Value& value, bool /*expires*/) { return value.text != sql_model::kTimedRow; },
          .lease = "row",
          .assumption = [](const Config&) { return std::string(", with one time zone for all connections"); }}};
  return model;
}

}  // namespace locklab
