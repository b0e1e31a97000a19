#pragma once

#include <functional>
#include <optional>
#include <span>
#include "sim/base/value.hpp"

namespace locklab::redis_model {

/// Throws BadInput if it has a syntax error. A server would answer with an error, but nobody means such a lock.
void compile(const std::string& script);

/// Runs a server-side script in Lua 5.1, with Redis's conversions. `call` serves `redis.call`.
/// A script that fails gives an error reply; one that does not end, or that uses a part of Redis's
/// scripting that is not modelled, throws BadInput.
Value run_script(const std::string& script, std::span<const std::string> keys, std::span<const std::string> args,
                 const std::function<Value(const Command&)>& call);

/// In hex, as Redis names a script.
std::string sha1_of(std::string_view text);

}  // namespace locklab::redis_model
