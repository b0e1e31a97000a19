#include "sim/world/parts.hpp"

namespace locklab::servers {
namespace {

Entry& entry_at(World& w, StoreId store, KeyId key) {
  const size_t columns = w.state.stores.size();
  const size_t row = index(key) * columns;
  if (row >= w.state.entries.size()) w.state.entries.resize(row + columns);
  return w.state.entries[row + index(store)];
}

bool is_shared(const World& w, NodeId node, KeyId key, EventId deadline) {
  for (uint32_t which = 0; which < w.stores_per_node; ++which) {
    if (w.peek(w.store(node, which), key).deadline == deadline) return true;
  }
  return std::ranges::any_of(w.state.backlog, [&](const Write& write) { return write.entry.deadline == deadline; });
}

void cancel_deadline(World& w, EventId deadline) {
  w.tell([&] {
    return TraceEvent{
        .kind = TraceEvent::Kind::DeadlineCancelled, .node = w.state.events[deadline].node, .deadline = deadline};
  });
  w.drop(deadline);
}

/// A database's lock may be released by a write. What that leaves is nobody's, and so is a time that is no lease.
ClientId signer_of(const World& w, const Change& change, ClientId sender) {
  if (w.server_kind().nature != Nature::Database) return sender;
  const Contender& me = w.state.contenders[sender];
  const bool is_no_lease = change.expiry == Expiry::Renewed && change.ttl.low <= 1ms;
  return is_no_lease || (me.stage == Stage::Releasing && !me.is_confirming) ? w.setup.probe() : sender;
}

void apply(World& w, StoreId store, const Change& change, const Event& request, const ChoiceId& label,
           uint32_t ownership) {
  if (change.value == kNo<ValueId>) return put(w, store, change.key, {});
  Entry entry = w.peek(store, change.key);
  entry.ownership = ownership;
  entry.value = change.value;
  if (change.is_signed) entry.writer = signer_of(w, change, request.client);
  if (change.expiry == Expiry::Cleared) entry.deadline = kNo<EventId>;
  if (change.expiry == Expiry::Renewed) {
    const auto seconds =
        id_at<Slot>(std::min<size_t>(static_cast<size_t>((change.ttl.high + 999ms) / 1s), index(kNo<Slot>)));
    entry.deadline =
        w.post({.kind = Event::Kind::Expire, .node = request.node, .slot = seconds, .detail = index(change.key)},
               clocks::real(w, request.node, change.ttl), label);
  }
  put(w, store, change.key, entry);
}

void replicate(World& w, const Event& request, const Effect& effect, const ChoiceId& origin, bool is_on_primary) {
  std::vector<KeyId> keys;
  for (const Change& change : effect.changes) {
    if (!change.is_hidden) keys.push_back(change.key);
  }
  const bool is_heeded =
      request.status == RequestStatus::Awaited ||
      (request.status == RequestStatus::TimedOut && (w.setup.is_format_1 || !request.has(Event::kClosed)));
  const Sender sender = is_heeded ? Sender{request.client, request.slot} : Sender{w.setup.probe(), kNo<Slot>};
  if (!keys.empty()) replication::note_write(w, sender, !is_on_primary);
  if (!is_on_primary) return;
  replication::send(w, request.node, keys, origin, sender);
  if (is_heeded) replication::note_command(w, request.node, sender);
}

/// No key has more time left than its TTL, and what clocks that go back or run apart can add to that.
Duration most_time_left(const World& w, const Event& expiry) {
  if (expiry.slot == kNo<Slot>) throw Inconclusive("a proof cannot follow the time left of a TTL of over 18 hours");
  const Fault& jump = w.fault(FaultKind::ClockJump);
  const Duration skews = 2 * w.fault(FaultKind::ClockSkew).max * w.fault(FaultKind::Failover).count;
  return clocks::real(w, expiry.node, Range(index(expiry.slot) * 1s)).high + 2 * jump.count * jump.max + skews;
}

CommandId about_lease(World& w, const std::string& verb, KeyId lease) {
  return w.symbols.commands.id_of({{verb, w.symbols.keys[lease].substr(w.server_kind().lease.size() + 1)}});
}

/// Answers a command's questions about more than keys.
class WorldContext {
 public:
  WorldContext(World& world, StoreId store, const Event& request, const ChoiceId& origin)
      : w(world), store_(store), request_(request), origin_(origin) {}

