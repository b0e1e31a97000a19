#pragma once

#include <optional>
#include <string>
#include <variant>

#include "real/live.hpp"
#include "results/shard.hpp"
#include "scenarios/load.hpp"

namespace locklab {

enum class Exit : int { Passed = 0, Violated = 1, BadInput = 2, Inconclusive = 3 };

class Console;

struct Options {
  using Runs = Exit (*)(const Options&, Console&);
  Runs command = nullptr;
  /// A scenario, a trace or a lesson.
  std::string input;
  std::vector<std::string> traces;
  Overrides overrides;
  uint64_t seed = 1;
  std::optional<uint64_t> runs;
  std::optional<Shard> shard;
  std::optional<Duration> time;
  uint32_t jobs = 1;
  std::optional<uint64_t> memory_bytes;
  bool skips_probe = false;
  bool is_reference = false;
  std::string vary;
  std::optional<Range> range;
  bool is_live = false;
  LiveOptions live;
  std::vector<std::string> out;
  /// The folder for the lessons.
  std::string site;
  /// The bundled lock that a new one starts from.
  std::string from;
  bool has_libraries = false;
  bool json = false;
  bool expect = false;
  /// The command line, as a shell would need it, but with no URL.
  std::string as_typed;
};

/// A URL may hold a password, wherever it was typed.
std::string without_urls(const std::string& text, int argc, const char* const* argv);

/// Gives an exit code if there is nothing more to do, as after --help. Throws BadInput.
std::variant<Options, Exit> parse_options(int argc, const char* const* argv);

}  // namespace locklab
