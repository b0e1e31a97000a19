#include "sim/cluster/stores.hpp"

namespace locklab {

Stores::Stores(const Environment& environment, bool has_disk)
    : Environment(environment),
      per_node_(1 + config.servers.replicas + (has_disk ? 1 : 0)),
      nodes_(kernel.state().allocate<NodeId, Node>(config.servers.nodes, {}, 1)),
      stores_(kernel.state().allocate<StoreId, Store>(size_t{config.servers.nodes} * per_node_, {}, per_node_)),
      routes_(kernel.state().allocate<ProcessId, Route>(config.clients.size() + 1)),
      entries_(stores_.size() * config.workload.keys) {
  for (const StoreId store : all()) stores_[store].follows = which(store) != 0;
  kernel.state().add(
      entries_, [this] { trim_rows(entries_, stores_.size(), [](const Entry& entry) { return entry.exists(); }); },
      per_node_);
  if (per_node_ > 1) kernel.state().add(backlog_, [this] { std::ranges::stable_sort(backlog_, {}, &Write::to); });
}

Entry& Stores::entry_at(StoreId store, KeyId key) {
  const size_t row = index(key) * stores_.size();
  if (row >= entries_.size()) entries_.resize(row + stores_.size());
  if (changes_) changes_->keys.push_back(key);
  return entries_[row + index(store)];
}

bool Stores::is_in_use(KeyId key) const {
  return std::ranges::any_of(std::span(entries_).subspan(index(key) * stores_.size(), stores_.size()),
                             &Entry::exists);
}

std::vector<KeyId> Stores::keys_in_order(bool (Key::*is_wanted)() const) const {
  std::vector<KeyId> wanted;
  for (const KeyId key : keys()) {
    // The name of a key that is not in use may have been collected.
    if ((!symbols.is_collected || is_in_use(key)) && (symbols.keys[key].*is_wanted)()) wanted.push_back(key);
  }
  std::ranges::sort(wanted, {},
                    [&](KeyId key) { return std::tie(symbols.keys[key].name, symbols.keys[key].scope); });
  return wanted;
}

void Stores::put(StoreId store, KeyId key, const Entry& entry) {
  const EventId old = std::exchange(entry_at(store, key), entry).deadline;
  if (old != entry.deadline && old != kNo<EventId>) release_deadline(node_of(store), key, old);
}

void Stores::put_expired(StoreId store, KeyId key, const Entry& entry) { entry_at(store, key) = entry; }

void Stores::overwrite(StoreId to, StoreId from) {
  for (const KeyId key : keys_in_order()) put(to, key, from == kNo<StoreId> ? Entry{} : peek(from, key));
}

void Stores::release_deadline(NodeId node, KeyId key, EventId deadline) {
  if (deadline == kNo<EventId>) return;
  for (uint32_t copy = 0; per_node_ > 1 && copy < per_node_; ++copy) {
    if (peek(at(node, copy), key).deadline == deadline) return;
  }
  if (std::ranges::any_of(backlog_, [&](const Write& write) { return write.entry.deadline == deadline; })) return;
  kernel.emit({.kind = TraceEvent::Kind::DeadlineCancelled, .node = node, .deadline = deadline});
  kernel.drop(deadline);
}

}  // namespace locklab
