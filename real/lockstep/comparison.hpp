#pragma once

#include <functional>

#include "real/redis/connection.hpp"
#include "results/result.hpp"
#include "sim/world/world.hpp"

namespace locklab {

/// Ends a live run: the server and the model disagree, so nothing after this would mean anything.
struct Disagreement {
  Mismatch mismatch;
};

/// Error texts differ between servers, so only their first words are compared.
bool replies_agree(const Value& model, const Value& real);

/// Holds a real server against the model, and keeps the transcript.
class Comparison {
 public:
  Comparison(const World& world, Live& live) : world_(world), live_(live) {}

  /// Adds the command to the transcript. Throws Disagreement if its real reply is not the model's.
  void check_reply(const TraceEvent& executed, const Value& real);
  /// The keys that the command names or changes.
  std::vector<KeyId> keys_of(const TraceEvent& executed) const;
  /// Throws Disagreement unless the key's value, and whether it has a TTL, are the model's.
  void check_key(StoreId store, KeyId key, const RealKey& real) const;
  [[noreturn]] void disagree(StoreId store, std::string subject, std::string model, std::string real) const;

  /// A line of the transcript for something that locklab does to a server, or keeps from it.
  void remark(StoreId store, std::string text, std::string command = "", std::string reply = "");
  /// Remarks on the events that befall clients and links.
  void narrate(const TraceEvent& event);

 private:
  std::string name(StoreId store) const {
    return world_.setup.name(world_.stores.node_of(store), world_.stores.which(store));
  }

  const World& world_;
  Live& live_;
};

}  // namespace locklab
