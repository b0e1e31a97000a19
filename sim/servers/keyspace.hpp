#pragma once

#include <algorithm>
#include <list>
#include <optional>
#include "results/errors.hpp"
#include "results/time.hpp"
#include "sim/occurrence.hpp"
#include "sim/server_request.hpp"

namespace locklab {

struct Setup;

/// What a command does to a key's deadline.
enum class Expiry : uint8_t { Kept, Cleared, Renewed };

struct Stored {
  std::optional<Value> value;
  bool expires = false;
};

// What a server remembers beside its data, it keeps in keys whose names begin with one of these. Such a key is not
// copied, saved or shown.
/// It goes when the server does.
inline const std::string kMemoryKey("\0m", 2);
/// A connection's state. It turns to nil when the server goes, so that the client's next call can fail.
inline const std::string kConnectionKey("\0c", 2);
/// A lock that a connection holds. It goes when the server does, but it has an owner, and is shown.
inline const std::string kHeldKey("\0h", 2);
/// What a server that has no replicas works out from its data. It lasts.
inline const std::string kIndexKey("\0i", 2);
inline bool is_hidden(std::string_view key) { return key.starts_with('\0'); }
inline bool is_shown(std::string_view key) { return !is_hidden(key) || key.starts_with(kHeldKey); }

/// All that a command can depend on.
class CommandContext {
 public:
  virtual ~CommandContext() = default;

  virtual const Setup& setup() = 0;
  virtual Stored load(const std::string& key) = 0;
  virtual bool exists(const std::string& key) { return load(key).value.has_value(); }
  /// Of a key that expires, in ms. Under a proof it may be unknown.
  virtual Value time_left(const std::string& key) = 0;
  virtual bool expires_within(const std::string& key, Duration limit) = 0;
  /// The server's wall clock.
  virtual Duration now() = 0;
  virtual int64_t listeners(const std::string& channel) = 0;
  /// The replicas that have all the sender's writes; or -1 if it made its last on a server that has gone.
  virtual int64_t replicas_in_step() = 0;
  virtual int64_t replicas_connected() = 0;
  /// Where a real server may do either of two things: whether this one does the less usual. Once in a command.
  virtual bool takes_variant() = 0;
  /// Whether it is worth remembering which scripts the server has seen.
  virtual bool keeps_scripts() = 0;
};

/// How a command came to change a key. Owner-release asks.
struct Manner {
  bool is_increment = false;
  /// It read the value, or the time that was left, first.
  bool was_read = false;
  bool was_timed = false;
  /// The model keeps this key's lease elsewhere, and found that it had run out.
  bool finds_lapsed = false;
};

/// One command's view of a server. It notes what the command changes.
class Keyspace {
 public:
  struct Touched {
    std::string key;
    Stored stored;
    bool is_written = false;
    Manner manner{};
    Expiry expiry = Expiry::Kept;
    Range ttl{};

    bool is_changed() const { return is_written || expiry != Expiry::Kept; }
  };

  Keyspace(CommandContext& in, const ServerRequest& of) : around(in), order(of) {}

  const std::optional<Value>& get(const std::string& key) { return touch(key).stored.value; }
  /// A command that asks no more than this does the same whoever has the key, and so is worked out less often.
  bool exists(const std::string& key) {
    return std::ranges::count(touched_, key, &Touched::key) != 0 ? get(key).has_value() : around.exists(key);
  }
  bool expires(const std::string& key) { return touch(key).stored.expires; }
  Value time_left(const std::string& key) {
    Touched& touched = touch(key);
    touched.manner.was_timed = true;
    return touched.expiry == Expiry::Renewed ? Value::integer(touched.ttl.low.count()) : around.time_left(key);
  }

  /// Keeps the deadline.
  void put(const std::string& key, Value value) {
    Touched& touched = touch(key);
    touched.stored.value = std::move(value);
    touched.is_written = true;
  }

  void erase(const std::string& key) {
    persist(key);
    Touched& touched = touch(key);
    touched.is_written |= touched.stored.value.has_value();
    touched.stored.value.reset();
  }

  void expire_in(const std::string& key, Duration ttl) { expire_in(key, Range(ttl)); }
  void expire_in(const std::string& key, Range ttl) {
    Touched& touched = touch(key);
    touched.stored.expires = true;
    touched.expiry = Expiry::Renewed;
    touched.ttl = ttl;
  }

  void persist(const std::string& key) {
    Touched& touched = touch(key);
    if (touched.stored.expires) touched.expiry = Expiry::Cleared;
    touched.stored.expires = false;
  }

  Manner& manner(const std::string& key) { return touch(key).manner; }

  /// In the order of first use.
  const std::list<Touched>& touched() const { return touched_; }

  CommandContext& around;
  const ServerRequest& order;

  /// Channels, and what is published on them.
  std::vector<std::pair<std::string, Value>> messages;
  /// The channel that the sender listens to from now on.
  std::optional<std::string> subscribes;
  /// The command would rather wait for things to change. Its reply is what it gives if its wait runs out.
  bool blocks = false;
  /// If it blocks: for how long, where the command names no wait of its own.
  Duration usual_wait = kForever;
  /// If it blocks: the key that must change before it can go on, or any command that came later and names this too.
  std::optional<std::string> awaits;
  /// Something in which a real server may differ, for a pass to warn of.
  std::string caveat;
  /// What the server is taken to have done by itself just before. A live run does it on the real one.
  std::vector<Command> housekeeping;
  Occurrences occurred;

 private:
  static constexpr size_t kMostKeys = 10'000;

  Touched& touch(const std::string& key) {
    const auto known = std::ranges::find(touched_, key, &Touched::key);
    if (known != touched_.end()) return *known;
    if (touched_.size() == kMostKeys) throw BadInput("one command uses more than 10,000 keys");
    return touched_.emplace_back(Touched{key, around.load(key)});
  }

  std::list<Touched> touched_;
};

}  // namespace locklab
