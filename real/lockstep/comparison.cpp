#include "real/lockstep/comparison.hpp"

#include <fmt/format.h>

#include "real/external/url.hpp"
#include "story/wording.hpp"

namespace locklab {
namespace {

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
      {world_.kernel.now(), world_.setup.name(executed.client), name(executed.store),
       (world_.setup.server().wording.as_typed != nullptr ? world_.setup.server().wording.as_typed
                                                          : as_typed)(words),
       as_shown(real), executed.was_blocked ? "sent as its wait ends" : ""});
  const Value& model = world_.symbols.values[executed.value];
  if (replies_agree(model, real)) return;
  disagree(executed.store, "the reply to " + world_.setup.server().wording.describe(words), as_shown(model),
           as_shown(real));
}

std::vector<KeyId> Comparison::keys_of(const TraceEvent& executed) const {
  const Command& command = world_.symbols.commands[executed.command].words;
  std::vector<KeyId> keys;
  for (const KeyId key : Ids<KeyId>(world_.symbols.keys.size())) {
    const Key& named = world_.symbols.keys[key];
    const bool is_used = std::ranges::count(command, named.name) != 0 ||
                         std::ranges::count(executed.effect->changes, key, &Change::key) != 0;
    if (is_used && named.is_stored()) keys.push_back(key);
  }
  return keys;
}

void Comparison::check_key(StoreId store, KeyId key, const RealKey& real) const {
  const Entry entry = world_.stores.peek(store, key);
  const Value model = entry.exists() ? world_.symbols.values[entry.value] : Value{};
  if (model == real.value && entry.view().expires == real.ttl.has_value()) return;
  disagree(store, "the key " + world_.symbols.keys[key].name, key_in_words(model, entry.view().expires),
           key_in_words(real.value, real.ttl.has_value()));
}

void Comparison::disagree(StoreId store, std::string subject, std::string model, std::string real) const {
  throw Disagreement{{world_.kernel.now(), name(store), std::move(subject), std::move(model), std::move(real)}};
}

void Comparison::remark(StoreId store, std::string text, std::string command, std::string reply) {
  live_.transcript.push_back({world_.kernel.now(), "", store == kNo<StoreId> ? "" : name(store), std::move(command),
                              std::move(reply), std::move(text)});
}

void Comparison::narrate(const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  const Wording wording(world_);
  switch (event.kind) {
    case Kind::Acquired:
      return remark(kNo<StoreId>, world_.setup.name(event.client) + " " + wording.outcome(event));
    case Kind::Violation: return remark(kNo<StoreId>, "✗ " + wording.violation(event).sentence);
    case Kind::Rejected:
    case Kind::RequestLost: return remark(kNo<StoreId>, wording.sentence(event) + " (not sent)");
    case Kind::Disconnected:
      if (event.amount != 0) remark(kNo<StoreId>, wording.sentence(event));
      return;
    case Kind::Blocked:
    case Kind::RequestDelayed:
    case Kind::ReplyDelayed:
    case Kind::PushDelayed:
    case Kind::GaveUpSession:
    case Kind::ReplyLost:
    case Kind::PushLost:
    case Kind::Unconfirmed:
    case Kind::WorkEnded:
    case Kind::Aborted:
    case Kind::RecoveryBegan:
    case Kind::StockRead:
    case Kind::ReadRefused:
    case Kind::StockWritten:
    case Kind::WriteRefused:
    case Kind::Injected:
    case Kind::Paused:
    case Kind::PauseEnded:
    case Kind::Crashed:
    case Kind::Cut:
    case Kind::Healed:
    case Kind::Jumped: return remark(kNo<StoreId>, wording.sentence(event));
    default: return;
  }
}

}  // namespace locklab
