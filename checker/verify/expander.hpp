#pragma once

#include "checker/coverage.hpp"
#include "checker/verify/limits.hpp"
#include "checker/verify/path.hpp"
#include "checker/verify/reductions.hpp"
#include "checker/verify/visited.hpp"

namespace locklab {

/// A state that waits to be explored. It is as a run leaves it, not renumbered, so its path can be run again.
struct Unexplored {
  Visited::Ticket ticket;
  std::string state;
  /// The rows of its zone.
  std::vector<EventId> events;
  std::shared_ptr<Path> path;
};

/// What exploring some states has brought.
struct Successors {
  std::vector<Unexplored> states;
  /// Paths whose last move breaks the property.
  std::vector<std::shared_ptr<Path>> suspects;
  uint64_t explored = 0;
  uint64_t events = 0;
  Coverage seen;
};

/// Thrown when a reduction's assumption fails.
struct Unsound {
  bool Reductions::*reduction;
};

/// Finds the successors of states, on one thread.
class Expander {
 public:
  Expander(const Setup& setup, const Reductions& reductions, WorldSymbols& symbols, Visited& visited,
           const Limits& limits);

  void begin(Successors& successors);
  void expand(const Unexplored& from, Successors& successors);

  void take_notes_of(const Expander& other) { pruner_.take_notes_of(other.pruner_); }
  /// Once every state has been explored.
  void check_assumptions();

 private:
  void try_move(const Unexplored& from, size_t position, Successors& successors);
  void check_occurrences() const;
  void check_skipped_wait() const;
  /// Gives the new entry in `successors`, if the world's state needs one.
  Unexplored* visit(Successors& successors);

  const Reductions reductions_;
  Visited& visited_;
  const Limits& limits_;
  Zone zone_;
  World world_;
  Pruner pruner_;
  Normaliser normaliser_;
  /// The world is still in the state that is being expanded.
  bool is_restored_ = false;
  // Room to work in.
  Bounds before_;
  Bounds after_;
  std::string bytes_;
  std::vector<size_t> moves_;
};

}  // namespace locklab
