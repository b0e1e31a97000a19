#include "checker/verify/normaliser.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "checker/scramble.hpp"

namespace locklab {

Fingerprint Normaliser::fingerprint(World& world, const Zone& zone) {
  StateStore& state = world.kernel.state();
  if (renumbers_nodes_) {
    rank_nodes(world, zone);
    if (!std::is_sorted(ranks_.begin(), ranks_.end()))
      state.renumber(NodeRenumbering{ranks_, world.stores.per_node()});
  }
  events_ = &world.kernel.sort_events();
  state.normalise();
  state.save(bytes_);
  const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), bytes_.size());
  return {hash.low64, hash.high64};
}

// Any order of the nodes is sound. A better one only merges more states.
void Normaliser::rank_nodes(const World& world, const Zone& zone) {
  marks_.clear();
  for (const NodeId node : Ids<NodeId>(world.setup.servers.nodes)) marks_.emplace_back(0, 0, node);
  for (const KeyId key : world.stores.keys()) {
    for (auto& [hash, times, node] : marks_) {
      for (uint32_t which = 0; which < world.stores.per_node(); ++which)
        hash = scramble(hash + index(world.stores.peek(world.stores.at(node, which), key).value));
    }
  }
  for (const EventId id : ids(world.kernel.events())) {
    Event event = world.kernel.events()[id];
    if (event.kind == Event::Kind::None || event.node == kNo<NodeId>) continue;
    NodeMark& mark = marks_[std::exchange(event.node, NodeId{})];
    const auto words = std::bit_cast<std::array<uint64_t, 2>>(event);
    std::get<0>(mark) += scramble(words[0] * 0x9e3779b97f4a7c15U + words[1]);
    std::get<1>(mark) += (zone.earliest(id) + zone.latest(id)).count();
  }
  for (const ProcessId id : ids(world.setup.clients)) {
    for (NodeSet cut = world.kernel.links.cut_from(id); cut != 0; cut &= cut - 1) {
      std::get<0>(marks_[static_cast<NodeId>(std::countr_zero(cut))]) += scramble(index(id) + 1);
    }
  }
  std::sort(marks_.begin(), marks_.end());
  ranks_.resize(marks_.size());
  for (const NodeId rank : ids(marks_)) ranks_[std::get<NodeId>(marks_[rank])] = rank;
}

}  // namespace locklab
