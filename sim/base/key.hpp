#pragma once

#include <boost/container_hash/hash.hpp>
#include <string>

namespace locklab {

/// A name under which a server model keeps something.
struct Key {
  enum class Scope : uint8_t {
    /// What a client has stored. It is copied to replicas and to the disk.
    Data,
    /// A session or a lease, which other keys go with.
    Lease,
    /// A lock that a connection holds. It has an owner and is shown, and goes when the server does.
    Lock,
    // The rest are the server's own notes, which are not copied, saved or shown.
    /// It goes when the server does.
    Memory,
    /// A connection's state. It turns to nil when the server goes, so that the client's next call can fail.
    Connection,
    /// What a server that has no replicas works out from its data. It lasts.
    Index,
  };

  Key(std::string of, Scope in = Scope::Data)  // NOLINT(google-explicit-constructor): most keys are plain names
      : name(std::move(of)), scope(in) {}

  bool is_stored() const { return scope == Scope::Data || scope == Scope::Lease; }
  bool is_shown() const { return is_stored() || scope == Scope::Lock; }
  bool operator==(const Key&) const = default;

  std::string name;
  Scope scope;
};

inline size_t hash_value(const Key& key) { return boost::hash_value(key.name) + static_cast<size_t>(key.scope); }

}  // namespace locklab
