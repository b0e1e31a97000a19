#pragma once

#include "results/names.hpp"

namespace locklab {

// Each property: its enumerator, the function in sim/properties/ that gives its PropertySpec, and its name.
#define LOCKLAB_PROPERTIES(X)                              \
  X(MutualExclusion, mutual_exclusion, "mutual-exclusion") \
  X(OwnerRelease, owner_release, "owner-release")          \
  X(NoDeadlock, no_deadlock, "no-deadlock")                \
  X(NoLostUpdate, no_lost_update, "no-lost-update")        \
  X(Fairness, fairness, "fairness")                        \
  X(ReleaseFrees, release_frees, "release-frees")          \
  X(OncePerTick, once_per_tick, "once-per-tick")

#define LOCKLAB_ENUMERATOR(Name, function, text) Name,
#define LOCKLAB_SPELLING(Name, function, text) std::string_view(text),
enum class Property : uint8_t { LOCKLAB_PROPERTIES(LOCKLAB_ENUMERATOR) };
constexpr auto names_of(Property /*tag*/) { return std::array{LOCKLAB_PROPERTIES(LOCKLAB_SPELLING)}; }
#undef LOCKLAB_ENUMERATOR
#undef LOCKLAB_SPELLING

class Properties : public EnumSet<Property> {
 public:
  using EnumSet::EnumSet;
  std::vector<Property> list() const {
    std::vector<Property> members;
    for (const Property property : each<Property>()) {
      if (has(property)) members.push_back(property);
    }
    return members;
  }
  /// "mutual-exclusion or owner-release"
  std::string in_words() const {
    std::vector<std::string> names;
    for (const Property property : list()) names.push_back(name_of(property));
    return listed(names, "or");
  }
};

/// From best to worst.
enum class Verdict : uint8_t { Safe, NotFound, Inconclusive, Violated };
constexpr auto names_of(Verdict /*tag*/) { return spellings("safe", "not-found", "inconclusive", "violated"); }

}  // namespace locklab
