#include "sim/cluster/commands.hpp"

namespace locklab {

/// Answers a command's questions from the state of the run.
class Commands::WorldContext final : public CommandInputs {
 public:
  WorldContext(Commands& commands, StoreId store, const Event& request, const ChoiceId& origin)
      : on_(commands), store_(store), request_(request), origin_(origin) {}

  uint64_t answer(Question question) override {
    if (question.kind == Question::Kind::Key) return on_.stores_.peek(store_, question.key).view().bits();
    if (question.kind == Question::Kind::Exists) return on_.stores_.peek(store_, question.key).exists() ? 1 : 0;
    // Any other answer may be a choice, so it is worked out once.
    return answer_once(told_, question, [&] { return compute(question); });
  }

 private:
  [[gnu::noinline]] uint64_t compute(Question question) {
    const auto deadline = [&] { return on_.stores_.peek(store_, question.key).deadline; };
    switch (question.kind) {
      case Question::Kind::TimeLeft: return time_left(deadline());
      case Question::Kind::ExpiresWithin:
        return on_.kernel.scheduler().is_due_within(deadline(), Duration(question.ms)) ? 1 : 0;
      case Question::Kind::Now: return now();
      case Question::Kind::Listeners: return on_.channels_.count(store_, question.key);
      case Question::Kind::Variant: return on_.kernel.choose(2, origin_.about(ChoiceKind::Variant));
      default: break;
    }
    if (!on_.options_.may_count_replicas) throw BadInput("WAIT and INFO need Protocol::counts_replicas");
    on_.stats.occurred.add(Occurrence::CountOfReplicas);
    if (question.kind == Question::Kind::ReplicasConnected) return on_.replication_.count_connected(store_);
    return has_lost_connection() ? UINT64_MAX
                                 : on_.replication_.count_in_step(store_, {request_.client, request_.slot});
  }

  /// A write that will reach no replica has cost its connection, unless this is the old primary that took it.
  bool has_lost_connection() const {
    return request_.status != RequestStatus::TaskGone &&
           (!on_.stores_.is_old_primary(store_) || on_.config.is_format_1) &&
           on_.callers_.has_lost_write({request_.client, request_.slot});
  }

  uint64_t now() {
    const Duration time = on_.kernel.clocks.nodes[request_.node].wall(on_.kernel.scheduler());
    on_.stats.occurred.add({Occurrence::KnownTime, Occurrence::ReadingOfTime});
    on_.kernel.emit({.kind = TraceEvent::Kind::ClockRead, .client = request_.client, .amount = time.count()});
    return static_cast<uint64_t>(time.count());
  }

  /// Coded as `Question::Kind::TimeLeft` says.
  uint64_t time_left(EventId deadline) {
    on_.stats.occurred.add(Occurrence::ReadingOfTime);
    const std::optional<Duration> left = on_.kernel.scheduler().time_left(deadline);
    if (left > 0ms) on_.stats.occurred.add(Occurrence::KnownTime);
    if (left) return static_cast<uint64_t>(2 * left->count());
    const Slot seconds = on_.kernel.events()[deadline].slot;
    if (seconds == kNo<Slot>) throw Inconclusive("a proof cannot follow the time left of a TTL of over 18 hours");
    const Duration most =
        on_.kernel.clocks.nodes[request_.node].real(Range(index(seconds) * 1s)).high + on_.options_.clock_error;
    return static_cast<uint64_t>(2 * most.count() + 1);
  }

