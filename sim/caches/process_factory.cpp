#include "sim/caches/process_factory.hpp"

#include "sim/caches/attempt_cache.hpp"
#include "sim/caches/timer_collector.hpp"

namespace locklab {

ProcessFactory::ProcessFactory(const Setup& setup, Symbols& symbols, bool tracks_waiting, bool runs_directly)
    : setup_(setup),
      symbols_(symbols),
      tracks_waiting_(tracks_waiting),
      memoises_attempts_(runs_directly && setup.caches.memoise_code),
      runtimes_(setup.caches.share_interpreter ? 1 : setup.clients.size() + 1) {}

ProcessState ProcessFactory::first_state(ProcessId process) const {
  const size_t threads = setup_.workload.threads;
  ProcessState state{.process = index(process)};
  state.states.resize(threads);
  state.tokens.resize(threads);
  if (tracks_waiting_) state.attempts.resize(threads);
  for (size_t thread = 0; thread < threads; ++thread)
    state.slots.push_back({.kind = SlotUse::Kind::Thread, .thread = static_cast<uint16_t>(thread)});
  return state;
}

std::unique_ptr<ClientProcess> ProcessFactory::make(ProcessState from) {
  const Protocol& protocol = setup_.protocol;
  const ProcessId process{from.process};
  if (protocol.new_process) return protocol.new_process(setup_, symbols_, process);
  if (!protocol.new_runtime && memoises_attempts_)
    return std::make_unique<AttemptCache>(setup_, symbols_, std::move(from), nullptr);
  if (!protocol.new_runtime) return std::make_unique<CoroutineProcess>(setup_, symbols_, std::move(from), nullptr);
  std::unique_ptr<ScriptRuntime>& runtime = runtimes_[setup_.caches.share_interpreter ? ProcessId{} : process];
  if (!runtime) runtime = protocol.new_runtime(setup_);
  if (setup_.caches.collect_timers)
    return std::make_unique<TimerCollector>(setup_, symbols_, std::move(from), runtime->new_process());
  return std::make_unique<CoroutineProcess>(setup_, symbols_, std::move(from), runtime->new_process());
}

}  // namespace locklab
