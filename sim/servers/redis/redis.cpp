#include <fmt/format.h>
#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"
#include "sim/servers/redis/waits.hpp"

namespace locklab {
namespace {

bool is_script(const Command& command) { return command.size() > 1 && lower_case(command[0]) == "eval"; }

/// A script goes by the comment on its first line.
std::string script_name(const std::string& script) {
  const std::string text = trimmed(script);
  return text.starts_with("-- ") ? shortened(trimmed(text.substr(3, text.find('\n') - 3)), 40) : "Lua";
}

std::string describe_redis(const Command& command) {
  Command words = command;
  if (is_script(command)) words[1] = "<" + script_name(command[1]) + ">";
  if (command.size() == 3 && lower_case(command[0]) == "script") words[2] = "<" + script_name(command[2]) + ">";
  for (std::string& word : words) word = shortened(word, 60);
  return fmt::format("{}", fmt::join(words, " "));
}

std::string nickname_redis(const Command& command) {
  return is_script(command) ? script_name(command[1]) + " script" : command.at(0);
}

/// The command and its options, without its key and its values.
std::string caption_redis(const Command& command) {
  if (is_script(command)) return script_name(command[1]);
  std::string caption = command.at(0);
  for (size_t at = 3; at < command.size() && lower_case(command[0]) == "set"; ++at) {
    if (!command[at].empty() &&
        std::ranges::all_of(command[at], [](unsigned char letter) { return std::isalpha(letter); })) {
      caption += " " + command[at];
    }
  }
  return caption;
}

std::string show_redis(const Value& value) {
  if (value.text != "hash" && value.text != "zset") return in_words(value);
  std::vector<std::string> pairs;
  for (const Value& pair : value.items) pairs.push_back(pair.items[0].text + ": " + pair.items[1].text);
  return value.kind == Value::Kind::List ? fmt::format("{{{}}}", fmt::join(pairs, ", ")) : in_words(value);
}

bool may_be_redis_lock(const Value& value, bool expires) {
  const std::string type = redis_model::type_of(value);
  return type != "list" && (type != "zset" || expires);
}

std::vector<Part> redis_parts(const Value& value) {
  if (value.kind == Value::Kind::Text) return {{.content = value.text}};
  std::vector<Part> parts;
  std::map<std::string, size_t> times_seen;
  for (const Value& item : value.items) {
    if (value.text == "list") {
      parts.push_back({Part::Kind::Place, fmt::format("{} {}", item.text, ++times_seen[item.text])});
    } else {
      parts.push_back({value.text == "hash" ? Part::Kind::Data : Part::Kind::Place, "." + item.items[0].text,
                       item.items[1].text});
    }
  }
  return parts;
}

bool is_of_a_transaction(const Command& command) {
  const std::string name = lower_case(command.at(0));
  return name == "watch" || name == "unwatch" || name == "multi" || name == "exec" || name == "discard";
}

}  // namespace

const ServerModel& redis() {
  static const ServerModel model{
      .name = "redis",
      .execute = redis_model::run_on_connection,
      .own_wait = [](const ServerRequest& request) { return redis_model::own_wait(request.words); },
      .needs_connection = is_of_a_transaction,
      .counts_replicas = true,
      .parts = redis_parts,
      .mistakes = {"ERR", "WRONGTYPE"},
      .wording = {.describe = describe_redis,
                  .nickname = nickname_redis,
                  .caption = caption_redis,
                  .show = show_redis,
                  .may_be_lock = may_be_redis_lock,
                  .lock_is_one_key = true}};
  return model;
}

}  // namespace locklab
