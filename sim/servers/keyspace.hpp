#pragma once

#include <algorithm>
#include <list>
#include <optional>
#include "results/errors.hpp"
#include "results/time.hpp"
#include "sim/base/run_stats.hpp"
#include "sim/servers/server_model.hpp"

namespace locklab {

struct Stored {
  std::optional<Value> value;
  bool expires = false;
};

/// All that a command can depend on.
class CommandContext {
 public:
  virtual ~CommandContext() = default;

  virtual const ServerSetup& setup() = 0;
  virtual Stored load(const Key& key) = 0;
  virtual bool exists(const Key& key) { return load(key).value.has_value(); }
  /// Of a key that expires, in ms. Under a proof it may be unknown.
  virtual Value time_left(const Key& key) = 0;
  virtual bool expires_within(const Key& key, Duration limit) = 0;
  /// The server's wall clock.
  virtual Duration now() = 0;
  virtual int64_t listeners(const std::string& channel) = 0;
  /// The replicas that have all the sender's writes; or -1 if it made its last on a server that has gone.
  virtual int64_t replicas_in_step() = 0;
  virtual int64_t replicas_connected() = 0;
  /// Where a real server may do either of two things: whether this one does the less usual. Once in a command.
  virtual bool takes_variant() = 0;
};

/// One command's view of a server. It notes what the command changes.
class Keyspace {
 public:
  struct Touched {
    Key key;
    Stored stored;
    bool is_written = false;
    Manner manner{};
    Expiry expiry = Expiry::Kept;
    Range ttl{};

    bool is_changed() const { return is_written || expiry != Expiry::Kept; }
  };

  Keyspace(CommandContext& in, const ServerRequest& of) : context(in), request(of) {}

  const std::optional<Value>& get(const Key& key) { return touch(key).stored.value; }
  /// A command that asks no more than this does the same whoever has the key, and so is worked out less often.
  bool exists(const Key& key) {
    return std::ranges::count(touched_, key, &Touched::key) != 0 ? get(key).has_value() : context.exists(key);
  }
  bool expires(const Key& key) { return touch(key).stored.expires; }
  Value time_left(const Key& key) {
    Touched& touched = touch(key);
    touched.manner.was_timed = true;
    return touched.expiry == Expiry::Renewed ? Value::integer(touched.ttl.low.count()) : context.time_left(key);
  }

  /// Keeps the deadline.
  void put(const Key& key, Value value) {
    Touched& touched = touch(key);
    touched.stored.value = std::move(value);
    touched.is_written = true;
  }

  void erase(const Key& key) {
    persist(key);
    Touched& touched = touch(key);
    touched.is_written |= touched.stored.value.has_value();
    touched.stored.value.reset();
  }

  void expire_in(const Key& key, Duration ttl) { expire_in(key, Range(ttl)); }
  void expire_in(const Key& key, Range ttl) {
    Touched& touched = touch(key);
    touched.stored.expires = true;
    touched.expiry = Expiry::Renewed;
    touched.ttl = ttl;
  }

  void persist(const Key& key) {
    Touched& touched = touch(key);
    if (touched.stored.expires) touched.expiry = Expiry::Cleared;
    touched.stored.expires = false;
  }

  Manner& manner(const Key& key) { return touch(key).manner; }

  /// In the order of first use.
  const std::list<Touched>& touched() const { return touched_; }

  CommandContext& context;
  const ServerRequest& request;

  /// Channels, and what is published on them.
  std::vector<std::pair<std::string, Value>> messages;
  /// The channel that the sender listens to from now on.
  std::optional<std::string> subscribes;
  /// The command would rather wait for things to change. Its reply is what it gives if its wait runs out.
  bool blocks = false;
  /// If it blocks: for how long, where the command names no wait of its own.
  Duration usual_wait = kForever;
  /// If it blocks: the key that must change before it can go on, or any command that came later and names this too.
  std::optional<Key> awaits;
  /// If it blocks: the server may go on with it after its client has gone. Its wait must have an end.
  bool outlives_caller = false;
  /// Something in which a real server may differ, for a pass to warn of.
  std::string caveat;
  /// What the server is taken to have done by itself just before. A live run does it on the real one.
  std::vector<Command> housekeeping;
  Occurrences occurred;

 private:
  static constexpr size_t kMostKeys = 10'000;

  Touched& touch(const Key& key) {
    const auto known = std::ranges::find(touched_, key, &Touched::key);
    if (known != touched_.end()) return *known;
    if (touched_.size() == kMostKeys) throw BadInput("one command uses more than 10,000 keys");
    return touched_.emplace_back(Touched{key, context.load(key)});
  }

  std::list<Touched> touched_;
};

}  // namespace locklab
