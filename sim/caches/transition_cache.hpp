#pragma once

#include "sim/base/environment.hpp"
#include "sim/base/memo.hpp"
#include "sim/caches/process_factory.hpp"

namespace locklab {

enum class SnapshotId : uint32_t {};
enum class HistoryId : uint32_t {};

/// A coroutine cannot be copied, but a process is a function of its inputs. So a process is known by its snapshot
/// when it has one, and else by the history before this one and the input that followed. A snapshot that cannot be
/// turned back into a process keeps the way by which it was first reached.
struct History {
  SnapshotId snapshot = kNo<SnapshotId>;
  HistoryId before = kNo<HistoryId>;
  uint64_t input = 0;

  bool operator==(const History& other) const {
    return snapshot == other.snapshot &&
           (snapshot != kNo<SnapshotId> || (before == other.before && input == other.input));
  }
};
size_t hash_value(const History& history);

/// Symbols, and the histories of processes. Worlds that exchange states share one.
struct WorldSymbols : Symbols {
  Interner<SnapshotId, ProcessState> snapshots;
  Interner<HistoryId, History> histories;
};

/// Memoises the lock's code, as a table from (history, input) to (history, actions). A process is then one number
/// in the state, and a search seldom runs the code.
class TransitionCache final : public ClientProcesses {
 public:
  struct Transition {
    HistoryId next{};
    std::vector<Action> actions;
    uint64_t params_read = 0;
  };

  TransitionCache(const Environment& environment, WorldSymbols& symbols, ProcessFactory& factory,
                  const Caches& caches);

  const std::vector<Action>& react(ProcessId process, Input input) override {
    const Transition& transition = peek(process, input);
    histories_[process] = transition.next;
    stats_.params_read |= transition.params_read;
    return transition.actions;
  }
  void end(ProcessId process) override { histories_[process] = kNo<HistoryId>; }

  /// What the process would do.
  const Transition& peek(ProcessId process, Input input) {
    const Transition* known = memo_.find(index(histories_[process]), input.bits());
    return known != nullptr ? *known : compute(process, input);
  }
  size_t size() const { return memo_.size(); }

 private:
  /// The code that last ran for a process. A new history tends to be followed by another new one.
  struct Latest {
    HistoryId history = kNo<HistoryId>;
    std::unique_ptr<ClientProcess> code;
  };

  const Transition& compute(ProcessId process, Input input);
  std::unique_ptr<ClientProcess> rebuild(HistoryId history, Latest latest);

  RunStats& stats_;
  WorldSymbols& symbols_;
  ProcessFactory& factory_;
  const Caches caches_;
  bool takes_snapshots_;
  Records<ProcessId, HistoryId> histories_;
  Memo<Transition> memo_;
  Transition unmemoised_;
  Table<ProcessId, Latest> latest_;
};

}  // namespace locklab
