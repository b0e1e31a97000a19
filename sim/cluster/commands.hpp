#pragma once

#include "sim/cluster/channels.hpp"
#include "sim/cluster/replication.hpp"
#include "sim/workload/workload.hpp"

namespace locklab {

/// Has the server model work out what a command does, and does that to the stores. Keys expire here too.
class Commands : private Environment {
 public:
  struct Options {
    const ServerModel& model;
    CommandRunner& runner;
    /// The lock has said that it counts replicas.
    bool may_count_replicas = false;
    /// What clocks that go back or run apart can add to the time that a key has left.
    Duration clock_error{};
  };

  Commands(const Environment& environment, const Workload& workload, Stores& stores, Replication& replication,
           Channels& channels, Callers& callers, Options options);
  const ServerModel& model() const { return options_.model; }
  /// For a run beside real servers. `filter` is given each Executed event, and gives the reply that the client
  /// gets.
  void filter_replies(std::function<ValueId(const TraceEvent&)> filter) { filter_ = std::move(filter); }

  /// What the command would do now.
  const Effect& effect_of(StoreId store, const Event& request, const ChoiceId& origin = {});
  /// Does it, and gives the reply.
  ValueId execute(StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin,
                  bool was_blocked = false);
  /// A command that the server runs by itself. Gives whether it changed a key that has an owner.
  bool run_own(StoreId store, CommandId command, const ChoiceId& origin = {});
  /// Before the first run, on every store. False if it would set a deadline, which no first state has.
  bool prepare(const Command& command);

 private:
  class WorldContext;

  Event own_request(StoreId store, CommandId command) const;
  KeyChange key_change(const Entry& entry, const Change* change) const;
  ClientId writer_of(const Change& change, ClientId sender) const;
  void apply(StoreId store, const Change& change, const Event& request, const ChoiceId& label,
             Annotation annotation);
  void apply_side_effects(StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin);
  void on_expire(const Event& expiry, EventId id);

  const Workload& workload_;
  Stores& stores_;
  Replication& replication_;
  Channels& channels_;
  Callers& callers_;
  const Options options_;
  std::function<ValueId(const TraceEvent&)> filter_;
};

}  // namespace locklab
