#pragma once

#include "checker/control.hpp"
#include "real/real_time_backend.hpp"
#include "studies/load/uniform_scheduler.hpp"

namespace locklab {

using Services = Table<NodeId, std::unique_ptr<Service>>;

/// One run with even draws: in simulated time, or on real servers in real time.
class LoadRun final : private Observer {
 public:
  /// With no services, the servers are the model's.
  LoadRun(const Setup& setup, uint64_t seed, Services& services);

  /// Plays to the end, and gives the number of events. `goes_on` is asked every so often.
  uint64_t play(Observer& observer, const std::function<bool()>& goes_on);

  UniformScheduler scheduler;
  Symbols symbols;
  World world;

 private:
  void observe(const TraceEvent& fact) override;
  /// False if a real server has answered before the next event was due.
  bool wait_for_next_event(std::chrono::steady_clock::time_point began);
  void bound_memory();

  std::optional<RealTimeBackend> crowd_;
  Observer* observer_ = nullptr;
  size_t most_symbols_ = 0;
};

}  // namespace locklab
