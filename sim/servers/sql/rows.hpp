#pragma once

#include "sim/servers/keyspace.hpp"
#include "sim/servers/server_model.hpp"
#include "sim/servers/sql/syntax.hpp"

namespace locklab::sql_model {

// A row is the key "table/name", a List of its columns. Each of its times has a key "table.column/name" too, which
// is there until that time has passed.

/// The text of a row that has times.
constexpr const char* kTimedRow = "timed row";

/// A row as one part, for owner-release; none for the key of a time.
std::vector<Part> parts_of(const Value& stored);

/// Runs an INSERT, an UPDATE, a DELETE or a SELECT on the one row that it names. `may_touch` is asked first, with
/// the row's key and whether the row is there; if it says no, so does this.
std::optional<Value> run_on_row(const Statement& statement, Keyspace& keys,
                                const std::function<bool(const std::string&, bool)>& may_touch);

/// `params.found_rows`, or else JDBC's default: a row that is set to what it was counts as affected.
bool counts_found_rows(const ServerSetup& setup);

/// The SELECT that gives, in seconds since 1970, the time that such a key stands for. Empty for other keys.
std::string query_for_time(const std::string& key, const ServerSetup& setup);

}  // namespace locklab::sql_model
