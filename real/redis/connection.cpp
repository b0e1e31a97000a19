#include "real/redis/connection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hiredis.h>

#include <csignal>
#include <random>

#include <poll.h>
#include "results/text.hpp"

namespace locklab {
namespace {

constexpr timeval kTimeout{kPatience / 1s, 0};

Value value_of(const redisReply& reply) {
  switch (reply.type) {
    case REDIS_REPLY_INTEGER: return Value::integer(reply.integer);
    case REDIS_REPLY_STRING: return Value::string({reply.str, reply.len});
    case REDIS_REPLY_STATUS: return Value::status({reply.str, reply.len});
    case REDIS_REPLY_ERROR: return Value::error({reply.str, reply.len});
    case REDIS_REPLY_ARRAY: break;
    default: return {};
  }
  Value list = Value::list({});
  for (size_t position = 0; position < reply.elements; ++position) {
    list.items.push_back(value_of(*reply.element[position]));
  }
  return list;
}

/// As the model keeps it.
Value read_value(const std::string& key, const std::string& type, const Runner& run) {
  if (type == "none") return {};
  if (type == "string") return run({{"GET", key}}).front();
  const Command read = type == "list"   ? Command{"LRANGE", key, "0", "-1"}
                       : type == "hash" ? Command{"HGETALL", key}
                                        : Command{"ZRANGE", key, "0", "-1", "WITHSCORES"};
  const std::vector<Value> flat = run({read}).front().items;
  Value stored{Value::Kind::List, 0, type, type == "list" ? flat : std::vector<Value>{}};
  for (size_t at = 0; type != "list" && at + 1 < flat.size(); at += 2)
    stored.items.push_back(Value::list({flat[at], flat[at + 1]}));
  return stored;
}

std::string in_quotes(const std::string& word) {
  std::string escaped;
  for (const char letter : word) {
    if (letter == '"' || letter == '\\' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return '"' + printable(escaped) + '"';
}

}  // namespace

RedisConnection::RedisConnection(const std::string& host, uint16_t port, Duration patience)
    : context_(redisConnectWithTimeout(host.c_str(), port, kTimeout), redisFree) {
  if (!context_) throw std::bad_alloc();
  // hiredis writes without MSG_NOSIGNAL, so a server's death would otherwise be ours.
  std::signal(SIGPIPE, SIG_IGN);
  if (context_->err != 0 || redisSetTimeout(context_.get(), {patience / 1s, 0}) != REDIS_OK) fail();
}

void RedisConnection::fail() const {
  const bool is_silent = context_->err == REDIS_ERR_IO && errno == EAGAIN;
  throw Unreachable(is_silent ? "no answer in " + in_words(kPatience) : context_->errstr);
}

std::vector<Value> RedisConnection::run_all(const std::vector<Command>& commands) {
  for (const Command& command : commands) {
    std::vector<const char*> words;
    std::vector<size_t> sizes;
    for (const std::string& word : command) {
      words.push_back(word.data());
      sizes.push_back(word.size());
    }
    if (redisAppendCommandArgv(context_.get(), static_cast<int>(words.size()), words.data(), sizes.data()) !=
        REDIS_OK) {
      fail();
    }
  }
  std::vector<Value> replies;
  while (replies.size() < commands.size()) replies.push_back(read());
  return replies;
}

Value RedisConnection::read() {
  void* reply = nullptr;
  if (redisGetReply(context_.get(), &reply) != REDIS_OK) fail();
  const std::unique_ptr<void, void (*)(void*)> owner(reply, freeReplyObject);
  return value_of(*static_cast<const redisReply*>(reply));
}

Value as_modelled(const Command& command, Value reply) {
  if (lower_case(command.at(0)) != "info" || reply.kind != Value::Kind::Text) return reply;
  return Value::string("connected_slaves:" + info_field(reply, "connected_slaves"));
}

Value RedisConnection::run_at_once(const Command& command, const Value& model) {
  if (model == Value::status("QUEUED")) return run(command);
  if (lower_case(command[0]) == "wait") return run(model.failed() ? command : Command{"WAIT", "0", "0"});
  const Value replies = run_all({{"MULTI"}, command, {"EXEC"}}).back();
  return replies.items.empty() ? replies : replies.items[0];
}

std::optional<Value> RedisConnection::next_message(Duration patience) {
  pollfd socket{context_->fd, POLLIN, 0};
  const bool is_read = context_->reader->pos < context_->reader->len;
  if (!is_read && poll(&socket, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
  const Value message = read();
  return message.items.size() == 3 ? message.items[2] : message;
}

RealKey read_key(const std::string& key, const Runner& run) {
  const std::vector<Value> replies = run({{"TYPE", key}, {"PTTL", key}});
  return {read_value(key, replies[0].text, run),
          replies[1].number >= 0 ? std::optional(Duration(replies[1].number)) : std::nullopt};
}

std::string info_field(const Value& info, const std::string& name) {
  const size_t line = info.text.find("\n" + name + ":");
  if (line == std::string::npos) return "";
  const size_t first = line + name.size() + 2;
  return info.text.substr(first, info.text.find('\r', first) - first);
}

std::string product_in(const Value& info) {
  // Valkey gives a Redis version too, for old clients.
  for (const std::string name : {"valkey", "redis"}) {
    if (const std::string version = info_field(info, name + "_version"); !version.empty()) {
      return fmt::format("{} {}", name, version);
    }
  }
  return "a server of unknown version";
}

std::string as_typed(const Command& command) {
  std::vector<std::string> words;
  for (const std::string& word : command) {
    const bool is_plain =
        !word.empty() && word.find_first_of(" '") == std::string::npos && in_quotes(word).size() == word.size() + 2;
    words.push_back(is_plain ? word : in_quotes(word));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string as_shown(const Value& reply) {
  switch (reply.kind) {
    case Value::Kind::Nil: return "(nil)";
    case Value::Kind::Integer: return fmt::format("(integer) {}", reply.number);
    case Value::Kind::Text: return in_quotes(reply.text);
    case Value::Kind::Error: return "(error) " + reply.text;
    default: return in_words(reply);
  }
}

std::string random_word() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace locklab
