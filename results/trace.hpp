#pragma once

#include <string>
#include <vector>

#include "results/property.hpp"
#include "results/schedule.hpp"

namespace locklab {

constexpr int kTraceFormat = 2;

/// Clients come first, in the order of their ClientId.
enum class LaneId : uint32_t {};

struct Lane {
  std::string name;
  bool is_server = false;
  /// Which lock a client contends for.
  uint32_t lock = 0;
  bool operator==(const Lane&) const = default;
};

enum class Condition : uint8_t { Idle, Active, Holding, Paused, PausedHolding, Dead, Up, Down };
constexpr auto names_of(Condition /*tag*/) {
  return spellings("idle", "active", "holding", "paused", "paused-holding", "dead", "up", "down");
}

struct StoredKey {
  std::string name;
  std::string value;
  std::optional<Instant> expires;
  bool operator==(const StoredKey&) const = default;
};

struct LaneState {
  LaneId lane{};
  Condition condition = Condition::Idle;
  /// A partition cuts it from some server.
  bool is_cut = false;
  /// On a server: the clients that wrote the locks that it has, and all its keys.
  std::vector<LaneId> owners{};
  std::vector<StoredKey> keys{};

  bool is_paused() const { return condition == Condition::Paused || condition == Condition::PausedHolding; }
  bool holds() const { return condition == Condition::Holding || condition == Condition::PausedHolding; }
  bool operator==(const LaneState&) const = default;
};

/// A step's position in its trace.
enum class StepId : uint32_t {};

enum class StepKind : uint8_t {
  Send,
  Execute,
  Receive,
  Lost,
  Acquire,
  Leave,
  Expire,
  Copy,
  Stock,
  Fault,
  Recover,
  Note,
  Violation
};
constexpr auto names_of(StepKind /*tag*/) {
  return spellings("send", "execute", "receive", "lost", "acquire", "leave", "expire", "copy", "stock", "fault",
                   "recover", "note", "violation");
}

struct Step {
  Instant at;
  StepKind kind = StepKind::Note;
  LaneId lane{};
  std::string text{};
  /// A word or two for a picture, and why the step matters. Either may be empty.
  std::string label{};
  std::string why{};
  /// The other ends of the messages that the step sends, receives or loses.
  std::vector<LaneId> peers{};
  /// The steps that sent the messages that this one receives or loses.
  std::vector<StepId> messages{};
  /// Steps in other lanes that it depends on without a message.
  std::vector<StepId> causes{};
  /// The lanes whose state is different after the step.
  std::vector<LaneState> changes{};
  /// The line of the lock's source that sent the command, as "my-lock.lua:12"; or empty.
  std::string source{};
  /// The text, with its source.
  std::string told() const { return source.empty() ? text : text + " (" + source + ")"; }
  bool operator==(const Step&) const = default;
};

struct Violation {
  Property property{};
  Instant at;
  std::string summary;
  bool operator==(const Violation&) const = default;
};

/// One run. The scenario and the schedule define it; the rest is what happened.
struct Trace {
  /// JSON text, as a scenario file has it.
  std::string scenario;
  /// A schedule means something only under the rules of its format, so a trace keeps the one that it came with.
  int format = kTraceFormat;
  Schedule schedule;
  Table<LaneId, Lane> lanes;
  Table<StepId, Step> steps;
  /// The first of each property. The one that the trace was made to show comes first.
  std::vector<Violation> violations;

  Table<LaneId, LaneState> first_states() const {
    Table<LaneId, LaneState> states;
    for (const LaneId lane : ids(lanes)) {
      states.push_back({lane, lanes[lane].is_server ? Condition::Up : Condition::Idle});
    }
    return states;
  }
};

}  // namespace locklab
