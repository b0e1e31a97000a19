#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"
#include "sim/servers/redis/waits.hpp"

namespace locklab::redis_model {

// Commands for keys of any type, for channels, and for the server itself.

namespace {

Value exists(const Command& command, Keyspace& keys) {
  return Value::integer(std::ranges::count_if(words_from(command, 1),
                                              [&](const std::string& key) { return keys.get(key).has_value(); }));
}

Value del(const Command& command, Keyspace& keys) {
  size_t removed = 0;
  for (const std::string& key : words_from(command, 1)) {
    removed += keys.get(key) ? 1U : 0U;
    keys.erase(key);
  }
  return count_of(removed);
}

Value type(const Command& command, Keyspace& keys) {
  const std::optional<Value>& value = keys.get(command[1]);
  return Value::status(value ? type_of(*value) : "none");
}

Value ping(const Command& command, Keyspace& /*keys*/) {
  if (command.size() > 2) refuse_word_count(command);
  return command.size() == 2 ? Value::string(command[1]) : Value::status("PONG");
}

Value time(const Command& /*command*/, Keyspace& keys) {
  const Duration now = keys.context.now();
  return pair_of(std::to_string(now / 1s), std::to_string(now % 1s / 1us));
}

Value publish(const Command& command, Keyspace& keys) {
  keys.messages.emplace_back(command[1], Value::string(command[2]));
  return Value::integer(keys.context.listeners(command[1]));
}

Value subscribe(const Command& command, Keyspace& keys) {
  if (keys.request.subscription == kNo<Slot>) throw BadInput("SUBSCRIBE is not a call; use c:subscribe(channel)");
  keys.subscribes = command[1];
  return Value::list({Value::string("subscribe"), Value::string(command[1]), Value::integer(1)});
}

Value wait(const Command& command, Keyspace& keys) {
  const int64_t wanted = integer_in(command[1]);
  integer_in(command[2]);
  if (!own_wait(command)) throw Refusal{"ERR timeout is negative"};
  const int64_t in_step = keys.context.replicas_in_step();
  if (in_step < 0) throw Refusal{std::string(kConnectionLost)};
  keys.blocks = in_step < wanted;
  keys.occurred.add(Occurrence::CountOfReplicas);
  return Value::integer(in_step);
}

/// Only the line that locks read.
Value info(const Command& command, Keyspace& keys) {
  if (command.size() != 2 || lower_case(command[1]) != "replication")
    not_modelled("INFO of anything but replication");
  return Value::string("connected_slaves:" + std::to_string(keys.context.replicas_connected()));
}

}  // namespace

Value needs_connection(const Command& command, Keyspace& /*keys*/) {
  throw BadInput(command[0] + " needs Protocol::has_connections");
}

Handlers others() {
  return {{"exists", {exists, -2, Keys::All}},
          {"del", {del, -2, Keys::All}},
          {"unlink", {del, -2, Keys::All}},
          {"type", {type, 2}},
          {"ping", {ping, -1, Keys::None}},
          {"time", {time, 1, Keys::None}},
          {"publish", {publish, 3}},
          {"subscribe", {subscribe, 2}},
          {"wait", {wait, 3, Keys::None}},
          {"info", {info, -1, Keys::None}},
          {"watch", {needs_connection, -2, Keys::All}},
          {"unwatch", {needs_connection, 1, Keys::None}},
          {"multi", {needs_connection, 1, Keys::None}},
          {"exec", {needs_connection, 1, Keys::None}},
          {"discard", {needs_connection, 1, Keys::None}}};
}

}  // namespace locklab::redis_model
