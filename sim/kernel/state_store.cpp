#include "sim/kernel/state_store.hpp"

#include <cstring>

namespace locklab {

void* StateStore::reserve(size_t size, size_t alignment) {
  constexpr size_t kArenaBytes = 4'096;
  if (arenas_.empty() || arenas_.back().size() + size + alignment > arenas_.back().capacity())
    arenas_.emplace_back().reserve(std::max(size, kArenaBytes));
  std::vector<std::byte>& arena = arenas_.back();
  const size_t start = (arena.size() + alignment - 1) / alignment * alignment;
  arena.resize(start + size);
  return arena.data() + start;
}

// The arenas come first, then each list after its length.
void StateStore::save(std::string& bytes) {
  size_t total = lists_.size() * sizeof(uint32_t);
  for (const auto& arena : arenas_) total += arena.size();
  pieces_.resize(lists_.size());
  for (size_t list = 0; list < lists_.size(); ++list) total += (pieces_[list] = lists_[list]->bytes()).size();
  bytes.resize(total);
  char* cursor = bytes.data();
  const auto put = [&](const void* data, size_t size) {
    if (size != 0) std::memcpy(std::exchange(cursor, cursor + size), data, size);
  };
  for (const auto& arena : arenas_) put(arena.data(), arena.size());
  for (const std::span<std::byte> piece : pieces_) {
    const auto size = static_cast<uint32_t>(piece.size());
    put(&size, sizeof size);
    put(piece.data(), size);
  }
}

void StateStore::restore(std::string_view bytes) {
  const char* cursor = bytes.data();
  const auto get = [&](void* data, size_t size) {
    if (size != 0) std::memcpy(data, std::exchange(cursor, cursor + size), size);
  };
  for (auto& arena : arenas_) get(arena.data(), arena.size());
  for (Part* list : lists_) {
    uint32_t size = 0;
    get(&size, sizeof size);
    get(list->resize(size), size);
  }
}

void StateStore::renumber(const EventRenumbering& events) {
  for (const auto& part : parts_) part->visit(events);
}

void StateStore::renumber(const NodeRenumbering& nodes) {
  for (const auto& part : parts_) {
    part->visit(nodes);
    const size_t width = part->bytes_per_node;
    if (width == 0) continue;
    const std::span<std::byte> bytes = part->bytes();
    spare_.assign(bytes.begin(), bytes.end());
    for (size_t row = 0; row < bytes.size(); row += width * nodes.to.size()) {
      for (const NodeId node : ids(nodes.to))
        std::memcpy(&bytes[row + index(nodes.to[node]) * width], &spare_[row + index(node) * width], width);
    }
  }
}

void StateStore::normalise() {
  for (const auto& normalise_one : normalisers_) normalise_one();
}

void StateStore::mark(SymbolMarks& marks) {
  for (const auto& part : parts_) part->visit(marks);
}

}  // namespace locklab
