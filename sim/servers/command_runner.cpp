#include "sim/servers/command_runner.hpp"
#include <set>
#include "results/errors.hpp"
#include "results/text.hpp"

namespace locklab {
namespace {

/// Passes a command's questions on, and keeps them with their answers.
class RecordingContext : public CommandContext {
 public:
  RecordingContext(const ServerSetup& setup, Symbols& symbols, CommandInputs& inputs, Answers& answers)
      : setup_(setup), symbols_(symbols), inputs_(inputs), answers_(answers) {}

  const ServerSetup& setup() override { return setup_; }

  Stored load(const Key& key) override {
    const KeyView view = KeyView::of(ask({Question::Kind::Key, symbols_.keys.id_of(key)}));
    return view.value == kNo<ValueId> ? Stored{} : Stored{symbols_.values[view.value], view.expires};
  }
  bool exists(const Key& key) override { return ask({Question::Kind::Exists, symbols_.keys.id_of(key)}) != 0; }

  Value time_left(const Key& key) override {
    const uint64_t answer = ask({Question::Kind::TimeLeft, symbols_.keys.id_of(key)});
    const auto ms = static_cast<int64_t>(answer / 2);
    if (answer % 2 == 0) return Value::integer(ms);
    unknown_keys.insert(symbols_.keys.id_of(key));
    return Value::unknown(1, ms);
  }
  bool expires_within(const Key& key, Duration limit) override {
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

  std::set<KeyId> unknown_keys;

 private:
  uint64_t ask(Question question) {
    return answer_once(answers_, question, [&] { return inputs_.answer(question); });
  }

  const ServerSetup& setup_;
  Symbols& symbols_;
  CommandInputs& inputs_;
  Answers& answers_;
};

}  // namespace

Effect CommandRunner::outcome_of(const Keyspace& keys, const Value& reply) {
  Effect outcome{.reply = symbols_.id_of(reply)};
  for (const Keyspace::Touched& touched : keys.touched()) {
    if (!touched.is_changed()) continue;
    const ValueId value = touched.stored.value ? symbols_.id_of(*touched.stored.value) : kNo<ValueId>;
    outcome.changes.push_back({symbols_.keys.id_of(touched.key), value,
                               touched.is_written && touched.key.is_shown(), touched.key.is_stored(),
                               touched.manner, touched.expiry, touched.ttl});
  }
  for (const auto& [channel, message] : keys.messages) {
    outcome.messages.emplace_back(symbols_.keys.id_of(channel), symbols_.id_of(message));
  }
  if (keys.subscribes) outcome.subscribes = symbols_.keys.id_of(*keys.subscribes);
  outcome.subscription = keys.request.subscription;
  if (keys.blocks) outcome.blocks = model_.own_wait(keys.request).value_or(keys.usual_wait);
  if (keys.blocks && keys.awaits) outcome.awaits = symbols_.keys.id_of(*keys.awaits);
  outcome.outlives_caller = keys.outlives_caller;
  const auto begins_it = [&](const std::string& code) { return reply.text.starts_with(code); };
  if (reply.failed() && reply.text != kConnectionLost && std::ranges::any_of(model_.mistakes, begins_it)) {
    outcome.complaint = shortened(reply.text, 200) + "; the server takes this command for a mistake";
  }
  if (!keys.caveat.empty()) outcome.complaint = keys.caveat;
  if (!outcome.complaint.empty()) outcome.complaint.insert(0, place_(keys.request.line) + ": ");
  outcome.housekeeping = keys.housekeeping;
  outcome.occurred = keys.occurred;
  outcome.does_more = !outcome.complaint.empty() || outcome.blocks || keys.subscribes || !keys.messages.empty() ||
                      !keys.occurred.empty();
  return outcome;
}

Effect CommandRunner::compute(CommandId command, CommandInputs& inputs, Answers& answers) {
  RecordingContext context(setup_, symbols_, inputs, answers);
  Keyspace keys(context, symbols_.commands[command]);
  Effect outcome = outcome_of(keys, model_.execute(keys.request.words, keys));
  if (context.unknown_keys.size() == 1) {
    const KeyId key = *context.unknown_keys.begin();
    if (std::ranges::count(outcome.changes, key, &Change::key) == 0) outcome.counts_down = key;
    outcome.does_more = true;
  }

  return outcome;
}

const Effect& CommandRunner::run(CommandId command, CommandInputs& inputs) {
  Answers answers;
  return latest_ = compute(command, inputs, answers);
}

}  // namespace locklab
