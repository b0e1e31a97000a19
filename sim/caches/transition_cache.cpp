#include "sim/caches/transition_cache.hpp"

namespace locklab {

size_t hash_value(const History& history) {
  if (history.snapshot != kNo<SnapshotId>) return index(history.snapshot);
  return boost::hash_value(std::tie(history.before, history.input));
}

TransitionCache::TransitionCache(const Environment& environment, WorldSymbols& symbols, ProcessFactory& factory,
                                 const Caches& caches)
    : stats_(environment.stats),
      symbols_(symbols),
      factory_(factory),
      caches_(caches),
      takes_snapshots_(caches.merge_histories),
      histories_(environment.kernel.state().allocate<ProcessId, HistoryId>(environment.config.clients.size() + 1)),
      latest_(histories_.size()) {
  for (const ProcessId process : ids(latest_))
    histories_[process] =
        symbols.histories.id_of({.snapshot = symbols.snapshots.id_of(factory.first_state(process))});
}

const TransitionCache::Transition& TransitionCache::compute(ProcessId process, Input input) {
  // A script that has been told a time will seldom be in one state twice, and to hash its memory is slow.
  if (stats_.occurred.has(Occurrence::KnownTime) && !factory_.resumes_snapshots()) takes_snapshots_ = false;
  const HistoryId history = histories_[process];
  std::unique_ptr<ClientProcess> code = rebuild(history, std::exchange(latest_[process], {}));
  Transition transition{.actions = code->react(input), .params_read = code->params_read()};
  const ProcessState* snapshot = takes_snapshots_ ? code->snapshot() : nullptr;
  const bool can_resume = snapshot != nullptr && factory_.resumes_snapshots();
  transition.next =
      symbols_.histories.id_of({snapshot != nullptr ? symbols_.snapshots.id_of(*snapshot) : kNo<SnapshotId>,
                                can_resume ? kNo<HistoryId> : history, input.bits()});
  if (!can_resume) latest_[process] = {transition.next, std::move(code)};
  if (!caches_.memoise_code) return unmemoised_ = std::move(transition);
  return memo_.insert(index(history), input.bits(), std::move(transition));
}

std::unique_ptr<ClientProcess> TransitionCache::rebuild(HistoryId history, Latest latest) {
  std::vector<Input> inputs;
  while (history != latest.history) {
    const History& step = symbols_.histories[history];
    if (step.before == kNo<HistoryId>) {
      latest.code = factory_.make(symbols_.snapshots[step.snapshot]);
      break;
    }
    inputs.push_back(std::bit_cast<Input>(step.input));
    history = step.before;
  }
  for (; !inputs.empty(); inputs.pop_back()) latest.code->react(inputs.back());
  return std::move(latest.code);
}

}  // namespace locklab
