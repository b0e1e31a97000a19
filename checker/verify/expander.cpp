#include "checker/verify/expander.hpp"

namespace locklab {
namespace {

/// An enclosing zone can forget that a queue drains faster than a loop fills it, and then the queue and the states
/// grow without end. So states with a long queue keep exact zones. The events must be sorted.
bool has_pile_up(const std::vector<Event>& events) {
  constexpr size_t kLongQueue = 4;
  // Each renewal on its way to a copy has a deadline of its own, so those cost most.
  constexpr size_t kManyDeadlines = 2;
  // A queue behind a delayed message grows only for as long as the delay can last.
  const bool is_held_up = std::ranges::any_of(events, &Event::is_delayed);
  size_t alike = 0;
  for (auto event = events.begin(); event != events.end(); ++event) {
    alike = alike > 0 && *event == event[-1] ? alike + 1 : 1;
    if ((event->kind == Event::Kind::Copy || event->kind == Event::Kind::Push) && alike > kLongQueue) return true;
    if (event->kind == Event::Kind::Expire && alike > kManyDeadlines) return true;
    if (event->place >= kLongQueue && !is_held_up) return true;
  }
  return false;
}

}  // namespace

Expander::Expander(const Setup& setup, const Reductions& reductions, WorldSymbols& symbols, Visited& visited,
                   const Limits& limits)
    : reductions_(reductions),
      visited_(visited),
      limits_(limits),
      world_(setup, symbols, zone_, reductions.shortcuts(setup)),
      pruner_(reductions),
      normaliser_(reductions.node_symmetry) {}

void Expander::begin(Successors& successors) {
  zone_.clear();
  world_.begin();
  invariant(zone_.branching.picks().empty(), "a run begins with no choice");
  visit(successors);
}

void Expander::expand(const Unexplored& from, Successors& successors) {
  if (!visited_.redeem(from.ticket, before_)) return;
  ++successors.explored;
  world_.kernel.restore(from.state);
  is_restored_ = true;
  pruner_.note_entries(world_);
  moves_.clear();
  for (size_t position = 0; position < from.events.size(); ++position) {
    if (Zone::can_be_first(before_, from.events.size(), position) &&
        !pruner_.is_redundant(world_, from.events[position])) {
      moves_.push_back(position);
    }
  }
  for (const size_t position : moves_) {
    zone_.branching.start_with({});
    do {
      try_move(from, position, successors);
    } while (zone_.branching.advance());
  }
}

void Expander::try_move(const Unexplored& from, size_t position, Successors& successors) {
  // One event can have millions of outcomes, such as the sets of nodes that a partition may cut off.
  constexpr uint64_t kMovesBetweenTimeChecks = 32;
  constexpr uint64_t kMovesBetweenMemoryChecks = 8'192;
  if (++successors.events % kMovesBetweenTimeChecks == 0) limits_.enforce_time();
  if (successors.events % kMovesBetweenMemoryChecks == 0) limits_.enforce();
  const EventId event = from.events[position];
  if (!std::exchange(is_restored_, false)) world_.kernel.restore(from.state);
  const bool is_optional = world_.faults.is_optional(world_.kernel.events()[event]);
  zone_.fire(before_, from.events, position);
  world_.stats = {};
  world_.fire(event);
  // A fault that hits nothing may as well not strike.
  if (zone_.is_empty() || (world_.stats.was_futile && is_optional)) return;
  check_occurrences();
  successors.seen.add(world_.stats);

  const auto path = [&] { return std::make_shared<Path>(from.path, Move{event, zone_.branching.picks()}); };
  if (!world_.stats.broken.empty()) return successors.suspects.push_back(path());
  if (pruner_.prune(world_)) check_skipped_wait();
  if (world_.is_over()) return;
  if (Unexplored* added = visit(successors)) added->path = path();
}

void Expander::check_occurrences() const {
  const RunStats& run_stats = world_.stats;
  const auto require = [&](bool Reductions::*reduction, bool is_sound) {
    if (!is_sound && reductions_.*reduction) throw Unsound{reduction};
  };
  require(&Reductions::node_symmetry, !run_stats.occurred.has(Occurrence::CallToOneNode));
  require(&Reductions::order_starts, !run_stats.occurred.has(Occurrence::OrderOfNames));
  require(&Reductions::fold_resent_requests, !run_stats.occurred.has(Occurrence::Accumulation));
  require(&Reductions::forget_scripts, !run_stats.occurred.has(Occurrence::UseOfScriptCache));
  require(&Reductions::forget_wait, !run_stats.occurred.has(Occurrence::CountOfReplicas));
}

// It matters who is still in acquire when the recovery time runs out, so that must not be during the wait.
void Expander::check_skipped_wait() const {
  if (world_.shortcuts.skip_recovery) return;
  const EventId recovery = world_.kernel.idle_timer();
  const Duration soonest = recovery == kNo<EventId> ? world_.setup.recovery_time() : zone_.earliest(recovery);
  if (soonest <= 2 * world_.setup.network.latency.high) throw Unsound{&Reductions::skip_last_replies};
}

Unexplored* Expander::visit(Successors& successors) {
  world_.kernel.state().save(bytes_);
  const Fingerprint fingerprint = normaliser_.fingerprint(world_, zone_);
  zone_.project(normaliser_.events(), after_);
  const std::optional<Visited::Ticket> ticket =
      visited_.add(fingerprint, after_, reductions_.convex_hull && !has_pile_up(world_.kernel.events()));
  return ticket ? &successors.states.emplace_back(Unexplored{*ticket, bytes_, normaliser_.events(), nullptr})
                : nullptr;
}

void Expander::check_assumptions() {
  if (!pruner_.were_drops_harmless(world_)) throw Unsound{&Reductions::drop_harmless_requests};
}

}  // namespace locklab
