#pragma once

#include <map>

#include "sim/cluster/commands.hpp"

namespace locklab {

/// A command that waits on a server.
struct Blocked {
  Event request;
  StoreId store{};
  /// It waits for replicas, and not for another client.
  bool awaits_replicas = false;
  bool outlives_caller = false;
  /// The end of its own wait, if that has one.
  EventId deadline = kNo<EventId>;
  /// The key that must change first, if the command has named one.
  KeyId awaits = kNo<KeyId>;

  void for_each_reference(auto& visit) {
    request.for_each_reference(visit);
    visit(store, deadline, awaits);
  }
};

/// Serves requests on the modelled servers. It runs a command at once, or keeps one that blocks until it can go on.
class ModelBackend final : public Backend, private Environment {
 public:
  ModelBackend(const Environment& environment, Stores& stores, Commands& commands, Callers& callers);

  ValueId serve(StoreId store, const Event& request, const ChoiceId& origin) override;
  void withdraw(ProcessId process, Slot slot, bool closes) override;
  /// Fails the task's call, if that is blocked on this node.
  void fail(ClientId client, Slot slot, NodeId node);

  /// Fires an event, and then answers those that need wait no longer.
  void fire(EventId id) {
    if (!blocked_.empty()) stores_.changes().emplace();
    kernel.fire(id);
    if (!blocked_.empty()) retry();
    stores_.changes().reset();
  }

  /// In the order in which they came.
  const std::vector<Blocked>& blocked() const { return blocked_; }

 private:
  void park(StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin);
  bool was_killed(const Event& request, const Effect& effect, const ChoiceId& origin);
  ChoiceId origin_of(const Blocked& blocked);
  void retry();
  bool retry_until_one_is_answered();
  void on_run_out(EventId deadline);
  void answer(size_t position, const Effect* effect);

  Stores& stores_;
  Commands& commands_;
  Callers& callers_;
  std::vector<Blocked> blocked_;
  /// Of the awaited ones. These only name choices, so they are no part of the state.
  std::map<std::tuple<ClientId, Slot, NodeId>, ChoiceId> origins_;
};

}  // namespace locklab
