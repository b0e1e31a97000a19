#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"

namespace locklab::redis_model {
namespace {

Key watchers_key(const std::string& key) { return {"watch " + key, Key::Scope::Memory}; }

/// What the server knows of one connection: the keys that it watches, and the commands that it has queued.
class Connection {
 public:
  explicit Connection(Keyspace& keys) : keys_(keys), me_(Value::string(keys.request.connection)) {
    const std::optional<Value>& saved = keys.get(own_key());
    is_lost_ = saved && saved->is_nil();
    if (!saved || is_lost_) return;
    phase_ = static_cast<Phase>(saved->number);
    watched_ = saved->items[0].items;
    queue_ = saved->items[1].items;
  }

  Value serve(const Command& command) {
    Value reply = is_lost_ ? Value::error(std::string(kConnectionLost)) : reply_to(command);
    const Value saved{
        Value::Kind::List, static_cast<int64_t>(phase_), "", {Value::list(watched_), Value::list(queue_)}};
    if (phase_ == Phase::Plain && watched_.empty()) {
      keys_.erase(own_key());
    } else if (keys_.get(own_key()) != saved) {
      keys_.put(own_key(), saved);
    }
    return reply;
  }

 private:
  enum class Phase : uint8_t { Plain, Queueing, Spoilt };

  Key own_key() const { return {me_.text, Key::Scope::Connection}; }

  Value reply_to(const Command& command) {
    const std::string name = lower_case(command.at(0));
    if (std::optional<Value> complaint = complaint_about(command)) {
      if (phase_ != Phase::Plain) phase_ = Phase::Spoilt;
      return *complaint;
    }
    if (phase_ == Phase::Plain) return reply_outside_multi(name, command);
    // Redis 7 goes on after this error, and Redis 8 aborts the transaction.
    if (name == "multi" || name == "watch") not_modelled(command[0] + " inside MULTI");
    if (name == "exec" || name == "discard") return end_multi(name == "exec");
    Value& words = queue_.emplace_back(Value::list({}));
    for (const std::string& word : command) words.items.push_back(Value::string(word));
    return Value::status("QUEUED");
  }

  Value reply_outside_multi(const std::string& name, const Command& command) {
    if (name == "exec" || name == "discard") return Value::error("ERR " + command[0] + " without MULTI");
    if (name == "multi") {
      phase_ = Phase::Queueing;
    } else if (name == "watch") {
      for (const std::string& key : words_from(command, 1)) watch(key);
    } else if (name == "unwatch") {
      unwatch();
    } else {
      return run(command, keys_);
    }
    return ok();
  }

  void watch(const std::string& key) {
    if (std::ranges::count(watched_, key, &Value::text) != 0) return;
    watched_.push_back({Value::Kind::Text, keys_.get(key) ? 1 : 0, key, {}});
    std::vector<Value> watchers = items_of(keys_, watchers_key(key), "list");
    watchers.push_back(me_);
    store_items(keys_, watchers_key(key), "list", std::move(watchers));
  }

  /// Whether the keys are as they were. A write takes a key's watchers with it; an expiry takes only the key.
  bool unwatch() {
    bool are_intact = true;
    for (const Value& key : std::exchange(watched_, {})) {
      std::vector<Value> watchers = items_of(keys_, watchers_key(key.text), "list");
      are_intact &= std::erase(watchers, me_) != 0 && (key.number == 0 || keys_.get(key.text));
      store_items(keys_, watchers_key(key.text), "list", std::move(watchers));
    }
    return are_intact;
  }

  Value end_multi(bool executes) {
    const bool is_spoilt = std::exchange(phase_, Phase::Plain) == Phase::Spoilt;
    const std::vector<Value> queue = std::exchange(queue_, {});
    const bool are_intact = unwatch();
    if (!executes) return ok();
    if (is_spoilt) return Value::error("EXECABORT Transaction discarded because of previous errors.");
    if (!are_intact) return {};

    Value replies = Value::list({});
    for (const Value& words : queue) {
      Command command;
      for (const Value& word : words.items) command.push_back(word.text);
      replies.items.push_back(lower_case(command[0]) == "unwatch" ? ok() : run(command, keys_));
    }
    keys_.blocks = false;
    return replies;
  }

  Keyspace& keys_;
  const Value me_;
  bool is_lost_ = false;
  Phase phase_ = Phase::Plain;
  /// Each key's name, with the number 1 if it was there.
  std::vector<Value> watched_;
  std::vector<Value> queue_;
};

}  // namespace

Value run_on_connection(const Command& command, Keyspace& keys) {
  if (!keys.context.setup().has_connections || keys.request.subscription != kNo<Slot>) return run(command, keys);
  Value reply = keys.request.connection.empty() ? run(command, keys) : Connection(keys).serve(command);
  for (const Keyspace::Touched& touched : keys.touched()) {
    if (touched.is_changed() && touched.key.is_stored()) keys.erase(watchers_key(touched.key.name));
  }
  return reply;
}

}  // namespace locklab::redis_model
