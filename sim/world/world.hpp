#pragma once

#include "sim/caches/direct_processes.hpp"
#include "sim/caches/effect_cache.hpp"
#include "sim/caches/token_reuse.hpp"
#include "sim/caches/transition_cache.hpp"
#include "sim/clients/tasks.hpp"
#include "sim/simulation/simulation.hpp"

namespace locklab {

/// Ways to do less work for the same verdicts. A run that a person sees takes none.
struct Shortcuts {
  /// A fan-out's replies arrive as one event, when none of them can time out or be interrupted.
  bool merge_replies = false;
  /// The recovery time is not kept, so a run need never end. That cannot judge a property which needs it.
  bool skip_recovery = false;
  /// With unlimited attempts, a token of which no trace is left is made again.
  bool reuse_tokens = false;
  /// These two are right only until a command asks for what they leave out: the servers' caches of scripts, and
  /// what WAIT needs to know.
  bool forget_scripts = false;
  bool forget_wait = false;
  /// Code and commands run each time, and garbage can be collected. It is for one long run.
  bool runs_directly = false;
};

/// A simulation with modelled clients and servers. It has no rules of its own: it joins the parts, and puts the
/// caches between them.
class World : public Simulation {
 public:
  World(const Setup& for_setup, WorldSymbols& with_symbols, Scheduler& scheduler, Shortcuts taking = {});

  void fire(EventId id) { cluster.backend.fire(id); }

  /// Entries in the caches.
  size_t remembered() const;
  /// In a world that runs directly: forgets the commands, values and keys that the state no longer refers to.
  void collect_garbage();
  /// In any other: what the process would do on an input.
  const std::vector<Action>& peek(ProcessId process, Input input) {
    return transitions_->peek(process, input).actions;
  }
  CommandRunner& command_runner() { return *runner_; }

  const Setup& setup;
  const Shortcuts shortcuts;

 private:
  std::unique_ptr<CommandRunner> make_runner();
  ClientProcesses& make_processes(WorldSymbols& with_symbols);

  ProcessFactory factory_;
  EffectCache* effects_ = nullptr;
  std::unique_ptr<CommandRunner> runner_;
  std::optional<DirectProcesses> direct_;
  std::optional<TransitionCache> transitions_;
  std::optional<TokenReuse> token_reuse_;

 public:
  TaskTable task_table;
  Calls calls;
  Cluster cluster;
  Tasks tasks;
  const Stores& stores = cluster.stores;
};

}  // namespace locklab
