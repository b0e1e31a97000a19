#include "sim/cluster/replication.hpp"

namespace locklab {

namespace {

/// With "appendfsync everysec", Redis holds a write back for up to this long while the disk is busy.
constexpr Range kDiskLag{0s, 2s};

bool is_mark(const Write& write) { return write.key == kNo<KeyId>; }

}  // namespace

Replication::Replication(const Environment& environment, Stores& stores, Callers& callers, Options options)
    : Environment(environment),
      stores_(stores),
      backlog_(stores.backlog()),
      callers_(callers),
      options_(std::move(options)),
      wait_rule_(kernel.state().allocate<WaitRule>()) {
  kernel.on(Event::Kind::Copy,
            [this](const Kernel::Fired& fired) { on_copy(stores_.at(fired.event.node, fired.event.detail)); });
  kernel.on(Event::Kind::Resend, [this](const Kernel::Fired& fired) { on_resend(fired.event); });
}

void Replication::on_command(StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin) {
  std::vector<KeyId> keys;
  for (const Change& change : effect.changes) {
    if (change.is_stored) keys.push_back(change.key);
  }
  const bool is_heeded = request.is_awaited() || (request.status == RequestStatus::TimedOut &&
                                                  (config.is_format_1 || !request.has(Event::kClosed)));
  const Sender sender = is_heeded ? Sender{request.client, request.slot} : nobody();
  if (tracks_wait() && !keys.empty()) callers_.set_lost_write(sender, !stores_.is_primary(store));
  if (!stores_.is_primary(store)) return;
  send(request.node, keys, origin, sender);
  if (is_heeded && tracks_wait() && wait_rule_ != WaitRule::OwnWrites) mark_stream(request.node, sender);
}

void Replication::send(NodeId node, std::span<const KeyId> keys, const ChoiceId& origin, Sender sender) {
  for (uint32_t which = 0; which < stores_.per_node(); ++which) {
    if (takes_stream(stores_.at(node, which))) send_to(stores_.at(node, which), keys, origin, sender);
  }
}

void Replication::send_to(StoreId to, std::span<const KeyId> keys, const ChoiceId& origin, Sender sender) {
  if (keys.empty()) return;
  const NodeId node = stores_.node_of(to);
  for (const KeyId key : keys)
    backlog_.push_back(
        {.to = to, .key = key, .entry = stores_.peek(stores_.primary_of(node), key), .sender = sender});
  backlog_.back().ends_batch = 1;
  kernel.emit({.kind = TraceEvent::Kind::CopySent, .node = node, .store = to});
  ChoiceId label = origin.about(ChoiceKind::Copy);
  label.item = static_cast<uint16_t>(stores_.which(to));
  // Each Copy event delivers the oldest batch, so the stream keeps order as a link does.
  kernel.post({.kind = Event::Kind::Copy, .node = node, .detail = stores_.which(to)},
              stores_.is_disk(to) ? kDiskLag : options_.lag, label);
}

void Replication::mark_stream(NodeId node, Sender sender) {
  std::erase_if(backlog_, [&](const Write& write) {
    return is_mark(write) && write.sender == sender && stores_.node_of(write.to) == node;
  });
  for (uint32_t which = 0; which <= config.servers.replicas; ++which) {
    const StoreId replica = stores_.at(node, which);
    const auto last = std::find_if(backlog_.rbegin(), backlog_.rend(),
                                   [&](const Write& write) { return write.to == replica && !is_mark(write); });
    if (last != backlog_.rend() && last->sender != sender)
      backlog_.push_back({.to = replica, .key = kNo<KeyId>, .sender = sender});
  }
}

void Replication::disown_writes(ProcessId process, Slot slot) {
  if (!tracks_wait() || config.is_format_1) return;
  callers_.set_lost_write({kernel.first_client(process), slot}, false);
  for (Write& write : backlog_) {
    if (write.sender.client != kNo<ClientId> && kernel.is_of(write.sender, process, slot)) write.sender = nobody();
  }
}

uint32_t Replication::count_connected(StoreId store) const {
  const NodeId node = stores_.node_of(store);
  if (stores_.is_old_primary(store)) return stores_[node].loyal_replicas;
  uint32_t connected = 0;
  for (uint32_t which = 0; stores_.is_primary(store) && which <= config.servers.replicas; ++which)
    connected += stores_[stores_.at(node, which)].follows ? 1U : 0U;
  return connected;
}

uint32_t Replication::count_in_step_by(WaitRule rule, NodeId node, Sender sender) const {
  uint32_t in_step = 0;
  for (uint32_t which = 0; which <= config.servers.replicas; ++which) {
    const StoreId replica = stores_.at(node, which);
    const auto is_awaited = [&](const Write& write) {
      return write.to == replica && (write.sender == sender || write.sender == Sender{}) &&
             (rule == WaitRule::AllWrites || !is_mark(write));
    };
    in_step += stores_[replica].follows && std::ranges::none_of(backlog_, is_awaited) ? 1U : 0U;
  }
  return in_step;
}

// Which version of Redis this is, is chosen when it first makes a difference.
uint32_t Replication::count_in_step(StoreId store, Sender sender) {
  const uint32_t connected = count_connected(store);
  if (connected == 0 || stores_.is_old_primary(store)) return connected;
  const auto count_by = [&](WaitRule rule) { return count_in_step_by(rule, stores_.node_of(store), sender); };
  if (wait_rule_ == WaitRule::Undecided && count_by(WaitRule::OwnWrites) != count_by(WaitRule::AllWrites))
    wait_rule_ = kernel.choose(2, {.kind = ChoiceKind::Variant}) == 0 ? WaitRule::OwnWrites : WaitRule::AllWrites;
  return count_by(wait_rule_);
}

void Replication::deliver_batch(StoreId store) {
  const auto first = [&] { return std::ranges::find(backlog_, store, &Write::to); };
  for (bool is_whole = false; !is_whole;) {
    invariant(first() != backlog_.end(), "each Copy event has its batch");
    const Write write = *first();
    backlog_.erase(first());
    stores_.put(store, write.key, write.entry);
    is_whole = write.ends_batch != 0;
  }
  while (first() != backlog_.end() && is_mark(*first())) backlog_.erase(first());
  kernel.emit({.kind = TraceEvent::Kind::Copied, .node = stores_.node_of(store), .store = store});
}

void Replication::deliver_held_back(StoreId store) {
  for (uint32_t& held_back = stores_[store].held_back; held_back != 0; --held_back) deliver_batch(store);
}

void Replication::on_copy(StoreId store) {
  Store& copy = stores_[store];
  if (copy.cuts == 0 && copy.held_back == 0) return deliver_batch(store);
  if (copy.held_back++ == 0 && !config.is_format_1)
    kernel.links.hold({.kind = Event::Kind::Resend, .node = stores_.node_of(store), .detail = stores_.which(store)},
                      {});
}

void Replication::on_heal(StoreId store, Duration waited, const ChoiceId& origin) {
  if (config.is_format_1) return deliver_held_back(store);
  for (const EventId id : ids(kernel.events())) {
    const Event& event = kernel.events()[id];
    if (event.kind != Event::Kind::Resend || !event.has(Event::kHeld) ||
        stores_.at(event.node, event.detail) != store)
      continue;
    kernel.amend(id, origin);
    return kernel.links.resend(id, waited);
  }
}

void Replication::on_resend(const Event& resend) {
  const StoreId store = stores_.at(resend.node, resend.detail);
  if (stores_[store].cuts != 0) {
    kernel.links.hold(resend, {});
  } else {
    deliver_held_back(store);
  }
  kernel.end_busy();
}

void Replication::maybe_take_snapshot(NodeId node, const ChoiceId& origin) {
  if (!options_.takes_snapshots || !options_.may_restart() ||
      kernel.choose(2, origin.about(ChoiceKind::Snapshot)) == 0)
    return;
  stores_.overwrite(stores_.disk_of(node), stores_.primary_of(node));
  kernel.emit({.kind = TraceEvent::Kind::Saved, .node = node, .store = stores_.primary_of(node)});
}

void Replication::drop_backlog(NodeId node) {
  kernel.drop_if([&](const Event& event) {
    return (event.kind == Event::Kind::Copy || event.kind == Event::Kind::Resend) && event.node == node;
  });
  for (uint32_t which = 0; which < stores_.per_node(); ++which) stores_[stores_.at(node, which)].held_back = 0;
  for (Write& write : backlog_) {
    if (stores_.node_of(write.to) != node || is_mark(write)) continue;
    if (tracks_wait() && write.sender != Sender{}) callers_.set_lost_write(write.sender, true);
    stores_.release_deadline(node, write.key, std::exchange(write.entry, {}).deadline);
  }
  std::erase_if(backlog_, [&](const Write& write) { return stores_.node_of(write.to) == node; });
}

void Replication::copy_whole(StoreId replica, const ChoiceId& origin) {
  send_to(replica, stores_.keys_in_order(), origin, {});
}

void Replication::resync(NodeId node, const ChoiceId& origin) {
  for (uint32_t which = 0; which < stores_.per_node(); ++which) {
    const StoreId to = stores_.at(node, which);
    if (!takes_stream(to)) continue;
    stores_.is_disk(to) ? stores_.overwrite(to, stores_.primary_of(node)) : copy_whole(to, origin);
  }
}

}  // namespace locklab
