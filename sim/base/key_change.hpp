#pragma once

#include <span>

#include "results/time.hpp"
#include "sim/base/value.hpp"
#include "sim/kernel/ids.hpp"

namespace locklab {

/// What a command does to a key's deadline.
enum class Expiry : uint8_t { Kept, Cleared, Renewed };

/// How a command came to change a key.
struct Manner {
  bool is_increment = false;
  /// It read the value, or the time that was left, first.
  bool was_read = false;
  bool was_timed = false;
  /// The model keeps this key's lease elsewhere, and found that it had run out.
  bool finds_lapsed = false;
};

struct Change {
  KeyId key{};
  /// None removes the key.
  ValueId value = kNo<ValueId>;
  /// Its sender becomes its writer.
  bool is_signed = false;
  /// As `Key::is_stored`.
  bool is_stored = true;
  Manner manner{};
  Expiry expiry = Expiry::Kept;
  Range ttl{};
};

/// A field, a member or an element of a key, or with no name the whole of it.
struct Part {
  enum class Kind : uint8_t {
    /// It lasts as long as a session or a lease does, so it is somebody's record whatever the key is called.
    Lease,
    Data,
    /// A place in a list or a ranking, which others may move or clear.
    Place,
  };

  Kind kind = Kind::Data;
  std::string name{};
  std::string content{};
  bool operator==(const Part&) const = default;
};

/// A monitor's note on a key, which is copied, saved and lost with the key: a small number, or a value.
class Annotation {
 public:
  Annotation() = default;
  explicit Annotation(uint32_t number) : bits_(number) {}
  explicit Annotation(ValueId value) : bits_(kIsValue | index(value)) {}

  uint32_t number() const { return bits_; }
  ValueId value() const { return (bits_ & kIsValue) != 0 ? ValueId{bits_ & ~kIsValue} : kNo<ValueId>; }

 private:
  static constexpr uint32_t kIsValue = 1U << 31U;
  uint32_t bits_ = 0;
};

/// A key that is about to change or expire, as a trace event shows it.
struct KeyChange {
  /// None if the key is new.
  ValueId old_value = kNo<ValueId>;
  ClientId old_writer = kNo<ClientId>;
  /// What its deadline was last set to, rounded up to whole seconds. None if it has no deadline.
  std::optional<Duration> old_ttl{};
  /// A monitor may replace it, and the new value then has that.
  Annotation annotation{};
  /// Null for an expiry.
  const Change* change = nullptr;
  /// What in a stored value can be somebody's. No two have one name.
  std::vector<Part> (*parts)(const Value& value) = nullptr;
};

}  // namespace locklab
