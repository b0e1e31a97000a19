#pragma once

#include "support/support.hpp"

namespace locklab::test {

/// Ways to write one case that must not change its verdict.
struct Spelling {
  bool has_comment = false;
  bool uses_varargs = false;
  /// Each attempt runs in a task, which acquire joins.
  bool spawns = false;
  /// Every duration is multiplied by this.
  int64_t scale = 1;
};

/// A Lua lock made of random parts, sound and flawed, on any kind of server, with a small world and one property.
class GeneratedCase {
 public:
  /// A group of seeds has one case for each property that only watches. A period ends in a group with a disconnect,
  /// and one of once-per-tick.
  static constexpr uint32_t kGroup = 6;
  static constexpr uint32_t kPeriod = 12 * kGroup;

  explicit GeneratedCase(uint32_t seed);

  /// `more` are further settings.
  Scenario scenario(const Spelling& spelling = {}, const std::string& more = "") const;
  /// Those that fit this case.
  std::vector<Spelling> rewrites() const;
  /// Settings that each only add to what can happen.
  std::vector<std::string> widenings() const;

  Property property;
  std::string kind;

 private:
  void choose_code(std::mt19937& random);
  void choose_world(std::mt19937& random);
  std::string source(const Spelling& spelling) const;

  // Parts of the code. Here and in the settings, <n> is a duration of n ms.
  std::string servers_;
  std::string take_;
  std::string token_;
  std::string before_;
  std::string when_refused_;
  std::string when_late_;
  std::string when_held_;
  std::string release_;
  bool is_alike_ = false;
  bool polls_ = false;

  std::string settings_;
  std::string fault_;
  uint32_t clients_ = 2;
  std::string attempts_;
};

}  // namespace locklab::test
