#include "studies/load/load_run.hpp"
#include "sim/world/parts.hpp"

namespace locklab {

LoadRun::LoadRun(const Setup& setup, uint64_t seed, Services& services)
    : scheduler(setup, seed), world(setup, symbols, scheduler, {.runs_directly = true}) {
  world.observer = this;
  if (services.empty()) return;
  for (const auto& service : services) service->prepare();
  world.remote = &crowd_.emplace(world, services);
}

void LoadRun::observe(const TraceEvent& fact) {
  observer_->observe(fact);
  if (crowd_) crowd_->observe(fact);
}

bool LoadRun::wait_for_next_event(std::chrono::steady_clock::time_point began) {
  const auto elapsed = [&] { return std::chrono::steady_clock::now() - began; };
  const std::chrono::nanoseconds left =
      std::min(scheduler.next_due(), scheduler.now() + 1h).time_since_epoch() - elapsed();
  // An event that is overdue goes first, or a busy server could starve the clients' own timers.
  if (left <= 0ns) return true;
  if (crowd_->wait(std::min<std::chrono::nanoseconds>(left, 50ms))) {
    scheduler.advance_to(Instant(std::chrono::round<Duration>(elapsed())));
    crowd_->deliver();
  }
  return false;
}

// A sweep reads the whole state, so it waits for as much garbage as there is state.
void LoadRun::bound_memory() {
  const auto in_use = [&] {
    return symbols.commands.in_use() + symbols.values.in_use() + symbols.keys.in_use() + world.remembered() / 2;
  };
  if (in_use() < most_symbols_) return;
  if (most_symbols_ != 0) sweep::run(world);
  most_symbols_ = 2 * in_use() + 2 * world.roles.size() + 5'000;
}

uint64_t LoadRun::play(Observer& observer, const std::function<bool()>& goes_on) {
  constexpr uint64_t kEventsBetweenChecks = 256;
  observer_ = &observer;
  const auto began = std::chrono::steady_clock::now();
  uint64_t events = 0;
  for (world.begin(); !world.is_over();) {
    if (crowd_ || events % kEventsBetweenChecks == kEventsBetweenChecks - 1) {
      if (!goes_on()) break;
      bound_memory();
    }
    if (crowd_ && !wait_for_next_event(began)) continue;
    const EventId event = scheduler.next();
    if (event == kNo<EventId>) break;
    world.fire(event);
    ++events;
  }
  return events;
}

}  // namespace locklab
