#include "real/comparison.hpp"

#include <fmt/format.h>

#include "real/redis/url.hpp"
#include "sim/story/wording.hpp"

namespace locklab {
namespace {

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

std::string key_in_words(const Value& value, bool expires) {
  return value.is_nil() ? "no such key" : as_shown(value) + (expires ? " with a TTL" : " with no TTL");
}

}  // namespace

bool replies_agree(const Value& model, const Value& real) {
  if (model.kind != real.kind) return false;
  if (model.failed()) return error_code(model) == error_code(real);
  return model.kind == Value::Kind::List ? std::ranges::equal(model.items, real.items, replies_agree)
                                         : model == real;
}

void Comparison::check_reply(const TraceEvent& executed, const Value& real) {
  ++live_.commands;
  const Command& words = world_.symbols.commands[executed.command].words;
  live_.transcript.push_back(
      {world_.scheduler.now(), world_.setup.name(executed.client), name(executed.store),
       (world_.server_kind().as_typed != nullptr ? world_.server_kind().as_typed : as_typed)(words), as_shown(real),
       executed.was_blocked ? "sent as its wait ends" : ""});
  const Value& model = world_.symbols.values[executed.value];
  if (replies_agree(model, real)) return;
  disagree(executed.store, "the reply to " + world_.server_kind().describe(words), as_shown(model), as_shown(real));
}

std::vector<KeyId> Comparison::keys_of(const TraceEvent& executed) const {
  const Command& command = world_.symbols.commands[executed.command].words;
  std::vector<KeyId> keys;
  for (const KeyId key : Ids<KeyId>(world_.symbols.keys.size())) {
    const std::string& key_name = world_.symbols.keys[key];
    const bool is_used = std::ranges::count(command, key_name) != 0 ||
                         std::ranges::count(executed.effect->changes, key, &Change::key) != 0;
    if (is_used && !is_hidden(key_name)) keys.push_back(key);
  }
  return keys;
}

std::optional<Duration> Comparison::check_key(StoreId store, KeyId key, const Runner& run) const {
  const std::string& key_name = world_.symbols.keys[key];
  const std::vector<Value> replies = run({{"TYPE", key_name}, {"PTTL", key_name}});
  const Value real = read_value(key_name, replies[0].text, run);
  const bool expires = replies[1].number >= 0;
  const Entry entry = world_.peek(store, key);
  const Value model = entry.exists() ? world_.symbols.values[entry.value] : Value{};
  if (model != real || entry.view().expires != expires) {
    disagree(store, "the key " + key_name, key_in_words(model, entry.view().expires), key_in_words(real, expires));
  }
  return expires ? std::optional(Duration(replies[1].number)) : std::nullopt;
}

void Comparison::disagree(StoreId store, std::string subject, std::string model, std::string real) const {
  throw Disagreement{{world_.scheduler.now(), name(store), std::move(subject), std::move(model), std::move(real)}};
}

void Comparison::remark(StoreId store, std::string text, std::string command, std::string reply) {
  live_.transcript.push_back({world_.scheduler.now(), "", store == kNo<StoreId> ? "" : name(store),
                              std::move(command), std::move(reply), std::move(text)});
}

void Comparison::narrate(const TraceEvent& fact) {
  using Kind = TraceEvent::Kind;
  const Wording wording(world_);
  switch (fact.kind) {
    case Kind::Acquired: return remark(kNo<StoreId>, world_.setup.name(fact.client) + " " + wording.outcome(fact));
    case Kind::Broken: return remark(kNo<StoreId>, "✗ " + wording.violation(fact));
    case Kind::Rejected:
    case Kind::RequestLost: return remark(kNo<StoreId>, wording.sentence(fact) + " (not sent)");
    case Kind::Disconnected:
      if (fact.amount != 0) remark(kNo<StoreId>, wording.sentence(fact));
      return;
    case Kind::Blocked:
    case Kind::RequestDelayed:
    case Kind::ReplyDelayed:
    case Kind::PushDelayed:
    case Kind::GaveUpSession:
    case Kind::ReplyLost:
    case Kind::PushLost:
    case Kind::Unconfirmed:
    case Kind::Left:
    case Kind::Aborted:
    case Kind::Probing:
    case Kind::StockRead:
    case Kind::ReadRefused:
    case Kind::StockWritten:
    case Kind::WriteRefused:
    case Kind::Paused:
    case Kind::Woke:
    case Kind::Crashed:
    case Kind::Cut:
    case Kind::Healed:
    case Kind::Jumped: return remark(kNo<StoreId>, wording.sentence(fact));
    default: return;
  }
}

}  // namespace locklab