  /// An answer may be a choice, so it is worked out once.
  [[gnu::noinline]] uint64_t answer(Question question) {
    const auto known = std::ranges::find(told_, question, &std::pair<Question, uint64_t>::first);
    return known != told_.end() ? known->second : told_.emplace_back(question, work_out(question)).second;
  }

 private:
  uint64_t work_out(Question question) {
    switch (question.kind) {
      case Question::Kind::TimeLeft: return time_left(question.key);
      case Question::Kind::ExpiresWithin:
        return w.scheduler.is_due_within(w.peek(store_, question.key).deadline, Duration(question.ms)) ? 1 : 0;
      case Question::Kind::Now: return now();
      case Question::Kind::Listeners: return channels::count_listeners(w, store_, question.key);
      case Question::Kind::Variant: return w.scheduler.choose(2, origin_.about(ChoiceKind::Variant));
      default: break;
    }
    if (!w.setup.protocol.counts_replicas) throw BadInput("WAIT and INFO need Protocol::counts_replicas");
    w.tally.occurred.add(Occurrence::CountOfReplicas);
    if (question.kind == Question::Kind::ReplicasConnected) return replication::count_connected(w, store_);
    return has_lost_connection() ? UINT64_MAX
                                 : replication::count_in_step(w, store_, {request_.client, request_.slot});
  }

  /// A write that will reach no replica has cost its connection, unless this is the old primary that took it.
  bool has_lost_connection() {
    const bool is_old_primary = w.which(store_) == w.state.nodes[request_.node].old_primary;
    return request_.status != RequestStatus::TaskGone && (!is_old_primary || w.setup.is_format_1) &&
           w.task(w.process_of(request_.client), request_.slot).has_lost_write;
  }

  uint64_t now() {
    const Duration time = clocks::read(w, request_.node);
    records::note_reading(w, request_.client, time);
    return static_cast<uint64_t>(time.count());
  }

  uint64_t time_left(KeyId key) {
    ++w.tally.time_readings;
    const EventId deadline = w.peek(store_, key).deadline;
    const std::optional<Duration> left = w.scheduler.time_left(deadline);
    if (left > 0ms) w.reactions.expect_no_repeats();
    return static_cast<uint64_t>(left ? 2 * left->count()
                                      : 2 * most_time_left(w, w.state.events[deadline]).count() + 1);
  }

