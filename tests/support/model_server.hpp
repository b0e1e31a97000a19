#pragma once

#include <map>
#include "sim/servers/keyspace.hpp"
#include "sim/servers/server_model.hpp"
#include "sim/setup.hpp"

namespace locklab::test {

/// The model's commands, on a plain map of keys with deadlines.
class ModelServer : public CommandContext {
 public:
  ModelServer() { world.protocol.has_connections = true; }

  Value run(const Command& command, const std::string& connection = "only") {
    // A real key is alive through its last millisecond.
    std::erase_if(keys_, [&](const auto& key) { return key.second.second && *key.second.second < time; });
    const ServerRequest order{command, 0, connection};
    Keyspace view(*this, order);
    Value reply = world.protocol.server->execute(command, view);
    for (const Keyspace::Touched& touched : view.touched()) {
      auto& [value, deadline] = keys_[touched.key];
      value = touched.stored.value.value_or(Value{});
      if (touched.expiry == Expiry::Renewed) deadline = time + touched.ttl.low;
      if (touched.expiry == Expiry::Cleared) deadline.reset();
      if (!touched.stored.value) keys_.erase(touched.key);
    }
    return reply;
  }

  /// An error's first word, or the reply in words.
  std::string operator()(const Command& command) {
    const Value reply = run(command);
    return reply.failed() ? reply.text.substr(0, reply.text.find(' ')) : in_words(reply);
  }
  std::string eval(const std::string& script) { return (*this)({"EVAL", script, "1", "k", "v"}); }

  const Setup& setup() override { return world; }
  Stored load(const std::string& key) override {
    return keys_.contains(key) ? Stored{keys_[key].first, keys_[key].second.has_value()} : Stored{};
  }
  Value time_left(const std::string& key) override {
    return Value::integer((*keys_.at(key).second - time).count());
  }
  bool expires_within(const std::string& key, Duration limit) override {
    return *keys_.at(key).second - time <= limit;
  }
  Duration now() override { return time; }
  int64_t listeners(const std::string& /*channel*/) override { return 0; }
  int64_t replicas_in_step() override { return 0; }

  int64_t replicas_connected() override { return 0; }
  bool takes_variant() override { return false; }
  bool keeps_scripts() override { return true; }

  Duration time{};
  Setup world;

 private:
  std::map<std::string, std::pair<Value, std::optional<Duration>>> keys_;
};

}  // namespace locklab::test
