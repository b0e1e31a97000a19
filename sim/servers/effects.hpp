#pragma once

#include <functional>
#include "sim/memo.hpp"
#include "sim/servers/keyspace.hpp"
#include "sim/servers/server_model.hpp"
#include "sim/symbols.hpp"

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

struct Change {
  KeyId key{};
  /// None removes the key.
  ValueId value = kNo<ValueId>;
  /// Its sender becomes its writer.
  bool is_signed = false;
  bool is_hidden = false;
  Manner manner{};
  Expiry expiry = Expiry::Kept;
  Range ttl{};
};

/// A point in a command's decision tree: either what it asks next, or what it then does.
struct Effect {
  uint32_t id = 0;
  Question asks{};

  ValueId reply = kNo<ValueId>;
  std::vector<Change> changes{};
  /// It does more than change keys and reply: it sets one of the fields below.
  bool does_more = false;
  /// For how long it would rather wait than give this reply.
  std::optional<Duration> blocks{};
  KeyId awaits = kNo<KeyId>;
  std::vector<std::pair<KeyId, ValueId>> messages{};
  KeyId subscribes = kNo<KeyId>;
  Slot subscription = kNo<Slot>;
  /// The one key whose unknown time the reply may hold.
  KeyId counts_down = kNo<KeyId>;
  /// A warning, with its place: the server takes the command for a mistake, or a real one may differ.
  std::string complaint{};
  std::vector<Command> housekeeping{};
  Occurrences occurred{};
};

/// What each command, scripts included, does as a function of what it asks. It is worked out by the server's model
/// the first time, and looked up after that.
class Effects {
 public:
  /// Which commands it remembers: all, those that change nothing, or none. Other Effects last until the next.
  enum class Keeps : uint8_t { All, Idle, None };

  Effects(const Setup& setup, Symbols& symbols, Keeps keeps, bool keeps_scripts)
      : setup_(setup), symbols_(symbols), keeps_(keeps), keeps_scripts_(keeps_scripts) {}

  /// `answer` takes a Question. It may be asked the same one twice.
  template <class Answer>
  const Effect& of(CommandId command, const Answer& answer) {
    const Effect* effect = memo_.find(kRoot, index(command));
    while (effect != nullptr && effect->asks.kind != Question::Kind::None) {
      effect = memo_.find(effect->id, answer(effect->asks));
    }
    return effect != nullptr ? *effect : work_out(command, std::cref(answer));
  }

  void forget() {
    memo_ = {};
    std::ranges::fill(idle_, kNo<CommandId>);
  }
  size_t size() const { return memo_.size(); }

 private:
  static constexpr uint32_t kRoot = 0;

  const Effect& work_out(CommandId command, const std::function<uint64_t(Question)>& answer);
  Effect outcome_of(const Keyspace& keys, const Value& reply);

  const Setup& setup_;
  Symbols& symbols_;
  const Keeps keeps_;
  const bool keeps_scripts_;
  Effect latest_;
  /// Some that have changed nothing once.
  std::vector<CommandId> idle_ = std::vector<CommandId>(keeps_ == Keeps::Idle ? 1U << 16U : 0, kNo<CommandId>);
  Memo<Effect> memo_;
};

}  // namespace locklab