  Commands& on_;
  const StoreId store_;
  const Event& request_;
  const ChoiceId& origin_;
  Answers told_;
};

Commands::Commands(const Environment& environment, const Workload& workload, Stores& stores,
                   Replication& replication, Channels& channels, Callers& callers, Options options)
    : Environment(environment),
      workload_(workload),
      stores_(stores),
      replication_(replication),
      channels_(channels),
      callers_(callers),
      options_(options) {
  kernel.on(Event::Kind::Expire, [this](const Kernel::Fired& fired) { on_expire(fired.event, fired.id); });
}

const Effect& Commands::effect_of(StoreId store, const Event& request, const ChoiceId& origin) {
  WorldContext context(*this, store, request, origin);
  return options_.runner.effect_of(request.command(), context);
}

KeyChange Commands::key_change(const Entry& entry, const Change* change) const {
  KeyChange key{entry.value, entry.writer, std::nullopt, entry.annotation, change, model().parts};
  if (change != nullptr && entry.deadline != kNo<EventId>)
    key.old_ttl = index(kernel.events()[entry.deadline].slot) * 1s;
  return key;
}

// Some locks release by overwriting a row, or by storing a time that has already come. Such a row is to have no
// owner, so it gets the recovery client, which never contends.
ClientId Commands::writer_of(const Change& change, ClientId sender) const {
  if (!model().releases_by_writing) return sender;
  const Contender& me = workload_.contender(sender);
  const bool is_no_lease = change.expiry == Expiry::Renewed && change.ttl.low <= 1ms;
  return is_no_lease || (me.stage == Stage::Releasing && !me.is_confirming) ? config.recovery_client() : sender;
}

void Commands::apply(StoreId store, const Change& change, const Event& request, const ChoiceId& label,
                     Annotation annotation) {
  if (change.value == kNo<ValueId>) return stores_.put(store, change.key, {});
  Entry entry = stores_.peek(store, change.key);
  entry.value = change.value;
  entry.annotation = annotation;
  if (change.is_signed) entry.writer = writer_of(change, request.client);
  if (change.expiry == Expiry::Cleared) entry.deadline = kNo<EventId>;
  if (change.expiry == Expiry::Renewed) {
    const auto seconds =
        id_at<Slot>(std::min<size_t>(static_cast<size_t>((change.ttl.high + 999ms) / 1s), index(kNo<Slot>)));
    entry.deadline = kernel.post(
        {.kind = Event::Kind::Expire, .node = request.node, .slot = seconds, .detail = index(change.key)},
        kernel.clocks.nodes[request.node].real(change.ttl), label);
  }
  stores_.put(store, change.key, entry);
}

void Commands::apply_side_effects(StoreId store, const Event& request, const Effect& effect,
                                  const ChoiceId& origin) {
  stats.add(effect.complaint);
  stats.occurred.add(effect.occurred);
  for (const auto& [channel, message] : effect.messages) channels_.publish(store, channel, message);
  if (!request.is_awaited()) return;
  if (effect.subscribes != kNo<KeyId>)
    channels_.subscribe({request.client, effect.subscription, store, effect.subscribes});
  if (effect.counts_down != kNo<KeyId>)
    callers_.on_time_left(request, stores_.peek(store, effect.counts_down).deadline, origin);
}

ValueId Commands::execute(StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin,
                          bool was_blocked) {
  ChoiceId label = origin.about(ChoiceKind::Expiry);
  for (const Change& change : effect.changes) {
    Annotation annotation;
    if (kernel.is_watched(TraceEvent::Kind::KeyChanging)) {
      KeyChange key = key_change(stores_.peek(store, change.key), &change);
      kernel.emit({.kind = TraceEvent::Kind::KeyChanging,
                   .client = request.client,
                   .node = request.node,
                   .store = store,
                   .command = request.command(),
                   .key = change.key,
                   .change = &key});
      annotation = key.annotation;
    }
    apply(store, change, request, label, annotation);
    // The server's own notes have no deadlines to tell apart.
    if (change.is_stored || change.is_signed || config.is_format_1) ++label.item;
  }
  const bool has_copies = stores_.per_node() > 1;
  if (has_copies) replication_.on_command(store, request, effect, origin);
  if (effect.does_more) apply_side_effects(store, request, effect, origin);
  ValueId reply = effect.reply;
  if (kernel.is_watched(TraceEvent::Kind::Executed)) {
    TraceEvent executed{.kind = TraceEvent::Kind::Executed,
                        .client = request.client,
                        .node = request.node,
                        .store = store,
                        .slot = request.slot,
                        .command = request.command(),
                        .value = reply,
                        .amount = effect.stored_changes(),
                        .was_blocked = was_blocked,
                        .is_unheeded = request.is_unheeded(),
                        .effect = &effect};
    if (filter_) reply = executed.value = filter_(executed);
    kernel.emit(executed);
  }
  if (!effect.changes.empty()) kernel.emit({.kind = TraceEvent::Kind::Written});
  if (has_copies && stores_.is_primary(store) && effect.stored_changes() != 0)
    replication_.maybe_take_snapshot(request.node, origin);
  return reply;
}

// It comes from no contender, and nobody awaits its reply.
Event Commands::own_request(StoreId store, CommandId command) const {
  return {.kind = Event::Kind::Request,
          .node = stores_.node_of(store),
          .status = RequestStatus::TaskGone,
          .client = config.recovery_client(),
          .detail = index(command)};
}

bool Commands::run_own(StoreId store, CommandId command, const ChoiceId& origin) {
  const Event request = own_request(store, command);
  const Effect& effect = effect_of(store, request);
  bool is_visible = false;
  for (const Change& change : effect.changes) {
    const Entry old = stores_.peek(store, change.key);
    is_visible |= old.writer != kNo<ClientId>;
    apply(store, change, request, origin.about(ChoiceKind::Expiry), old.annotation);
  }
  apply_side_effects(store, request, effect, origin);
  return is_visible;
}

bool Commands::prepare(const Command& command) {
  const CommandId id = symbols.commands.id_of({command});
  if (std::ranges::count(effect_of({}, own_request({}, id)).changes, Expiry::Renewed, &Change::expiry) != 0)
    return false;
  for (const StoreId store : stores_.all()) run_own(store, id);
  return true;
}

void Commands::on_expire(const Event& expiry, EventId id) {
  const KeyId key = expiry.key();
  kernel.emit({.kind = TraceEvent::Kind::DeadlineCame, .node = expiry.node, .key = key, .deadline = id});
  for (Write& write : stores_.backlog()) {
    if (write.entry.deadline == id) write.entry = {};
  }
  for (uint32_t which = 0; which < stores_.per_node(); ++which) {
    const StoreId store = stores_.at(expiry.node, which);
    const Entry entry = stores_.peek(store, key);
    if (entry.deadline != id) continue;
    if (!stores_[store].follows) {
      KeyChange expiring = key_change(entry, nullptr);
      kernel.emit({.kind = TraceEvent::Kind::KeyExpiring, .node = expiry.node, .key = key, .change = &expiring});
      const Contender& writer = workload_.contender(entry.writer);
      if (writer.holds || writer.stage == Stage::Releasing) ++stats.lapses;
    }
    if (model().on_expire != nullptr) {
      stores_.put_expired(store, key, {entry.value, kNo<EventId>, entry.writer, entry.annotation});
      run_own(store, symbols.commands.id_of({model().on_expire(symbols.keys[key].name)}));
    }
    stores_.put_expired(store, key, {});
    kernel.emit({.kind = TraceEvent::Kind::Expired,
                 .owner = entry.writer,
                 .node = expiry.node,
                 .store = store,
                 .key = key});
  }
}

}  // namespace locklab
