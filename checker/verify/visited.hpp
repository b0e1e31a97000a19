#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <memory_resource>
#include <mutex>
#include <unordered_map>

#include "checker/verify/normaliser.hpp"

namespace locklab {

/// The zones in which each state has been reached. Threads may share it.
class Visited {
 public:
  /// A zone that has yet to be explored.
  struct Ticket {
    Fingerprint state;
    uint32_t serial = 0;
  };

  /// Gives a ticket unless the zone is covered by one that has been explored or is about to be. With
  /// `encloses`, which must be the same each time for one state, the state has one zone, which grows.
  std::optional<Ticket> add(const Fingerprint& state, const Bounds& bounds, bool encloses);
  /// False if a wider zone has replaced the ticket's since.
  bool redeem(const Ticket& ticket, Bounds& bounds);

 private:
  struct Known {
    Bounds bounds;
    uint32_t serial = 0;
    bool is_waiting = true;
  };
  struct Hash {
    size_t operator()(const Fingerprint& state) const noexcept { return state.low; }
  };
  struct alignas(64) Shard {
    std::mutex mutex;
    /// No state is ever removed, so the table's nodes can lie side by side and go all at once.
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::unordered_map<Fingerprint, boost::container::small_vector<Known, 1>, Hash> states{&memory};
    uint32_t serials = 0;
  };

  Shard& shard_of(const Fingerprint& state) { return shards_[state.high % shards_.size()]; }

  std::array<Shard, 128> shards_;
};

}  // namespace locklab
