#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace locklab {

/// One contender for the lock: a client, or one thread of it.
enum class ClientId : uint32_t {};
/// A server as clients address it. Its replicas and its disk belong to it.
enum class NodeId : uint8_t {};

template <class Id>
constexpr Id kNo = static_cast<Id>(std::numeric_limits<std::underlying_type_t<Id>>::max());

template <class Id>
constexpr uint32_t index(Id id) requires std::is_enum_v<Id> {
  return static_cast<uint32_t>(id);
}

template <class Id>
constexpr Id id_at(size_t position) {
  return static_cast<Id>(position);
}

/// A vector that only its own kind of id can index.
template <class Id, class T>
struct Table : std::vector<T> {
  using std::vector<T>::vector;
  T& operator[](Id id) { return std::vector<T>::operator[](index(id)); }
  const T& operator[](Id id) const { return std::vector<T>::operator[](index(id)); }
};

/// A set of the values of an enum that has at most 32.
template <class Enum>
class EnumSet {
 public:
  EnumSet() = default;
  EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members) add(member);
  }
  void add(Enum member) { bits_ |= 1U << index(member); }
  void add(EnumSet more) { bits_ |= more.bits_; }
  void remove(Enum member) { bits_ &= ~(1U << index(member)); }
  bool has(Enum member) const { return (bits_ >> index(member) & 1U) != 0; }
  int size() const { return std::popcount(bits_); }
  bool empty() const { return bits_ == 0; }
  bool operator==(const EnumSet&) const = default;

 private:
  uint32_t bits_ = 0;
};

/// Every id below `count`, for a range-based loop.
template <class Id>
class Ids {
 public:
  struct Cursor {
    size_t position;
    Id operator*() const { return id_at<Id>(position); }
    void operator++() { ++position; }
    bool operator==(const Cursor&) const = default;
  };
  explicit Ids(size_t count) : count_(count) {}
  Cursor begin() const { return {0}; }
  Cursor end() const { return {count_}; }
  size_t size() const { return count_; }

 private:
  size_t count_;
};

template <class Id, class T>
Ids<Id> ids(const Table<Id, T>& table) {
  return Ids<Id>(table.size());
}

}  // namespace locklab
