#pragma once

#include <stdexcept>
#include <string>

namespace locklab {

/// The user's input or set-up is at fault. The message names the place and the cause.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The question is fair, but cannot be answered. The message gives the cause and what to try.
class Inconclusive : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void invariant_broken(const char* claim) {
  throw std::logic_error(std::string("this should always hold, and did not: ") + claim);
}

/// On in every build: a simulator that carries on past its own bug could answer "safe".
inline void invariant(bool holds, const char* claim) {
  if (!holds) invariant_broken(claim);
}

}  // namespace locklab
