#include "sim/servers/effects.hpp"
#include <set>
#include "results/errors.hpp"
#include "results/text.hpp"
#include "sim/setup.hpp"

namespace locklab {
namespace {

/// Passes a command's questions on, and keeps them with their answers.
class RecordingContext : public CommandContext {
 public:
  RecordingContext(const Setup& setup, Symbols& symbols, const std::function<uint64_t(Question)>& answer,
                   bool keeps_scripts)
      : setup_(setup), symbols_(symbols), answer_(answer), keeps_scripts_(keeps_scripts) {}

  const Setup& setup() override { return setup_; }

  Stored load(const std::string& key) override {
    const KeyView view = KeyView::of(ask({Question::Kind::Key, symbols_.keys.id_of(key)}));
    return view.value == kNo<ValueId> ? Stored{} : Stored{symbols_.values[view.value], view.expires};
  }
  bool exists(const std::string& key) override {
    return ask({Question::Kind::Exists, symbols_.keys.id_of(key)}) != 0;
  }

  Value time_left(const std::string& key) override {
    const uint64_t answer = ask({Question::Kind::TimeLeft, symbols_.keys.id_of(key)});
    const auto ms = static_cast<int64_t>(answer / 2);
    if (answer % 2 == 0) return Value::integer(ms);
    unknown_keys.insert(symbols_.keys.id_of(key));
    return Value::unknown(1, ms);
  }
  bool expires_within(const std::string& key, Duration limit) override {
    return ask({Question::Kind::ExpiresWithin, symbols_.keys.id_of(key), static_cast<uint32_t>(limit.count())}) !=
           0;
  }
  Duration now() override { return Duration(ask({Question::Kind::Now})); }
  int64_t listeners(const std::string& channel) override {
    return static_cast<int64_t>(ask({Question::Kind::Listeners, symbols_.keys.id_of(channel)}));
  }
  int64_t replicas_in_step() override { return static_cast<int64_t>(ask({Question::Kind::ReplicasInStep})); }

  int64_t replicas_connected() override { return static_cast<int64_t>(ask({Question::Kind::ReplicasConnected})); }
  bool takes_variant() override { return ask({Question::Kind::Variant}) != 0; }
  bool keeps_scripts() override { return keeps_scripts_; }

  std::vector<std::pair<Question, uint64_t>> record;
  std::set<KeyId> unknown_keys;

 private:
  uint64_t ask(Question question) {
    const auto known = std::ranges::find(record, question, &std::pair<Question, uint64_t>::first);
    return known != record.end() ? known->second : record.emplace_back(question, answer_(question)).second;
  }

  const Setup& setup_;
  Symbols& symbols_;
  const std::function<uint64_t(Question)>& answer_;
  const bool keeps_scripts_;
};

}  // namespace

Effect Effects::outcome_of(const Keyspace& keys, const Value& reply) {
  Effect outcome{.reply = symbols_.id_of(reply)};
  for (const Keyspace::Touched& touched : keys.touched()) {
    if (!touched.is_changed()) continue;
    const ValueId value = touched.stored.value ? symbols_.id_of(*touched.stored.value) : kNo<ValueId>;
    outcome.changes.push_back({symbols_.keys.id_of(touched.key), value, touched.is_written && is_shown(touched.key),
                               is_hidden(touched.key), touched.manner, touched.expiry, touched.ttl});
  }
  for (const auto& [channel, message] : keys.messages) {
    outcome.messages.emplace_back(symbols_.keys.id_of(channel), symbols_.id_of(message));
  }
  if (keys.subscribes) outcome.subscribes = symbols_.keys.id_of(*keys.subscribes);
  outcome.subscription = keys.order.subscription;
  if (keys.blocks) outcome.blocks = setup_.protocol.server->own_wait(keys.order).value_or(keys.usual_wait);
  if (keys.blocks && keys.awaits) outcome.awaits = symbols_.keys.id_of(*keys.awaits);
  const auto begins_it = [&](const std::string& code) { return reply.text.starts_with(code); };
  if (reply.failed() && reply.text != kConnectionLost &&
      std::ranges::any_of(setup_.protocol.server->mistakes, begins_it)) {
    outcome.complaint = shortened(reply.text, 200) + "; the server takes this command for a mistake";
  }
  if (!keys.caveat.empty()) outcome.complaint = keys.caveat;
  if (!outcome.complaint.empty()) outcome.complaint.insert(0, setup_.protocol.place(keys.order.line) + ": ");
  outcome.housekeeping = keys.housekeeping;
  outcome.occurred = keys.occurred;
  outcome.does_more = !outcome.complaint.empty() || outcome.blocks || keys.subscribes || !keys.messages.empty() ||
                      !keys.occurred.empty();
  return outcome;
}

const Effect& Effects::work_out(CommandId command, const std::function<uint64_t(Question)>& answer) {
  RecordingContext interview(setup_, symbols_, answer, keeps_scripts_);
  Keyspace keys(interview, symbols_.commands[command]);
  Effect outcome = outcome_of(keys, setup_.protocol.server->execute(keys.order.words, keys));
  if (interview.unknown_keys.size() == 1) {
    const KeyId key = *interview.unknown_keys.begin();
    if (std::ranges::count(outcome.changes, key, &Change::key) == 0) outcome.counts_down = key;
    outcome.does_more = true;
  }

  // Only a command that changes nothing is likely to come again, as one of a loop of attempts.
  if (keeps_ == Keeps::None) return latest_ = std::move(outcome);
  if (keeps_ == Keeps::Idle &&
      (!outcome.changes.empty() || std::exchange(idle_[index(command) % idle_.size()], command) != command))
    return latest_ = std::move(outcome);

  uint32_t parent = kRoot;
  uint64_t branch = index(command);
  for (const auto& [question, its_answer] : interview.record) {
    const Effect& fork = memo_.insert(parent, branch, {static_cast<uint32_t>(memo_.size() + 1), question});
    invariant(fork.asks == question, "a command that has had the same answers asks the same question next");
    parent = fork.id;
    branch = its_answer;
  }
  return memo_.insert(parent, branch, std::move(outcome));
}

}  // namespace locklab
