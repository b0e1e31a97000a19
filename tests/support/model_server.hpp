#pragma once

#include <map>
#include "sim/code/setup.hpp"
#include "sim/servers/keyspace.hpp"
#include "sim/servers/server_model.hpp"

namespace locklab::test {

/// The model's commands, on a plain map of keys with deadlines.
class ModelServer : public CommandContext {
 public:
  explicit ModelServer(const Setup& setup = {}) : world_(setup), setup_{world_, world_.protocol.schema} {}

  Value run(const Command& command, const std::string& connection = "only") {
    // A real key is alive through its last millisecond.
    std::erase_if(keys_, [&](const auto& key) { return key.second.second && *key.second.second < time; });
    const ServerRequest order{command, 0, connection};
    Keyspace view(*this, order);
    Value reply = world_.server().execute(command, view);
    for (const Keyspace::Touched& touched : view.touched()) {
      auto& [value, deadline] = keys_[place_of(touched.key)];
      value = touched.stored.value.value_or(Value{});
      if (touched.expiry == Expiry::Renewed) deadline = time + touched.ttl.low;
      if (touched.expiry == Expiry::Cleared) deadline.reset();
      if (!touched.stored.value) keys_.erase(place_of(touched.key));
    }
    return reply;
  }

  /// An error's first word, or the reply in words.
  std::string operator()(const Command& command) {
    const Value reply = run(command);
    return reply.failed() ? reply.text.substr(0, reply.text.find(' ')) : in_words(reply);
  }
  std::string eval(const std::string& script) { return (*this)({"EVAL", script, "1", "k", "v"}); }

  const ServerSetup& setup() override { return setup_; }
  Stored load(const Key& key) override {
    return keys_.contains(place_of(key))
               ? Stored{keys_[place_of(key)].first, keys_[place_of(key)].second.has_value()}
               : Stored{};
  }
  Value time_left(const Key& key) override {
    return Value::integer((*keys_.at(place_of(key)).second - time).count());
  }
  bool expires_within(const Key& key, Duration limit) override {
    return *keys_.at(place_of(key)).second - time <= limit;
  }
  Duration now() override { return time; }
  int64_t listeners(const std::string& /*channel*/) override { return 0; }
  int64_t replicas_in_step() override { return 0; }

  int64_t replicas_connected() override { return 0; }
  bool takes_variant() override { return false; }

  Duration time{};

 private:
  using Place = std::pair<Key::Scope, std::string>;
  static Place place_of(const Key& key) { return {key.scope, key.name}; }

  const Setup world_;
  const ServerSetup setup_;
  std::map<Place, std::pair<Value, std::optional<Duration>>> keys_;
};

}  // namespace locklab::test
