#pragma once

#include <set>

#include "sim/world/world.hpp"

namespace locklab {

/// Ways to visit fewer states. docs/proofs.md gives the condition under which each is sound.
struct Reductions {
  /// Keep one zone for each state, which encloses all that reach it. That adds behaviours, so a violation is only a
  /// suspicion.
  bool convex_hull = true;
  bool node_symmetry = true;
  bool order_starts = true;
  bool merge_replies = true;
  /// A client that waits only for a reply that it will not look at, and then has no more to do, is finished.
  bool skip_last_replies = true;
  /// A request that can change nothing, and that nobody waits for, is not sent.
  bool drop_harmless_requests = true;

  /// A row of equal requests that have timed out and are held up becomes one, which may arrive any number of times.
  bool fold_resent_requests = true;
  /// These three are the Shortcuts of the same names.
  bool reuse_tokens = true;
  bool forget_scripts = true;
  bool forget_wait = true;

  static Reductions none() { return {false, false, false, false, false, false, false, false, false, false}; }
  /// Without those that the setup rules out. It checks one property.
  Reductions sound_for(const Setup& setup) const;
  Shortcuts shortcuts(const Setup& setup) const;
  bool operator==(const Reductions&) const = default;
};

/// Takes from a state what can make no difference. Some of that rests on assumptions that only the whole proof
/// can bear out; the proof must be done again without a reduction whose assumption fails.
class Pruner {
 public:
  explicit Pruner(const Reductions& reductions) : reductions_(reductions) {}

  /// After each event. Gives whether it cut a client's wait short.
  bool prune(World& world);

  /// Whether another event stands for this one.
  bool is_redundant(const World& world, EventId id) const;

  /// For each state of the proof.
  void note_entries(const World& world);
  void take_notes_of(const Pruner& other);
  /// Whether each dropped request does nothing to any entry that somebody else wrote.
  bool were_drops_harmless(World& world) const;

 private:
  bool skip_last_reply(World& world, ClientId client) const;
  static void fold_into_previous(World& world, EventId id);
  void drop_if_harmless(World& world, EventId id);

  Reductions reductions_;
  std::set<std::tuple<CommandId, KeyId, ClientId>> dropped_;
  std::set<std::tuple<KeyId, ValueId, bool, ClientId>> entries_;
};

}  // namespace locklab
