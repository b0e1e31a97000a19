#pragma once

#include <memory>

#include <functional>

#include "real/connection.hpp"
#include "results/errors.hpp"
#include "results/time.hpp"
#include "sim/base/value.hpp"

struct redisContext;

namespace locklab {

class RedisConnection final : public Connection {
 public:
  RedisConnection(const std::string& host, uint16_t port, Duration patience = kPatience);

  Value run(const Command& command) override { return run_all({command}).front(); }
  /// In one round trip.
  std::vector<Value> run_all(const std::vector<Command>& commands);

  Value run_at_once(const Command& command, const Value& model) override;
  Value listen(const Command& command) override { return run(command); }
  std::optional<Value> next_message(Duration patience) override;
  void hang_up() override { run({"UNSUBSCRIBE"}); }

 private:
  Value read();
  [[noreturn]] void fail() const;

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

/// Runs commands on one real server, in one round trip.
using Runner = std::function<std::vector<Value>(const std::vector<Command>&)>;
RealKey read_key(const std::string& key, const Runner& run);

/// One field of a reply to INFO, or empty.
std::string info_field(const Value& info, const std::string& name);
/// "redis 7.0.15", from a reply to INFO.
std::string product_in(const Value& info);

/// The command as redis-cli takes it.
std::string as_typed(const Command& command);
/// The reply as redis-cli shows it, on one line.
std::string as_shown(const Value& reply);

/// Sixteen random bytes, in hex.
std::string random_word();

/// Of the reply to INFO, the model has one line.
Value as_modelled(const Command& command, Value reply);

}  // namespace locklab
