#include "checker/verify/snapshot.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "checker/scramble.hpp"

namespace locklab {
namespace {

template <class T>
size_t size_in_bytes(const std::vector<T>& table) {
  static_assert(std::has_unique_object_representations_v<T>, "padding would make equal states differ");
  return table.size() * sizeof(T);
}

template <class T>
void put(char*& cursor, const std::vector<T>& table) {
  const auto size = static_cast<uint32_t>(table.size());
  std::memcpy(cursor, &size, sizeof size);
  if (size != 0) std::memcpy(cursor + sizeof size, table.data(), size_in_bytes(table));
  cursor += sizeof size + size_in_bytes(table);
}

template <class T>
void get(const char*& cursor, std::vector<T>& table) {
  uint32_t size = 0;
  std::memcpy(&size, cursor, sizeof size);
  table.resize(size);
  if (size != 0) std::memcpy(table.data(), cursor + sizeof size, size_in_bytes(table));
  cursor += sizeof size + size_in_bytes(table);
}

std::array<uint64_t, 2> words_of(const Event& event) { return std::bit_cast<std::array<uint64_t, 2>>(event); }

/// Drops the last rows of a table while nothing in them is in use.
template <class T, class IsUsed>
void trim_rows(std::vector<T>& table, size_t columns, IsUsed is_used) {
  while (!table.empty() && std::none_of(table.end() - static_cast<ptrdiff_t>(columns), table.end(), is_used)) {
    table.resize(table.size() - columns);
  }
}

}  // namespace

void save(State& state, std::string& bytes) {
  static_assert(std::has_unique_object_representations_v<Progress>);
  std::apply(
      [&](const auto&... tables) {
        bytes.resize(sizeof(Progress) + (... + (sizeof(uint32_t) + size_in_bytes(tables))));
        std::memcpy(bytes.data(), &state.progress, sizeof(Progress));
        char* cursor = bytes.data() + sizeof(Progress);
        (put(cursor, tables), ...);
      },
      state.tables());
}

void restore(std::string_view bytes, State& state) {
  std::memcpy(&state.progress, bytes.data(), sizeof(Progress));
  const char* cursor = bytes.data() + sizeof(Progress);
  std::apply([&](auto&... tables) { (get(cursor, tables), ...); }, state.tables());
}

Fingerprint Normaliser::fingerprint(World& world, const Zone& zone) {
  State& state = world.state;
  if (renumbers_nodes_) {
    rank_nodes(world, zone);
    renumber_nodes(world);
  }
  sort_events(state);
  if (state.backlog.size() > 1) std::ranges::stable_sort(state.backlog, {}, &Write::to);
  if (state.inbox.size() > 1 &&
      world.process_of(state.inbox.front().client) != world.process_of(state.inbox.back().client)) {
    std::ranges::stable_sort(state.inbox, {},
                             [&](const PendingInput& cue) { return world.process_of(cue.client); });
  }
  trim_rows(state.tasks, state.processes.size(), [](const Task& task) { return task.kind != Task::Kind::Free; });
  trim_rows(state.entries, state.stores.size(), [](const Entry& entry) { return entry.exists(); });
  save(state, bytes_);
  const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), bytes_.size());
  return {hash.low64, hash.high64};
}

// Any order of the nodes is sound. A better one only merges more states.
void Normaliser::rank_nodes(const World& world, const Zone& zone) {
  const State& state = world.state;
  marks_.clear();
  for (const NodeId node : ids(state.nodes)) marks_.emplace_back(0, 0, node);
  for (size_t position = 0; position < state.entries.size();) {
    for (NodeMark& mark : marks_) {
      for (uint32_t which = 0; which < world.stores_per_node; ++which) {
        std::get<0>(mark) = scramble(std::get<0>(mark) + index(state.entries[position++].value));
      }
    }
  }
  for (const EventId id : ids(state.events)) {
    Event event = state.events[id];
    if (event.kind == Event::Kind::None || event.node == kNo<NodeId>) continue;
    NodeMark& mark = marks_[std::exchange(event.node, NodeId{})];
    std::get<0>(mark) += scramble(words_of(event)[0] * 0x9e3779b97f4a7c15U + words_of(event)[1]);
    std::get<1>(mark) += (zone.earliest(id) + zone.latest(id)).count();
  }
  for (const ProcessId id : ids(state.processes)) {
    for (NodeSet cut = state.processes[id].cut_from; cut != 0; cut &= cut - 1) {
      std::get<0>(marks_[static_cast<NodeId>(std::countr_zero(cut))]) += scramble(index(id) + 1);
    }
  }
  std::sort(marks_.begin(), marks_.end());
  ranks_.resize(marks_.size());
  for (const NodeId rank : ids(marks_)) ranks_[std::get<NodeId>(marks_[rank])] = rank;
}

void Normaliser::renumber_nodes(World& world) {
  State& state = world.state;
  const auto renumbered = [&](NodeSet nodes) {
    NodeSet result = 0;
    for (; nodes != 0; nodes &= nodes - 1) result |= just(ranks_[static_cast<NodeId>(std::countr_zero(nodes))]);
    return result;
  };
  // Each row of these tables has `width` things for each node.
  const auto move_columns = [&](auto& table, auto& spare, size_t width) {
    spare.resize(table.size());
    auto* to = spare.data();
    for (const auto* row = table.data(); row != table.data() + table.size(); row += width * marks_.size()) {
      for (const NodeMark& mark : marks_) {
        for (size_t which = 0; which < width; ++which) *to++ = row[index(std::get<NodeId>(mark)) * width + which];
      }
    }
    table.swap(spare);
  };
  move_columns(state.nodes, spare_.nodes, 1);
  move_columns(state.stores, spare_.stores, world.stores_per_node);
  move_columns(state.entries, spare_.entries, world.stores_per_node);
  for (Write& write : state.backlog) write.to = world.store(ranks_[world.node_of(write.to)], world.which(write.to));
  for (Process& process : state.processes) {
    process.cut_from = renumbered(process.cut_from);
    process.stale_at = renumbered(process.stale_at);
  }
  for (Event& event : state.events) {
    if (event.node != kNo<NodeId>) event.node = ranks_[event.node];
    if (event.kind == Event::Kind::Heal && event.client != kNo<ClientId>) event.detail = renumbered(event.detail);
  }
}

void Normaliser::sort_events(State& state) {
  sorted_.clear();
  for (const EventId id : ids(state.events)) {
    if (state.events[id].kind != Event::Kind::None) {
      sorted_.emplace_back(words_of(state.events[id])[0], words_of(state.events[id])[1], id);
    }
  }
  std::sort(sorted_.begin(), sorted_.end());
  new_ids_.resize(state.events.size());
  events_.clear();
  state.events.clear();
  state.free_events.clear();
  for (const auto& [first, second, id] : sorted_) {
    new_ids_[id] = id_at<EventId>(events_.size());
    events_.push_back(id);
    state.events.push_back(std::bit_cast<Event>(std::array{first, second}));
  }
  state.for_each_handle([&](EventId& handle) {
    if (handle != kNo<EventId>) handle = new_ids_[handle];
  });
}

}  // namespace locklab
