#pragma once

#include "sim/clients/calls.hpp"
#include "sim/code/client_process.hpp"
#include "sim/code/setup.hpp"

namespace locklab {

/// The modelled clients. It gives their code its inputs, and carries out the actions: calls, sleeps, timers and
/// tasks.
class Tasks final : public ClientDriver, public ClientTarget, private Environment {
 public:
  Tasks(const Environment& environment, const Setup& setup, Workload& workload, TaskTable& table, Calls& calls,
        Cluster& cluster, ClientProcesses& processes);

  void run(ClientId client, Input input);

  void perform(const Operation& operation) override;
  bool confirms() const override { return protocol_.confirm != nullptr; }
  bool is_active(ClientId client) const override;
  void on_gone(ClientId client) override;
  void on_pause(ProcessId process) override;
  void kill(ProcessId process) override;
  std::vector<Slot> connections(ProcessId process, NodeId node) override;
  void reset_connection(ProcessId process, Slot slot, NodeId node, const ChoiceId& label) override {
    calls_.reset(process, slot, node, label);
  }

 private:
  // In tasks.cpp: actions, and the life of a task.
  void apply(ClientId client, const Action& action);
  Task& open_task(ClientId client, const Action& action, Task::Kind kind);
  void close(ProcessId process, Slot slot);
  void end(ProcessId process);
  void depend_on(ClientId client, Slot slot);
  void take_reading(ClientId client, const Action& action);
  void take_reply(const PendingInput& reply);
  void resume(const PendingInput& input);

  // In alarms.cpp: sleeps, timers and repeating tasks.
  EventId set_alarm(ClientId client, Slot slot, Task::Alarm which, Range nominal, Phase phase);
  void on_alarm(const Event& alarm);
  void start_timer(ClientId client, const Action& action);
  Task& timer_of(ClientId client, const Action& action);
  void await_timer(ClientId client, const Action& action);
  void await_expiry(ClientId client, const Action& action);
  void await(ClientId client, const Action& action);
  void end_wait(ProcessId process, Slot slot);
  void drop_ttl_wakeup(Task& task);
  void repeat(ClientId client, const Action& action);
  void set_beat(Task& task, Slot slot);
  void rest(Task& task, Slot slot);

  // In heartbeats.cpp: tasks that keep a session alive, and give it up when they hear nothing.
  void note_contact(Task& task, Slot slot);
  void take_heartbeat(const PendingInput& reply);
  void reconnect(Task& task, Slot slot);
  void give_up_session(const PendingInput& silence);
  void end_session(const PendingInput& input);

  const Protocol& protocol_;
  Workload& workload_;
  TaskTable& table_;
  Calls& calls_;
  Cluster& cluster_;
  ClientProcesses& processes_;
  /// After how long without an answer a heartbeat gives up; and for how long faults can keep one from it.
  const std::optional<Range> patience_;
  const std::optional<Duration> longest_silence_ = longest_silence(config);
};

}  // namespace locklab
