#pragma once

#include <boost/container_hash/hash.hpp>
#include <tuple>
#include "sim/base/value.hpp"
#include "sim/kernel/ids.hpp"

namespace locklab {

/// A command, as one place in a protocol's code sends it.
struct ServerRequest {
  Command words;
  /// In the protocol's source, if it has one.
  uint32_t line = 0;
  /// A name for the sender's connection, if the protocol has use for one.
  std::string connection{};
  /// Where the messages go, if the command subscribes.
  Slot subscription = kNo<Slot>;

  bool operator==(const ServerRequest&) const = default;
};

inline size_t hash_value(const ServerRequest& order) {
  return boost::hash_value(std::tie(order.words, order.line, order.connection, order.subscription));
}

}  // namespace locklab
