#include "sim/world/parts.hpp"

namespace locklab::replication {
namespace {

/// With "appendfsync everysec", Redis holds a write back for up to this long while the disk is busy.
constexpr Range kDiskLag{0s, 2s};

bool is_mark(const Write& write) { return write.key == kNo<KeyId>; }

bool takes_snapshots(const World& w, StoreId store) {
  return w.is_disk(store) && w.fault(FaultKind::Restart).persistence == Persistence::Snapshot;
}

void send_to(World& w, StoreId from, StoreId to, std::span<const KeyId> keys, const ChoiceId& origin,
             Sender sender) {
  if (keys.empty()) return;
  for (const KeyId key : keys)
    w.state.backlog.push_back({.to = to, .key = key, .entry = w.peek(from, key), .sender = sender});
  w.state.backlog.back().ends_batch = 1;
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::CopySent, .node = w.node_of(to), .store = to}; });
  ChoiceId label = origin.about(ChoiceKind::Copy);
  label.item = static_cast<uint16_t>(w.which(to));
  // Each Copy event delivers the oldest batch, so the stream keeps order as a link does.
  w.post({.kind = Event::Kind::Copy, .node = w.node_of(to), .detail = w.which(to)},
         w.is_disk(to) ? kDiskLag : w.fault(FaultKind::Failover).lag, label);
}

StoreId primary_of(const World& w, NodeId node) { return w.store(node, w.state.nodes[node].primary); }

uint32_t count_in_step_by(const World& w, WaitRule rule, NodeId node, Sender sender) {
  uint32_t in_step = 0;
  for (uint32_t which = 0; which <= w.setup.servers.replicas; ++which) {
    const StoreId replica = w.store(node, which);
    const auto is_awaited = [&](const Write& write) {
      return write.to == replica && (write.sender == sender || write.sender == Sender{}) &&
             (rule == WaitRule::AllWrites || !is_mark(write));
    };
    in_step += w.state.stores[replica].follows && std::ranges::none_of(w.state.backlog, is_awaited) ? 1U : 0U;
  }
  return in_step;
}

void deliver_batch(World& w, StoreId store) {
  const auto first = [&] { return std::ranges::find(w.state.backlog, store, &Write::to); };
  for (bool is_whole = false; !is_whole;) {
    invariant(first() != w.state.backlog.end(), "each Copy event has its batch");
    const Write write = *first();
    w.state.backlog.erase(first());
    servers::put(w, store, write.key, write.entry);
    is_whole = write.ends_batch != 0;
  }
  while (first() != w.state.backlog.end() && is_mark(*first())) w.state.backlog.erase(first());
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Copied, .node = w.node_of(store), .store = store}; });
}

void deliver_held_back(World& w, StoreId store) {
  for (uint32_t& held_back = w.state.stores[store].held_back; held_back != 0; --held_back) deliver_batch(w, store);
}

}  // namespace

void send(World& w, NodeId node, std::span<const KeyId> keys, const ChoiceId& origin, Sender sender) {
  for (uint32_t which = 0; which < w.stores_per_node; ++which) {
    const StoreId to = w.store(node, which);
    if (w.state.stores[to].follows && !takes_snapshots(w, to))
      send_to(w, primary_of(w, node), to, keys, origin, sender);
  }
}

void note_write(World& w, Sender sender, bool is_lost) {
  if (!w.tracks_wait || sender.client == kNo<ClientId> || index(sender.slot) >= w.slots().size()) return;
  Task& task = w.task(w.process_of(sender.client), sender.slot);
  task.has_lost_write = is_lost && task.kind != Task::Kind::Free;
}

void note_command(World& w, NodeId node, Sender sender) {
  if (!w.tracks_wait || w.state.progress.wait_rule == WaitRule::OwnWrites) return;
  std::erase_if(w.state.backlog, [&](const Write& write) {
    return is_mark(write) && write.sender == sender && w.node_of(write.to) == node;
  });
  for (uint32_t which = 0; which <= w.setup.servers.replicas; ++which) {
    const StoreId replica = w.store(node, which);
    const auto last = std::find_if(w.state.backlog.rbegin(), w.state.backlog.rend(),
                                   [&](const Write& write) { return write.to == replica && !is_mark(write); });
    if (last != w.state.backlog.rend() && last->sender != sender) {
      w.state.backlog.push_back({.to = replica, .key = kNo<KeyId>, .sender = sender});
    }
  }
}

void disown_writes(World& w, ProcessId process, Slot slot) {
  if (!w.tracks_wait || w.setup.is_format_1) return;
  w.task(process, slot).has_lost_write = false;
  for (Write& write : w.state.backlog) {
    const Sender sender = write.sender;
    if (sender.client != kNo<ClientId> && sender.slot == slot && w.process_of(sender.client) == process) {
      write.sender = {w.setup.probe(), kNo<Slot>};
    }
  }
}

