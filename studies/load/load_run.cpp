#include "studies/load/load_run.hpp"

namespace locklab {

LoadRun::LoadRun(const Setup& setup, uint64_t seed, RealServers& servers)
    : scheduler(setup, seed), world(setup, symbols, scheduler, {.runs_directly = true}) {
  if (servers.empty()) return;
  for (const auto& server : servers) server->prepare();
  backend_.emplace(world, servers);
}

bool LoadRun::wait_for_next_event(std::chrono::steady_clock::time_point began) {
  const auto elapsed = [&] { return std::chrono::steady_clock::now() - began; };
  const std::chrono::nanoseconds left =
      std::min(scheduler.next_due(), scheduler.now() + 1h).time_since_epoch() - elapsed();
  // An event that is overdue goes first, or a busy server could starve the clients' own timers.
  if (left <= 0ns) return true;
  if (backend_->wait(std::min<std::chrono::nanoseconds>(left, 50ms))) {
    scheduler.advance_to(Instant(std::chrono::round<Duration>(elapsed())));
    backend_->deliver();
  }
  return false;
}

// A collection reads the whole state, so it waits for as much garbage as there is state.
void LoadRun::bound_memory() {
  const auto in_use = [&] {
    return symbols.commands.in_use() + symbols.values.in_use() + symbols.keys.in_use() + world.remembered() / 2;
  };
  if (in_use() < most_symbols_) return;
  if (most_symbols_ != 0) world.collect_garbage();
  most_symbols_ = 2 * in_use() + 2 * world.workload.clients().size() + 5'000;
}

uint64_t LoadRun::play(const std::function<bool()>& goes_on) {
  constexpr uint64_t kEventsBetweenChecks = 256;
  const auto began = std::chrono::steady_clock::now();
  uint64_t events = 0;
  for (world.begin(); !world.is_over();) {
    if (backend_ || events % kEventsBetweenChecks == kEventsBetweenChecks - 1) {
      if (!goes_on()) break;
      bound_memory();
    }
    if (backend_ && !wait_for_next_event(began)) continue;
    const EventId event = scheduler.next();
    if (event == kNo<EventId>) break;
    world.fire(event);
    ++events;
  }
  return events;
}

}  // namespace locklab
