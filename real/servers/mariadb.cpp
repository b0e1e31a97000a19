#include <errmsg.h>
#include <fmt/format.h>
#include <mysql.h>
#include <unistd.h>
#include <cmath>
#include "real/servers/single_process_server.hpp"
#include "sim/servers/sql/rows.hpp"

namespace locklab {
namespace {

class Database {
 public:
  Database(const std::string& socket, const char* name, bool counts_found_rows, Duration patience)
      : handle_(mysql_init(nullptr), mysql_close) {
    const auto seconds = static_cast<unsigned>(patience / 1s);
    const unsigned no = 0;
    for (const mysql_option option : {MYSQL_OPT_CONNECT_TIMEOUT, MYSQL_OPT_READ_TIMEOUT})
      mysql_options(handle_.get(), option, &seconds);
    mysql_options(handle_.get(), MYSQL_OPT_LOCAL_INFILE, &no);
    // In a character set that hides a quote inside a letter, filled_in would not be safe.
    mysql_options(handle_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    if (mysql_real_connect(handle_.get(), nullptr, "locklab", "", name, 0, socket.c_str(),
                           counts_found_rows ? CLIENT_FOUND_ROWS : 0) == nullptr)
      throw Unreachable(mysql_error(handle_.get()));
  }

  /// The rows, or the number of those affected.
  Value query(const std::string& text) {
    MYSQL* const handle = handle_.get();
    mysql_real_query(handle, text.data(), text.size());
    const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result(
        mysql_errno(handle) == 0 ? mysql_store_result(handle) : nullptr, mysql_free_result);
    if (const unsigned code = mysql_errno(handle); code != 0) {
      if (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) throw Unreachable(mysql_error(handle));
      return Value::error(fmt::format("{} {}", code, mysql_error(handle)));
    }
    if (!result) return Value::integer(static_cast<int64_t>(mysql_affected_rows(handle)));
    Value rows = Value::list({});
    while (MYSQL_ROW cells = mysql_fetch_row(result.get())) rows.items.push_back(row_of(result.get(), cells));
    return rows;
  }

  uint64_t id() const { return mysql_thread_id(handle_.get()); }

 private:
  static Value row_of(MYSQL_RES* result, MYSQL_ROW cells) {
    Value row = Value::list({});
    for (unsigned column = 0; column < mysql_num_fields(result); ++column) {
      const MYSQL_FIELD& field = *mysql_fetch_field_direct(result, column);
      if (cells[column] == nullptr) {
        row.items.emplace_back();
      } else if (IS_NUM(field.type) && field.decimals == 0) {
        row.items.push_back(Value::integer(std::stoll(cells[column])));
      } else {
        row.items.push_back(Value::string({cells[column], mysql_fetch_lengths(result)[column]}));
      }
    }
    return row;
  }

  std::unique_ptr<MYSQL, void (*)(MYSQL*)> handle_;
};

class MariaDb final : public SingleProcessServer {
 public:
  MariaDb(const Setup& setup, const std::string& program, ClockMode mode)
      : SingleProcessServer("sql"),
        setup_(setup),
        mode_(mode),
        program_(find_server(program, "mariadbd", "mariadb-server-core")) {
    // The library sets itself up at its first use, which two threads must not share.
    mysql_library_init(0, nullptr, nullptr);
    create_directory(folder() / "data");
    start();
  }

  // It has no port, and its socket is in a folder that nobody else can enter. So it needs no accounts.
  void start() override {
    const std::string home = folder();
    Command command{program_,
                    "--no-defaults",
                    "--datadir=" + home + "/data",
                    "--tmpdir=" + home,
                    "--secure-file-priv=" + home,
                    "--socket=" + socket(),
                    "--skip-networking",
                    "--skip-grant-tables",
                    "--innodb-buffer-pool-size=16M",
                    "--innodb-log-file-size=4M",
                    "--max-connections=2000",
                    "--default-time-zone=+00:00",
                    "--character-set-server=utf8mb4"};
    if (mode_ == ClockMode::Scheduled) command.emplace_back("--innodb-lock-wait-timeout=0");
    if (geteuid() == 0) command.emplace_back("--user=root");
    launch(command, [&] {
      own_.emplace(socket(), nullptr, false, kTimeToStart);
      return true;
    });
    order("CREATE DATABASE IF NOT EXISTS locklab");
    order("USE locklab");
    daemon().note_that_it_works();
  }

