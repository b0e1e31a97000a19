#pragma once

#include <memory>
#include <optional>
#include "sim/code/process_state.hpp"

namespace locklab {

/// The memory of one process, for a protocol that is written in another language.
class ScriptProcess {
 public:
  virtual ~ScriptProcess() = default;

  /// Before each input.
  virtual void wake() = 0;
  virtual void forget(Slot closed) = 0;

  // These only while every task waits.
  /// Two processes with the same heap_hash and the same ProcessState do the same from here on. None if it cannot be
  /// told.
  virtual std::optional<HeapHash> heap_hash() = 0;
  /// Those that the code can still reach. None if it cannot be told.
  virtual std::optional<std::vector<Slot>> timers() = 0;
  virtual bool remembers(const std::string& text) = 0;
  /// Whether, since the last input, the code has made something of a token in which the token cannot be found.
  virtual bool has_transformed_a_token() const = 0;
};

/// Makes the guests of one world, on one thread. It outlives them.
class ScriptRuntime {
 public:
  virtual ~ScriptRuntime() = default;
  virtual std::unique_ptr<ScriptProcess> new_process() = 0;
};

}  // namespace locklab
