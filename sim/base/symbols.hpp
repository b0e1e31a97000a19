#pragma once

#include "sim/base/interner.hpp"
#include "sim/base/key.hpp"
#include "sim/base/server_request.hpp"

namespace locklab {

/// What the numbers in the state stand for.
struct Symbols {
  Interner<ValueId, Value> values;
  Interner<CommandId, ServerRequest> commands;
  Interner<KeyId, Key> keys;
  /// They serve one long run, which collects its garbage. Equal commands and data then need not share a number.
  bool is_collected = false;

  CommandId id_of(const ServerRequest& request) {
    return is_collected ? commands.add(request) : commands.id_of(request);
  }
  ValueId id_of(const Value& value) {
    const bool is_data = value.kind == Value::Kind::Text || value.kind == Value::Kind::List;
    return is_collected && is_data ? values.add(value) : values.id_of(value);
  }
};

}  // namespace locklab
