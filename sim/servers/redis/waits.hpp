#pragma once

#include "sim/servers/server_model.hpp"

namespace locklab::redis_model {

/// How long a BLPOP, a BRPOP or a WAIT may block. None for other commands, and for a time that Redis refuses.
std::optional<Duration> own_wait(const Command& command);

}  // namespace locklab::redis_model
