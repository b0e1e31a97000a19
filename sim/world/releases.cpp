#include "sim/world/parts.hpp"

namespace locklab::releases {
namespace {

constexpr Duration kTimeToComeFree = 1s;
/// Messages that never stop, such as heartbeats, are waited for only so many times.
constexpr uint32_t kMostLooks = 8;
/// An acquire that waits this often for a free lock is judged by its answer alone.
constexpr uint8_t kMostWaitsCounted = 4;

bool is_judged(const World& w) {
  return w.setup.check.has(Property::ReleaseFrees) && !w.state.progress.has_had_fault;
}

bool is_message(const Event& event) {
  using Kind = Event::Kind;
  return event.kind == Kind::Request || event.kind == Kind::Reply || event.kind == Kind::Push ||
         event.kind == Kind::Disconnect;
}

}  // namespace

void on_begin(World& w, ClientId client) {
  if (!is_judged(w)) return;
  w.state.contenders[client].next =
      w.post({.kind = Event::Kind::ReleaseLimit, .client = client}, Range(w.setup.release_limit()),
             w.label(ChoiceKind::Patience, client, Phase::Release, ++w.counters[client].patiences));
}

void on_limit(World& w, ClientId client) {
  w.state.contenders[client].next = kNo<EventId>;
  if (is_judged(w)) w.report({.client = client, .property = Property::ReleaseFrees});
}

// Some locks sleep even when they are free: for jitter, or to let a write settle. The newcomer may do so too.
void on_wait(World& w, ClientId client) {
  Progress& progress = w.state.progress;
  const bool is_newcomer = progress.probing_for == Property::ReleaseFrees;
  uint8_t& waits = w.state.contenders[client].waits;
  if (!is_judged(w) || (progress.waits_when_free != Progress::kUnknown && !is_newcomer)) return;
  if (waits < kMostWaitsCounted) ++waits;
  if (!is_newcomer || waits <= progress.waits_when_free || progress.is_over) return;
  w.report({.client = client, .property = Property::ReleaseFrees});
  progress.is_over = true;
}

void on_acquired(World& w, ClientId client) {
  const uint8_t waits = std::exchange(w.state.contenders[client].waits, 0);
  uint8_t& when_free = w.state.progress.waits_when_free;
  if (is_judged(w) && when_free == Progress::kUnknown) when_free = waits;
}

// The newcomer keeps the lock, so a run can have either it or the probe of no-deadlock.
bool expects_newcomer(World& w) {
  if (!is_judged(w) || w.state.progress.waits_when_free == Progress::kUnknown ||
      w.scheduler.choose(2, {.kind = ChoiceKind::Newcomer}) == 0) {
    return false;
  }
  Progress& progress = w.state.progress;
  progress.probing_for = Property::ReleaseFrees;
  faults::switch_off(w);
  w.cancel(progress.recovery);
  w.cancel(progress.ending);
  progress.ending = w.post({.kind = Event::Kind::Landing}, Range(0ms), {.kind = ChoiceKind::Newcomer, .number = 1});
  return true;
}

void await_landing(World& w, uint32_t looks) {
  const bool looks_again = looks < kMostLooks && std::ranges::any_of(w.state.events, is_message);
  w.state.progress.ending = w.post(
      {.kind = looks_again ? Event::Kind::Landing : Event::Kind::Newcomer, .detail = looks_again ? looks + 1 : 0},
      Range(looks_again ? w.setup.network.latency.high : kTimeToComeFree),
      {.kind = ChoiceKind::Newcomer, .number = looks + 2});
}

void send_newcomer(World& w) {
  w.state.progress.ending = kNo<EventId>;
  w.tally.occurred.add(Occurrence::NewcomerAfterRelease);
  recovery::send_probe(w, Property::ReleaseFrees, w.setup.release_limit());
}

}  // namespace locklab::releases
