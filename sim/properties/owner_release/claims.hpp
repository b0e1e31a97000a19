#pragma once

#include "sim/properties/owner_release/deadlines.hpp"
#include "sim/properties/property.hpp"

// A key has parts: its fields, members or elements, or just itself. A contender that writes a part has a claim on
// it until its release begins. A key's annotation is 0 for nobody's; or the round in which its writer wrote all of
// it; or a list of claims.

namespace locklab::properties {

/// What is known of the contenders when a change is judged.
struct Claimants : MonitorContext {
  WrittenDeadlines deadlines{*this};
  /// A key that it wrote in this round has expired, and it has written no other lease since.
  Records<ClientId, bool> has_lapsed = kernel.state().allocate<ClientId, bool>(config.contenders() + 1);

  /// The round that a write of this client's is claimed in, or 0.
  uint32_t claiming_round(ClientId client) const {
    const Contender& me = workload.contender(client);
    return me.is_in_round() && (me.stage != Stage::Releasing || me.is_confirming) ? me.round : 0;
  }
  bool stands(ClientId client, uint32_t round) const { return round != 0 && claiming_round(client) == round; }
  std::vector<Part> parts_of(const KeyChange& key, ValueId value) const {
    return value == kNo<ValueId> ? std::vector<Part>{} : key.parts(symbols.values[value]);
  }
};

/// For a change to a key on which somebody else may have a claim. Annotates the key anew, and gives the client
/// whose record it harms, if any.
ClientId judge_shared_change(const Claimants& claimants, const TraceEvent& changing);

}  // namespace locklab::properties
