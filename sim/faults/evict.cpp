#include "sim/faults/fault.hpp"

namespace locklab::faults {
namespace {

/// A server that is short of memory drops a key.
class Evict final : public Injector {
 public:
  using Injector::Injector;

  bool inject(const ChoiceId& label) override {
    const NodeId node = pick_node(label);
    return servers.is_up(node) && servers.failure_model().evicts && servers.evict(node, fault.keys, label);
  }
};

std::string evict_any_key(Fault& fault) {
  return std::exchange(fault.keys, Evictable::All) == Evictable::All ? "" : "the eviction of a key with no TTL";
}

}  // namespace

FaultSpec evict() {
  return {.targets = Targets::Nodes,
          .fields = {FaultField::Keys},
          .make = make_injector<Evict>,
          .longest_silence = no_silence,
          .applies = [](const FaultScope& scope) { return scope.server.evicts; },
          .describe =
              [](const FaultScope& scope) {
                return std::string(scope.fault.keys == Evictable::All ? ", of any key" : ", of a key with a TTL");
              },
          .make_harsher = evict_any_key};
}

}  // namespace locklab::faults