  World& w;  // NOLINT(readability-identifier-naming): as in every other part of the world
  StoreId store_;
  const Event& request_;
  const ChoiceId& origin_;
  std::vector<std::pair<Question, uint64_t>> told_;
};

void do_the_rest(World& w, StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin) {
  if (!effect.complaint.empty()) w.tally.complaint = &effect.complaint;
  w.tally.occurred.add(effect.occurred);
  for (const auto& [channel, message] : effect.messages) channels::publish(w, store, channel, message);
  if (request.status != RequestStatus::Awaited) return;
  if (effect.subscribes != kNo<KeyId>)
    channels::subscribe(w, {request.client, effect.subscription, store, effect.subscribes});
  if (effect.counts_down != kNo<KeyId>)
    processes::set_echo(w, request, w.peek(store, effect.counts_down).deadline, origin);
}

}  // namespace

StoreId route(const World& w, ProcessId process, NodeId node) {
  const Node& target = w.state.nodes[node];
  if ((w.state.processes[process].stale_at & just(node)) != 0) return w.store(node, target.old_primary);
  return target.is_up ? w.store(node, target.primary) : kNo<StoreId>;
}

const Effect& effect_of(World& w, StoreId store, const Event& request, const ChoiceId& origin) {
  const CommandId command{request.detail};
  WorldContext informant(w, store, request, origin);
  const auto place = [&] { return w.setup.protocol.place(w.symbols.commands[command].line) + ": "; };
  try {
    return w.effects.of(command, [&](Question question) {
      if (question.kind == Question::Kind::Exists) return uint64_t{w.peek(store, question.key).exists()};
      return question.kind == Question::Kind::Key ? w.peek(store, question.key).view().bits()
                                                  : informant.answer(question);
    });
  } catch (const BadInput& error) {
    throw BadInput(place() + error.what());
  } catch (const Inconclusive& error) {
    throw Inconclusive(place() + error.what());
  }
}

ValueId execute(World& w, StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin,
                bool was_blocked) {
  const CommandId command{request.detail};
  const Change* theft = nullptr;
  ClientId victim{};
  ChoiceId label = origin.about(ChoiceKind::Expiry);
  for (const Change& change : effect.changes) {
    const records::Ruling ruling = w.setup.check.has(Property::OwnerRelease)
                                       ? records::judge(w, w.peek(store, change.key), change, request)
                                       : records::Ruling{};
    if (ruling.victim != kNo<ClientId>) std::tie(theft, victim) = std::pair(&change, ruling.victim);
    apply(w, store, change, request, label, ruling.ownership);
    // The server's own notes have no deadlines to tell apart.
    if (!change.is_hidden || change.is_signed || w.setup.is_format_1) ++label.item;
  }
  const Node& node = w.state.nodes[request.node];
  const bool is_on_primary = node.is_up && w.which(store) == node.primary;
  if (w.stores_per_node > 1) replicate(w, request, effect, origin, is_on_primary);
  if (effect.does_more) do_the_rest(w, store, request, effect, origin);
  if (w.shortcuts.reuse_tokens && (!effect.changes.empty() || !effect.messages.empty())) {
    Contender& sender = w.state.contenders[request.client];
    sender.has_left_mark = sender.stage == Stage::Acquiring;
  }

  ValueId reply = effect.reply;
  if (w.observer != nullptr) [[unlikely]] {
    TraceEvent fact{.kind = TraceEvent::Kind::Executed,
                    .client = request.client,
                    .node = request.node,
                    .store = store,
                    .slot = request.slot,
                    .command = command,
                    .value = reply,
                    .amount = std::ranges::count(effect.changes, false, &Change::is_hidden),
                    .was_blocked = was_blocked,
                    .is_unheeded = request.status == RequestStatus::TaskGone || request.has(Event::kClosed),
                    .effect = &effect};
    reply = fact.value = w.observer->reply_to(fact);
    w.observer->observe(fact);
  }
  if (theft != nullptr) {
    w.report({.client = request.client,
              .owner = victim,
              .store = store,
              .command = command,
              .value = theft->value,
              .key = theft->key,
              .amount = theft->is_signed ? 1 : 0,
              .property = Property::OwnerRelease});
  }
  if (w.stores_per_node > 1 && is_on_primary &&
      std::ranges::count(effect.changes, false, &Change::is_hidden) != 0) {
    replication::maybe_take_snapshot(w, request.node, origin);
  }
  return reply;
}

bool run_own(World& w, StoreId store, CommandId command, const ChoiceId& origin) {
  const Event request{.kind = Event::Kind::Request,
                      .node = w.node_of(store),
                      .status = RequestStatus::TaskGone,
                      .client = w.setup.probe(),
                      .detail = index(command)};
  const Effect& effect = effect_of(w, store, request);
  bool is_visible = false;
  for (const Change& change : effect.changes) {
    is_visible |= w.peek(store, change.key).writer != kNo<ClientId>;
    apply(w, store, change, request, origin.about(ChoiceKind::Expiry), w.peek(store, change.key).ownership);
  }
  do_the_rest(w, store, request, effect, origin);
  return is_visible;
}

void stop_leases(World& w, StoreId store) {
  for (const KeyId key : keys_in_order(w)) {
    Entry entry = w.peek(store, key);
    entry.deadline = kNo<EventId>;
    put(w, store, key, entry);
  }
}

void renew_leases(World& w, StoreId store, const ChoiceId& origin) {
  ChoiceId label = origin;
  for (const KeyId key : keys_in_order(w)) {
    if (!w.peek(store, key).exists() || !w.symbols.keys[key].starts_with(w.server_kind().lease + " ")) continue;
    run_own(w, store, about_lease(w, w.server_kind().renews_lease, key), label);
    ++label.item;
  }
}

bool is_lock(const World& w, KeyId key, const Entry& entry) {
  return index(key) < w.setup.workload.keys ||
         (is_shown(w.symbols.keys[key]) &&
          w.setup.protocol.server->may_be_lock(w.symbols.values[entry.value], entry.view().expires));
}

void lose_memory(World& w, StoreId store) {
  std::erase_if(w.state.listeners, [&](const Listener& listener) { return listener.store == store; });
  if (!w.setup.protocol.has_connections) return;
  for (const KeyId key : w.keys()) {
    if (!w.peek(store, key).exists() || !is_hidden(w.symbols.keys[key])) continue;
    const std::string& name = w.symbols.keys[key];
    put(w, store, key, {});
    // The client finds out at whichever machine it reaches next.
    for (uint32_t which = 0; which <= w.setup.servers.replicas && name.starts_with(kConnectionKey); ++which) {
      put(w, w.store(w.node_of(store), which), key, {.value = w.symbols.values.id_of({})});
    }
  }
}

void on_expire(World& w, const Event& expiry, EventId id) {
  const KeyId key{expiry.detail};
  w.tell([&] {
    return TraceEvent{.kind = TraceEvent::Kind::DeadlineCame, .node = expiry.node, .key = key, .deadline = id};
  });
  for (Write& write : w.state.backlog) {
    if (write.entry.deadline == id) write.entry = {};
  }
  for (uint32_t which = 0; which < w.stores_per_node; ++which) {
    const StoreId store = w.store(expiry.node, which);
    if (w.peek(store, key).deadline != id) continue;
    const ClientId owner = w.peek(store, key).writer;
    if (!w.state.stores[store].follows) records::on_expire(w, w.peek(store, key));
    if (!w.state.blocked.empty()) w.changed_keys.push_back(key);
    entry_at(w, store, key).deadline = kNo<EventId>;
    if (!w.server_kind().ends_lease.empty()) run_own(w, store, about_lease(w, w.server_kind().ends_lease, key), {});
    entry_at(w, store, key) = {};
    const Contender& writer = w.state.contenders[owner];
    if (!w.state.stores[store].follows && (writer.holds || writer.stage == Stage::Releasing)) ++w.tally.lapses;
    w.tell([&] {
      return TraceEvent{
          .kind = TraceEvent::Kind::Expired, .owner = owner, .node = expiry.node, .store = store, .key = key};
    });
  }
}

void put(World& w, StoreId store, KeyId key, Entry entry) {
  if (!w.state.blocked.empty()) w.changed_keys.push_back(key);
  const EventId old = std::exchange(entry_at(w, store, key), entry).deadline;
  if (old == kNo<EventId> || old == entry.deadline) return;
  if (w.stores_per_node == 1) return cancel_deadline(w, old);
  release_deadline(w, w.node_of(store), key, old);
}

void release_deadline(World& w, NodeId node, KeyId key, EventId deadline) {
  if (deadline != kNo<EventId> && !is_shared(w, node, key, deadline)) cancel_deadline(w, deadline);
}

std::vector<KeyId> keys_in_order(const World& w, bool with_held) {
  const bool has_hidden = w.setup.protocol.has_connections || w.server_kind().nature == Nature::Consensus;
  std::vector<KeyId> keys;
  for (const KeyId key : w.keys()) {
    // A number that is not in use may have been swept.
    if (w.shortcuts.runs_directly &&
        std::ranges::none_of(
            std::span(w.state.entries).subspan(index(key) * w.state.stores.size(), w.state.stores.size()),
            &Entry::exists))
      continue;
    if (!has_hidden || (with_held ? is_shown(w.symbols.keys[key]) : !is_hidden(w.symbols.keys[key])))
      keys.push_back(key);
  }
  if (keys.size() > 1) {
    std::ranges::sort(keys, {}, [&](KeyId key) -> const std::string& { return w.symbols.keys[key]; });
  }
  return keys;
}

}  // namespace locklab::servers
