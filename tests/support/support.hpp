#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <filesystem>
#include <random>

#include "results/result.hpp"
#include "scenarios/load.hpp"

namespace locklab::test {

Overrides overrides_of(const std::string& protocol, const std::string& settings, const std::string& check);

/// The reference world with a protocol, settings separated by spaces, and one property or the default ones.
Scenario world(const std::string& protocol, const std::string& settings = "", const std::string& check = "");
Scenario world(const Protocol& own, const std::string& settings = "", const std::string& check = "");

Verdict searched(const Scenario& scenario, uint64_t runs = 20'000);
/// With a lock in Lua, whose file is called my.lua.
Scenario lua_world(const std::string& source, const std::string& settings = "", const std::string& check = "");
/// The path of a file in tests/locks.
inline std::string test_lock(const std::string& name) { return LOCKLAB_SOURCE "/tests/locks/" + name + ".lua"; }
/// The source of a lock that does no more than this in acquire.
std::string acquiring(const std::string& body);

/// The steps of the run in which every choice takes its low end, as "1002 A finishes its work", a line each.
std::string story(const Scenario& scenario);

/// How many seeds a random test tries, or how many of them must have some outcome. LOCKLAB_SEEDS multiplies that:
/// by 20 for a long soak, or by 0.2 for a slow build.
uint32_t seeds(uint32_t usual);

/// Settings for a small world with a few faults of any kinds.
struct RandomWorld {
  explicit RandomWorld(uint32_t seed, uint32_t most_faults = 2);
  std::string protocol;
  std::string settings;
};

/// A folder that goes when this does.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }
  std::string operator/(const std::string& name) const { return folder_ / name; }
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path folder_;
};

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// The message of the BadInput that `action` throws.
std::string refusal(const std::function<void()>& action);

}  // namespace locklab::test

#define CHECK_MENTIONS(text, part)                   \
  do {                                               \
    const auto checked = std::string() + (text);     \
    INFO(checked << "\nshould mention: " << (part)); \
    CHECK(locklab::test::mentions(checked, (part))); \
  } while (false)

template <>
struct Catch::StringMaker<locklab::Verdict> {
  static std::string convert(locklab::Verdict verdict) { return name_of(verdict); }
};
