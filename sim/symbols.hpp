#pragma once

#include "sim/code/history.hpp"
#include "sim/interner.hpp"
#include "sim/server_request.hpp"
#include "sim/value.hpp"

namespace locklab {

/// A key on a server. The first ones are the locks.
enum class KeyId : uint32_t {};

/// What the numbers in a world's state stand for. Worlds that exchange states share one.
struct Symbols {
  Interner<ValueId, Value> values;
  Interner<CommandId, ServerRequest> commands;
  Interner<KeyId, std::string> keys;
  Interner<ProcessStateId, ProcessState> process_states;
  Interner<HistoryId, History> histories;
  /// Its one world runs directly, and sweeps up after itself. Equal commands and data then need not share a number.
  bool is_swept = false;

  CommandId id_of(const ServerRequest& order) { return is_swept ? commands.add(order) : commands.id_of(order); }
  ValueId id_of(const Value& value) {
    const bool is_data = value.kind == Value::Kind::Text || value.kind == Value::Kind::List;
    return is_swept && is_data ? values.add(value) : values.id_of(value);
  }
};

}  // namespace locklab
