#include "checker/search/horizon.hpp"

#include "sim/faults/fault.hpp"

namespace locklab {

Duration busy_time_of(const Setup& setup) {
  constexpr Duration kFarthest = 4 * kLongestDuration;
  constexpr uint32_t kAttemptsThatCount = 10;
  const WorkloadSettings& workload = setup.workload;
  Duration last_planned = workload.start.value_or(Range{}).high;
  Duration work{};
  for (const ClientSetup& client : setup.clients) {
    last_planned = std::max(last_planned, client.start.value_or(Range{}).high);
    work = std::max(work, client.work.value_or(workload.work).high);
  }
  for (const Fault& fault : setup.faults) {
    if (fault.is_on() && fault.at) last_planned = std::max(last_planned, fault.at->high);
  }
  const uint32_t retries = std::min(workload.attempts.value_or(kAttemptsThatCount), kAttemptsThatCount) - 1;
  const Duration round = work + retries * workload.retry.high + 4 * setup.network.latency.high;
  return std::min(
      last_planned + workload.rounds * round + (workload.rounds - 1) * workload.rest.high + fault_time(setup),
      kFarthest);
}

}  // namespace locklab
