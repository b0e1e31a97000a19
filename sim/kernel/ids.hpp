#pragma once

#include "results/ids.hpp"

namespace locklab {

/// A client's process, on a machine of its own. Each of its threads is a contender, with a ClientId.
enum class ProcessId : uint32_t {};
/// A task, a timer or a subscription of a process. The first slots are its threads' own tasks.
enum class Slot : uint16_t {};
/// One copy of a node's keys: on its primary, on a replica, or on its disk.
enum class StoreId : uint16_t {};
/// A pending event. The number is used again once the event has fired or been cancelled.
enum class EventId : uint32_t {};

// Interned values, commands and keys. The first keys are the locks.
enum class ValueId : uint32_t {};
enum class CommandId : uint32_t {};
enum class KeyId : uint32_t {};

/// Bit n stands for node n.
using NodeSet = uint32_t;
constexpr NodeSet just(NodeId node) { return 1U << index(node); }

}  // namespace locklab
