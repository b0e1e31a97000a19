#include "sim/code/history.hpp"

#include <boost/container_hash/hash.hpp>
#include <tuple>

namespace locklab {

size_t hash_value(const SlotUse& use) { return boost::hash_value(std::tie(use.kind, use.name, use.token)); }

size_t hash_value(const ProcessState& lasting) {
  const std::vector<SlotUse>& slots = lasting.slots;
  const HeapHash heap_hash = lasting.heap_hash.value_or(HeapHash{});
  return boost::hash_value(
      std::tie(lasting.process, slots, lasting.states, lasting.shared, heap_hash, lasting.stalls));
}

size_t hash_value(const History& history) {
  if (history.lasting != kNo<ProcessStateId>) return index(history.lasting);
  return boost::hash_value(std::tie(history.before, history.input));
}

}  // namespace locklab
