#pragma once

#include <memory>

#include "sim/memo.hpp"
#include "sim/setup.hpp"
#include "sim/symbols.hpp"

namespace locklab {

class Program;

struct Reaction {
  HistoryId next{};
  std::vector<Action> actions;
  uint64_t params_read = 0;
};

/// The protocol as a table from (history, input) to (history, actions), filled in as entries are needed.
/// It lets the world keep a process as one number, and spares a search from running the same code again.
class Reactions {
 public:
  Reactions(const Setup& setup, Symbols& symbols);
  ~Reactions();

  HistoryId first_history(ProcessId process);

  /// Unless the code is memoised, the answer lasts until the next.
  const Reaction& to(ProcessId process, HistoryId history, Input input) {
    const Reaction* known = memo_.find(index(history), input.bits());
    return known != nullptr ? *known : work_out(process, history, input);
  }

  /// Null for a protocol in C++.
  ScriptRuntime* host(ProcessId process);
  size_t size() const { return memo_.size(); }
  /// The code has been told a time, so its states will seldom repeat, and to compare them would be wasted work.
  void expect_no_repeats() { compares_guests_ = false; }

 private:
  /// The program that last ran for a process. A new history tends to be followed by another new one.
  struct Latest {
    HistoryId history = kNo<HistoryId>;
    std::unique_ptr<Program> program;
  };

  const Reaction& work_out(ProcessId process, HistoryId history, Input input);
  std::unique_ptr<Program> rebuild(ProcessId process, HistoryId history, Latest latest);

  const Setup& setup_;
  Symbols& symbols_;
  Table<ProcessId, std::unique_ptr<ScriptRuntime>> hosts_;
  bool compares_guests_;
  Reaction unmemoised_;
  Memo<Reaction> memo_;
  Table<ProcessId, Latest> latest_;
};

}  // namespace locklab
