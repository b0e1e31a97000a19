#pragma once

#include "sim/cluster/callers.hpp"

namespace locklab {

/// Who listens to what, on each store. They are kept in the order of their clients, in which they are told.
class Channels {
 public:
  Channels(Kernel& kernel, Callers& callers) : callers_(callers) { kernel.state().add(listeners_); }

  const std::vector<Listener>& listeners() const { return listeners_; }
  void subscribe(const Listener& listener) {
    const auto who = [](const Listener& of) { return std::pair(of.client, of.slot); };
    listeners_.insert(std::ranges::upper_bound(listeners_, who(listener), {}, who), listener);
  }
  void unsubscribe_if(const auto& is_gone) { std::erase_if(listeners_, is_gone); }

  uint64_t count(StoreId store, KeyId channel) const {
    return static_cast<uint64_t>(std::ranges::count_if(listeners_, [&](const Listener& listener) {
      return listener.store == store && listener.channel == channel;
    }));
  }
  void publish(StoreId store, KeyId channel, ValueId message) {
    for (const Listener& listener : listeners_) {
      if (listener.store == store && listener.channel == channel) callers_.push(listener, message);
    }
  }

 private:
  Callers& callers_;
  std::vector<Listener> listeners_;
};

}  // namespace locklab
