#include "sim/world/world.hpp"

namespace locklab {

World::World(const Setup& for_setup, WorldSymbols& with_symbols, Scheduler& scheduler, Shortcuts taking)
    : Simulation(for_setup, with_symbols, scheduler),
      setup(for_setup),
      shortcuts(taking),
      factory_(setup, symbols, has_need(&Needs::waiting, setup.check), shortcuts.runs_directly),
      runner_(make_runner()),
      task_table(kernel),
      calls(environment(), workload, faults, task_table, shortcuts.merge_replies),
      cluster(environment(), workload, faults, calls, setup.server(), *runner_, setup.protocol.counts_replicas,
              setup.protocol.counts_replicas && !shortcuts.forget_wait),
      tasks(environment(), setup, workload, task_table, calls, cluster, make_processes(with_symbols)) {
  if (shortcuts.runs_directly) symbols.is_collected = true;
  if (shortcuts.skip_recovery) kernel.set_idle_time(std::nullopt);
  calls.connect(cluster, cluster.backend, false);
  attach(tasks, tasks, cluster.server_faults);
  if (setup.server().preparation == nullptr) return;
  for (const Command& command : setup.server().preparation({setup, setup.protocol.schema})) {
    if (!cluster.commands.prepare(command))
      throw BadInput(setup.protocol.name + ": a row of servers.schema cannot have a time that is still to come");
  }
}

std::unique_ptr<CommandRunner> World::make_runner() {
  const Protocol& protocol = setup.protocol;
  const ServerSetup server{setup, protocol.schema, protocol.has_connections,
                           protocol.has_connections && !shortcuts.forget_scripts, fault_time(setup)};
  const auto place = [&protocol](uint32_t line) { return protocol.place(line); };
  if (!setup.caches.memoise_commands)
    return std::make_unique<CommandRunner>(setup.server(), server, symbols, place);
  auto cache = std::make_unique<EffectCache>(setup.server(), server, symbols, place);
  if (shortcuts.runs_directly) cache->keep_only_repeats();
  effects_ = cache.get();
  return cache;
}

ClientProcesses& World::make_processes(WorldSymbols& with_symbols) {
  if (shortcuts.runs_directly) return direct_.emplace(factory_, setup.clients.size() + 1);
  transitions_.emplace(environment(), with_symbols, factory_, setup.caches);
  if (shortcuts.reuse_tokens) return token_reuse_.emplace(kernel, workload, cluster, *transitions_);
  return *transitions_;
}

size_t World::remembered() const {
  return (transitions_ ? transitions_->size() : 0) + (effects_ != nullptr ? effects_->size() : 0) +
         calls.remembered();
}

void World::collect_garbage() {
  invariant(shortcuts.runs_directly, "no cache remembers what is collected");
  SymbolMarks marks{std::vector<bool>(symbols.values.size()), std::vector<bool>(symbols.commands.size()),
                    std::vector<bool>(symbols.keys.size())};
  kernel.state().mark(marks);
  calls.mark(marks);
  direct_->mark(marks);
  if (effects_ != nullptr) effects_->clear();
  for (const KeyId key : stores.keys()) {
    if (stores.is_in_use(key) || index(key) < setup.workload.keys) marks(key);
  }
  symbols.values.keep_only(marks.values);
  symbols.commands.keep_only(marks.commands);
  symbols.keys.keep_only(marks.keys);
}

}  // namespace locklab
