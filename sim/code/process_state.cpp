#include "sim/code/process_state.hpp"

#include <boost/container_hash/hash.hpp>
#include <tuple>

namespace locklab {

size_t hash_value(const SlotUse& use) { return boost::hash_value(std::tie(use.kind, use.name, use.token)); }

size_t hash_value(const ProcessState& state) {
  const std::vector<SlotUse>& slots = state.slots;
  const HeapHash heap_hash = state.heap_hash.value_or(HeapHash{});
  return boost::hash_value(std::tie(state.process, slots, state.states, state.shared, heap_hash, state.stalls));
}

}  // namespace locklab
