#pragma once

#include "sim/kernel/ids.hpp"

namespace locklab {

enum class LockId : uint32_t {};

/// What the workload asks of a contender.
struct Operation {
  enum class Kind : uint8_t { Acquire, Confirm, Release };

  Kind kind{};
  /// How many outer holds there are around it.
  uint8_t depth = 0;
  ClientId client{};
  LockId lock{};
  uint32_t round = 0;
};

/// The clients, as the workload sees them. They may be a model's, or real programs.
class ClientDriver {
 public:
  virtual ~ClientDriver() = default;
  /// The answer, now or later, is a call of `Workload::on_return`.
  virtual void perform(const Operation& operation) = 0;
  /// Whether the lock has a step between the work and its write to the resource.
  virtual bool confirms() const { return false; }
  /// Whether the contender waits for a reply or for the end of a sleep, and so is bound to do something more.
  virtual bool is_active(ClientId client) const = 0;
  /// The contender has finished or died.
  virtual void on_gone(ClientId /*client*/) {}
};

}  // namespace locklab
