#pragma once

#include <bit>

#include "sim/kernel/ids.hpp"

namespace locklab {

// A record of the state lists its references to events, nodes and interned things once, in a member function
// `for_each_reference(visit)`. These are the three things that are done with that list.

struct EventRenumbering {
  const Table<EventId, EventId>& to;

  void operator()(EventId& event) const {
    if (event != kNo<EventId>) event = to[event];
  }
};

struct NodeRenumbering {
  const Table<NodeId, NodeId>& to;
  uint32_t stores_per_node;

  void operator()(NodeId& node) const {
    if (node != kNo<NodeId>) node = to[node];
  }
  void operator()(StoreId& store) const {
    const NodeId node = to[id_at<NodeId>(index(store) / stores_per_node)];
    store = id_at<StoreId>(index(node) * stores_per_node + index(store) % stores_per_node);
  }
  void operator()(NodeSet& nodes) const {
    for (NodeSet rest = std::exchange(nodes, 0); rest != 0; rest &= rest - 1)
      nodes |= just(to[static_cast<NodeId>(std::countr_zero(rest))]);
  }
};

/// The mark phase of a garbage collection.
struct SymbolMarks {
  std::vector<bool> values;
  std::vector<bool> commands;
  std::vector<bool> keys;

  void operator()(ValueId value) { mark(values, value); }
  void operator()(CommandId command) { mark(commands, command); }
  void operator()(KeyId key) { mark(keys, key); }

 private:
  template <class Id>
  static void mark(std::vector<bool>& marks, Id id) {
    if (id != kNo<Id>) marks[index(id)] = true;
  }
};

/// Gives `visitor` those of the record's references that it takes. A bare id is its own reference.
template <class Record, class Visitor>
void visit_references(Record& record, Visitor& visitor) {
  const auto visit_one = [&]<class Reference>(Reference&& reference) {
    if constexpr (std::is_invocable_v<Visitor&, Reference>) visitor(reference);
  };
  const auto visit = [&](auto&&... references) { (visit_one(references), ...); };
  if constexpr (std::is_enum_v<Record>) visit(record);
  if constexpr (requires { record.for_each_reference(visit); }) record.for_each_reference(visit);
}

}  // namespace locklab
