#pragma once

#include <bit>
#include <boost/container_hash/hash.hpp>
#include <deque>
#include <mutex>
#include <utility>
#include "results/ids.hpp"

namespace locklab {

/// Numbers things as they are first seen, so that the world's state can be made of small integers.
/// Threads may share one. Numbers depend on what ran before, so no result may depend on their order.
template <class Id, class T>
class Interner {
 public:
  Id id_of(const T& thing) {
    const size_t hash = boost::hash<T>()(thing);
    const std::scoped_lock guard(mutex_);
    if (2 * indexed_ >= places_.size()) rebuild(4 * indexed_, [](Id) { return true; });
    size_t at = home_of(hash);
    for (; places_[at].id != kNo<Id>; at = (at + 1) & (places_.size() - 1)) {
      if (places_[at].hash == static_cast<uint32_t>(hash) && things_[index(places_[at].id)] == thing)
        return places_[at].id;
    }
    ++indexed_;
    return (places_[at] = {static_cast<uint32_t>(hash), store(thing)}).id;
  }

  /// A new number, whether or not the thing has one. That is quicker, where things seldom come twice.
  Id add(const T& thing) {
    const std::scoped_lock guard(mutex_);
    return store(thing);
  }

  /// Forgets each thing whose number is not marked. Its number, and its memory, are used again.
  void keep_only(const std::vector<bool>& marked) {
    const std::scoped_lock guard(mutex_);
    unused_.clear();
    for (size_t number = things_.size(); number-- > 0;) {
      if (!marked[number]) unused_.push_back(id_at<Id>(number));
    }
    rebuild(places_.size(), [&](Id id) { return marked[index(id)]; });
  }

  const T& operator[](Id id) const {
    const std::scoped_lock guard(mutex_);
    return things_.at(index(id));
  }

  size_t size() const {
    const std::scoped_lock guard(mutex_);
    return things_.size();
  }

  size_t in_use() const {
    const std::scoped_lock guard(mutex_);
    return things_.size() - unused_.size();
  }

 private:
  struct Place {
    uint32_t hash = 0;
    Id id = kNo<Id>;
  };

  size_t home_of(size_t hash) const {
    return (static_cast<uint32_t>(hash) * 0x9e3779b97f4a7c15U >> 32U) & (places_.size() - 1);
  }

  Id store(const T& thing) {
    if (unused_.empty()) {
      things_.push_back(thing);
      return id_at<Id>(things_.size() - 1);
    }
    const Id id = unused_.back();
    unused_.pop_back();
    things_[index(id)] = thing;
    return id;
  }

  template <class Keeps>
  void rebuild(size_t room, Keeps keeps) {
    indexed_ = 0;
    for (const Place& place :
         std::exchange(places_, std::vector<Place>(std::bit_ceil(std::max<size_t>(room, 64))))) {
      if (place.id == kNo<Id> || !keeps(place.id)) continue;
      size_t at = home_of(place.hash);
      while (places_[at].id != kNo<Id>) at = (at + 1) & (places_.size() - 1);
      places_[at] = place;
      ++indexed_;
    }
  }

  mutable std::mutex mutex_;
  /// They never move, so a reference to one outlives later ones.
  std::deque<T> things_;
  std::vector<Id> unused_;
  /// Open addressing, over those that `id_of` has numbered.
  std::vector<Place> places_;
  size_t indexed_ = 0;
};

}  // namespace locklab
