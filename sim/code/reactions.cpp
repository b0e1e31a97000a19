#include "sim/code/reactions.hpp"

#include "sim/code/program.hpp"

namespace locklab {

Reactions::Reactions(const Setup& setup, Symbols& symbols)
    : setup_(setup),
      symbols_(symbols),
      hosts_(setup.caches.share_interpreter ? 1 : setup.clients.size() + 1),
      compares_guests_(setup.caches.merge_histories),
      latest_(setup.clients.size() + 1) {}

Reactions::~Reactions() = default;

HistoryId Reactions::first_history(ProcessId process) {
  return symbols_.histories.id_of({.lasting = symbols_.process_states.id_of(Program::fresh(setup_, process))});
}

ScriptRuntime* Reactions::host(ProcessId process) {
  std::unique_ptr<ScriptRuntime>& host = hosts_[setup_.caches.share_interpreter ? ProcessId{} : process];
  if (!host && setup_.protocol.new_runtime) host = setup_.protocol.new_runtime(setup_);
  return host.get();
}

const Reaction& Reactions::work_out(ProcessId process, HistoryId history, Input input) {
  std::unique_ptr<Program> program = rebuild(process, history, std::exchange(latest_[process], {}));
  std::vector<Action> actions = program->react(input, compares_guests_);

  const ProcessState* lasting = setup_.caches.merge_histories ? program->lasting() : nullptr;
  const bool can_begin_anew = lasting != nullptr && !setup_.protocol.new_runtime;
  const HistoryId next =
      symbols_.histories.id_of({lasting != nullptr ? symbols_.process_states.id_of(*lasting) : kNo<ProcessStateId>,
                                can_begin_anew ? kNo<HistoryId> : history, input.bits()});
  Reaction reaction{next, std::move(actions), program->params_read()};
  if (!can_begin_anew) latest_[process] = {next, std::move(program)};
  if (!setup_.caches.memoise_code) return unmemoised_ = std::move(reaction);
  return memo_.insert(index(history), input.bits(), std::move(reaction));
}

std::unique_ptr<Program> Reactions::rebuild(ProcessId process, HistoryId history, Latest latest) {
  std::vector<Input> inputs;
  while (history != latest.history) {
    const History& step = symbols_.histories[history];
    if (step.before == kNo<HistoryId>) {
      latest.program = std::make_unique<Program>(setup_, symbols_, symbols_.process_states[step.lasting],
                                                 host(process) != nullptr ? host(process)->new_process() : nullptr);
      break;
    }
    inputs.push_back(std::bit_cast<Input>(step.input));
    history = step.before;
  }
  for (; !inputs.empty(); inputs.pop_back()) latest.program->react(inputs.back(), false);
  return std::move(latest.program);
}

}  // namespace locklab