  void prepare() override {
    wait_for_end_of("id <> CONNECTION_ID()");
    for (const std::string& text : setup_.protocol.schema) {
      const auto statement = sql_model::parse(text);
      if (statement->kind != sql_model::Statement::Kind::Create) continue;
      order(has_tables_ ? "DELETE FROM `" + statement->table_as_spelt + "`" : text);
    }
    has_tables_ = true;
    order("BEGIN");
    for (const Command& command : sql().preparation(schema_)) order(sql_model::filled_in(command));
    order("COMMIT");
  }

  std::string product() override {
    const std::string version = order("SELECT VERSION()").items.at(0).items.at(0).text;
    return "mariadb " + version.substr(0, version.find('-'));
  }
  std::unique_ptr<Connection> connect(ProcessId /*process*/, uint32_t /*machine*/) override {
    return std::make_unique<SqlConnection>(*this);
  }

  void set_clock(Duration reading) override { clock_ = reading; }
  std::optional<Duration> time_in(const std::string& key) override {
    const Value seconds = order(sql_model::query_for_time(key, schema_)).items.at(0).items.at(0);
    return seconds.kind == Value::Kind::Integer ? Duration(seconds.number * 1s)
                                                : Duration(std::llround(std::stod(seconds.text) * 1000));
  }

 private:
  class SqlConnection final : public Connection {
   public:
    explicit SqlConnection(MariaDb& server)
        : server_(server),
          database_(std::in_place, server.socket(), "locklab", sql_model::counts_found_rows(server.schema_),
                    server.mode_ == ClockMode::Real ? kLongestDuration : kTimeToStart) {}

    Value run(const Command& command) override {
      // The server takes this as a double, and cuts it to microseconds.
      if (const std::optional<Duration> clock = server_.clock_)
        database_->query(fmt::format("SET timestamp = {}.{:03}0004", *clock / 1s, clock->count() % 1000));
      return database_->query(sql_model::filled_in(command));
    }
    Value run_at_once(const Command& command, const Value& /*model*/) override {
      Command hasty = command;
      if (const size_t wait = sql_model::parse(command[0])->wait_position; wait != 0)
        hasty[0].replace(wait, std::string::npos, "NOWAIT");
      return run(hasty);
    }
    Value listen(const Command& /*command*/) override { sql_model::not_modelled("watching a row"); }
    std::optional<Value> next_message(Duration /*patience*/) override { return std::nullopt; }
    void hang_up() override {
      const uint64_t id = database_->id();
      database_.reset();
      server_.wait_for_end_of(fmt::format("id = {}", id));
    }

   private:
    MariaDb& server_;
    std::optional<Database> database_;
  };

  std::string socket() const { return folder() / "socket"; }

  Value order(const std::string& text) {
    Value reply = own_->query(text);
    if (reply.failed()) fail(fmt::format("refused {}: {}", text, reply.text));
    return reply;
  }

  void wait_for_end_of(const std::string& connections) {
    daemon().wait_until("close a connection", [&] {
      return order(fmt::format("SELECT 1 FROM information_schema.processlist WHERE {}", connections)).items.empty();
    });
  }

  const Setup& setup_;
  const ServerSetup schema_{setup_, setup_.protocol.schema};
  const ClockMode mode_;
  const std::string program_;
  std::optional<Database> own_;
  std::optional<Duration> clock_;
  bool has_tables_ = false;
};

}  // namespace

std::unique_ptr<RealServer> start_mariadb(const Setup& setup, const std::string& program, ClockMode mode) {
  return std::make_unique<MariaDb>(setup, program, mode);
}

}  // namespace locklab