uint32_t count_connected(const World& w, StoreId store) {
  const NodeId node = w.node_of(store);
  if (w.which(store) == w.state.nodes[node].old_primary) return w.state.nodes[node].loyal_replicas;
  if (store != primary_of(w, node) || !w.state.nodes[node].is_up) return 0;
  uint32_t connected = 0;
  for (uint32_t which = 0; which <= w.setup.servers.replicas; ++which) {
    connected += w.state.stores[w.store(node, which)].follows ? 1U : 0U;
  }
  return connected;
}

// Which version of Redis this is, is chosen when it first makes a difference.
uint32_t count_in_step(World& w, StoreId store, Sender sender) {
  const uint32_t connected = count_connected(w, store);
  if (connected == 0 || w.which(store) == w.state.nodes[w.node_of(store)].old_primary) return connected;
  const auto count_by = [&](WaitRule rule) { return count_in_step_by(w, rule, w.node_of(store), sender); };
  WaitRule& rule = w.state.progress.wait_rule;
  if (rule == WaitRule::Undecided && count_by(WaitRule::OwnWrites) != count_by(WaitRule::AllWrites)) {
    rule = w.scheduler.choose(2, {.kind = ChoiceKind::Variant}) == 0 ? WaitRule::OwnWrites : WaitRule::AllWrites;
  }
  return count_by(rule);
}

void on_copy(World& w, StoreId store) {
  Store& copy = w.state.stores[store];
  if (copy.cuts == 0 && copy.held_back == 0) return deliver_batch(w, store);
  if (copy.held_back++ == 0 && !w.setup.is_format_1) {
    links::hold(w, {.kind = Event::Kind::Resend, .node = w.node_of(store), .detail = w.which(store)}, {});
  }
}

void on_heal(World& w, StoreId store, const ChoiceId& origin) {
  if (w.setup.is_format_1) return deliver_held_back(w, store);
  const auto resend = std::ranges::find_if(w.state.events, [&](const Event& event) {
    return event.kind == Event::Kind::Resend && event.has(Event::kHeld) &&
           w.store(event.node, event.detail) == store;
  });
  if (resend == w.state.events.end()) return;
  const auto id = id_at<EventId>(static_cast<size_t>(resend - w.state.events.begin()));
  w.origins[id] = origin;
  links::resend(w, id);
}

void on_resend(World& w, Event resend) {
  const StoreId store = w.store(resend.node, resend.detail);
  if (w.state.stores[store].cuts != 0) {
    links::hold(w, resend, {});
  } else {
    deliver_held_back(w, store);
  }
  recovery::end_busy(w);
}

void maybe_take_snapshot(World& w, NodeId node, const ChoiceId& origin) {
  const StoreId disk = w.store(node, w.stores_per_node - 1);
  const auto is_restart = [](const Event& event) {
    return event.kind == Event::Kind::Inject && event.detail == index(FaultKind::Restart);
  };
  if (!takes_snapshots(w, disk) || std::ranges::none_of(w.state.events, is_restart) ||
      w.scheduler.choose(2, origin.about(ChoiceKind::Snapshot)) == 0) {
    return;
  }
  overwrite(w, disk, primary_of(w, node));
  w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::Saved, .node = node, .store = primary_of(w, node)}; });
}

void drop_backlog(World& w, NodeId node) {
  for (const EventId id : ids(w.state.events)) {
    const Event& event = w.state.events[id];
    if ((event.kind == Event::Kind::Copy || event.kind == Event::Kind::Resend) && event.node == node) w.drop(id);
  }
  for (uint32_t which = 0; which < w.stores_per_node; ++which) w.state.stores[w.store(node, which)].held_back = 0;
  for (Write& write : w.state.backlog) {
    if (w.node_of(write.to) == node && !is_mark(write)) {
      note_write(w, write.sender, true);
      servers::release_deadline(w, node, write.key, std::exchange(write.entry, {}).deadline);
    }
  }
  std::erase_if(w.state.backlog, [&](const Write& write) { return w.node_of(write.to) == node; });
}

void overwrite(World& w, StoreId to, StoreId from) {
  for (const KeyId key : servers::keys_in_order(w)) {
    servers::put(w, to, key, from == kNo<StoreId> ? Entry{} : w.peek(from, key));
  }
}

void copy_whole(World& w, StoreId replica, const ChoiceId& origin) {
  send_to(w, primary_of(w, w.node_of(replica)), replica, servers::keys_in_order(w), origin, {});
}

void resync(World& w, NodeId node, const ChoiceId& origin) {
  const StoreId primary = primary_of(w, node);
  for (uint32_t which = 0; which < w.stores_per_node; ++which) {
    const StoreId to = w.store(node, which);
    if (!w.state.stores[to].follows || takes_snapshots(w, to)) continue;
    if (w.is_disk(to)) {
      overwrite(w, to, primary);
    } else {
      copy_whole(w, to, origin);
    }
  }
}

}  // namespace locklab::replication
