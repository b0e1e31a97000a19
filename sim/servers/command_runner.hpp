#pragma once

#include <functional>
#include "sim/base/symbols.hpp"
#include "sim/servers/keyspace.hpp"
#include "sim/servers/server_model.hpp"

namespace locklab {

/// As much of a key as a command can see.
struct KeyView {
  ValueId value = kNo<ValueId>;
  bool expires = false;

  uint64_t bits() const { return uint64_t{index(value)} << 1U | (expires ? 1U : 0U); }
  static KeyView of(uint64_t bits) { return {id_at<ValueId>(bits >> 1U), (bits & 1U) != 0}; }
};

/// What a command asks of its CommandContext. The answer is a number.
struct Question {
  enum class Kind : uint8_t {
    None,
    /// The bits of the key's KeyView.
    Key,
    Exists,
    /// Twice the ms; or if they are unknown, one more than twice the most that they can be.
    TimeLeft,
    ExpiresWithin,
    Now,
    Listeners,
    ReplicasInStep,
    ReplicasConnected,
    Variant,
  };
  Kind kind = Kind::None;
  KeyId key = kNo<KeyId>;
  uint32_t ms = 0;

  bool operator==(const Question&) const = default;
};

using Answers = std::vector<std::pair<Question, uint64_t>>;

/// The answer that `known` has; or else that of `compute`, which is added to it.
uint64_t answer_once(Answers& known, Question question, const auto& compute) {
  const auto found = std::ranges::find(known, question, &Answers::value_type::first);
  return found != known.end() ? found->second : known.emplace_back(question, compute()).second;
}

/// Answers one command's questions. It may be asked the same one twice.
class CommandInputs {
 public:
  virtual uint64_t answer(Question question) = 0;

 protected:
  ~CommandInputs() = default;
};

/// What a command does.
struct Effect {
  ValueId reply = kNo<ValueId>;
  std::vector<Change> changes{};
  /// It does more than change keys and reply: it sets one of the fields below.
  bool does_more = false;
  /// For how long it would rather wait than give this reply.
  std::optional<Duration> blocks{};
  KeyId awaits = kNo<KeyId>;
  bool outlives_caller = false;
  std::vector<std::pair<KeyId, ValueId>> messages{};
  KeyId subscribes = kNo<KeyId>;
  Slot subscription = kNo<Slot>;
  /// The one key whose unknown time the reply may hold.
  KeyId counts_down = kNo<KeyId>;
  /// A warning, with its place: the server takes the command for a mistake, or a real one may differ.
  std::string complaint{};
  std::vector<Command> housekeeping{};
  Occurrences occurred{};

  int64_t stored_changes() const { return std::ranges::count(changes, true, &Change::is_stored); }
};

/// Runs commands through a server model.
class CommandRunner {
 public:
  /// `place` names a line of the lock's source, for errors and warnings.
  CommandRunner(const ServerModel& model, const ServerSetup& setup, Symbols& symbols,
                std::function<std::string(uint32_t)> place)
      : model_(model), setup_(setup), symbols_(symbols), place_(std::move(place)) {}
  virtual ~CommandRunner() = default;

  /// It lasts at least until the next. An error names the command's place.
  const Effect& effect_of(CommandId command, CommandInputs& inputs) {
    try {
      return run(command, inputs);
    } catch (const BadInput& error) {
      throw BadInput(place_of(command) + error.what());
    } catch (const Inconclusive& error) {
      throw Inconclusive(place_of(command) + error.what());
    }
  }

 protected:
  virtual const Effect& run(CommandId command, CommandInputs& inputs);
  /// Adds what the command asks to `answers`, in order.
  Effect compute(CommandId command, CommandInputs& inputs, Answers& answers);

 private:
  std::string place_of(CommandId command) const { return place_(symbols_.commands[command].line) + ": "; }
  Effect outcome_of(const Keyspace& keys, const Value& reply);

  const ServerModel& model_;
  const ServerSetup setup_;
  Symbols& symbols_;
  const std::function<std::string(uint32_t)> place_;
  Effect latest_;
};

}  // namespace locklab
