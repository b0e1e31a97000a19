#pragma once

#include <memory>
#include <optional>
#include "sim/code/history.hpp"

namespace locklab {

/// The memory of one process, for a protocol that is written in another language.
class Guest {
 public:
  virtual ~Guest() = default;

  /// Before each input.
  virtual void wake() = 0;
  virtual void forget(Slot closed) = 0;

  // These only while every task waits.
  /// Two processes with the same likeness and the same Lasting do the same from here on. None if it cannot be told.
  virtual std::optional<Likeness> likeness() = 0;
  /// Those that the code can still reach. None if it cannot be told.
  virtual std::optional<std::vector<Slot>> timers() = 0;
  virtual bool remembers(const std::string& text) = 0;
  /// Whether, since the last input, the code has made something of a token in which the token cannot be found.
  virtual bool has_transformed_a_token() const = 0;
};

/// Makes the guests of one world, on one thread. It outlives them.
class Host {
 public:
  virtual ~Host() = default;
  virtual std::unique_ptr<Guest> new_guest() = 0;
};

}  // namespace locklab
