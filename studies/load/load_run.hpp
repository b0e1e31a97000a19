#pragma once

#include "checker/control.hpp"
#include "real/real_time_backend.hpp"
#include "studies/load/uniform_scheduler.hpp"

namespace locklab {

/// One run with even draws: in simulated time, or on real servers in real time.
class LoadRun final {
 public:
  /// With no servers, the servers are the model's.
  LoadRun(const Setup& setup, uint64_t seed, RealServers& servers);

  /// Plays to the end, and gives the number of events. `goes_on` is asked every so often.
  uint64_t play(const std::function<bool()>& goes_on);

  UniformScheduler scheduler;
  WorldSymbols symbols;
  World world;

 private:
  /// False if a real server has answered before the next event was due.
  bool wait_for_next_event(std::chrono::steady_clock::time_point began);
  void bound_memory();

  std::optional<RealTimeBackend> backend_;
  size_t most_symbols_ = 0;
};

}  // namespace locklab
