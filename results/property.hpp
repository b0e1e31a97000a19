#pragma once

#include "results/names.hpp"

namespace locklab {

enum class Property : uint8_t { MutualExclusion, OwnerRelease, NoDeadlock, NoLostUpdate, Fairness, ReleaseFrees };
constexpr auto names_of(Property /*tag*/) {
  return spellings("mutual-exclusion", "owner-release", "no-deadlock", "no-lost-update", "fairness",
                   "release-frees");
}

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
