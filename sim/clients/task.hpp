#pragma once

#include "sim/base/environment.hpp"

namespace locklab {

/// A slot of a client process, as the simulation sees it: what it waits for, and the events that can end that.
struct Task {
  enum class Kind : uint8_t { Free, Thread, Once, Repeating, FixedRate, Timer, Subscription };
  /// Under a proof, a reply may tell the unknown time that a key has left. To sleep that long is to wake a reply's
  /// latency after the key's deadline, and `ttl_wakeup` is the event that is due then.
  enum class TtlWakeup : uint8_t { Unheeded, Awaited, Past };
  /// The `detail` of an Alarm event: which of the task's three it is.
  enum Alarm : uint32_t { kSleep, kBeat, kTtlWakeup };

  /// The call that it waits for.
  struct Call {
    /// Replies that are still to come.
    uint8_t awaited = 0;
    bool is_fan_out = false;
    bool ignores_reply = false;
    bool merges_replies = false;
    /// It has lost a message.
    bool will_time_out = false;
    std::array<uint8_t, 3> unused{};
    /// Its reply, or the sorted list of a fan-out's replies so far.
    ValueId replies = kNo<ValueId>;
    /// The reply that a fan-out needs from only a majority.
    ValueId quorum = kNo<ValueId>;
    EventId timeout = kNo<EventId>;
    EventId interrupt = kNo<EventId>;
  };

  Kind kind = Kind::Free;
  /// A repeating task between two runs of its body.
  bool is_resting = false;
  /// A timer has expired, or a fixed-rate task has missed a beat.
  bool is_due = false;
  bool is_heartbeat = false;
  TtlWakeup ttl_wakeup_state = TtlWakeup::Unheeded;
  bool awaits_timers = false;
  /// Its last write went with a server, so its connection has too, and no WAIT can vouch for it.
  bool has_lost_write = false;
  uint8_t unused = 0;
  /// A timer: the task whose wait it ends.
  Slot waiter = kNo<Slot>;
  /// A thread: the task that its acquire waits for, if that is not its own.
  Slot depends_on = kNo<Slot>;
  /// A subscription: the messages on their way to it. A task: its requests on their way that it has given up.
  uint16_t pushes = 0;
  uint16_t timed_out = 0;
  ClientId client = kNo<ClientId>;
  /// What a heartbeat sends; for other tasks, what the servers do when its connection closes.
  CommandId own_command = kNo<CommandId>;
  uint32_t period_ms = 0;
  /// The nodes at which its connection has been reset, which it has yet to find out.
  NodeSet reset_at = 0;
  EventId beat = kNo<EventId>;
  /// For a heartbeat, the end of its patience.
  EventId sleep = kNo<EventId>;
  EventId ttl_wakeup = kNo<EventId>;
  Call call{};

  bool makes_calls() const { return kind != Kind::Free && kind != Kind::Timer && kind != Kind::Subscription; }

  void for_each_reference(auto& visit) {
    visit(reset_at, own_command, beat, sleep, ttl_wakeup, call.replies, call.quorum, call.timeout, call.interrupt);
  }
};

/// Every process's tasks: a row for each slot, with a column for each process.
class TaskTable {
 public:
  explicit TaskTable(Kernel& kernel)
      : kernel_(kernel),
        processes_(kernel.topology().processes + 1),
        tasks_(processes_ * kernel.topology().threads) {
    for (const ClientId client : Ids<ClientId>((processes_ - 1) * kernel.topology().threads + 1))
      of(client, kernel.slot_of(client)) = {.kind = Task::Kind::Thread, .client = client};
    kernel.state().add(tasks_, [this] {
      trim_rows(tasks_, processes_, [](const Task& task) { return task.kind != Task::Kind::Free; });
    });
  }

  Ids<Slot> slots() const {
    return Ids<Slot>(static_cast<uint32_t>(tasks_.size()) / static_cast<uint32_t>(processes_));
  }
  bool has(Slot slot) const { return index(slot) * processes_ < tasks_.size(); }
  Task& at(ProcessId process, Slot slot) { return tasks_[index(slot) * processes_ + index(process)]; }
  Task& of(ClientId client, Slot slot) { return at(kernel_.process_of(client), slot); }
  Task& of(const auto& event) { return of(event.client, event.slot); }

  /// References to other tasks do not outlive this.
  Task& open(ClientId client, Slot slot, Task::Kind kind) {
    if (!has(slot)) tasks_.resize((index(slot) + 1) * processes_);
    invariant(of(client, slot).kind == Task::Kind::Free, "a new task has a free slot");
    return of(client, slot) = {.kind = kind, .client = client};
  }

 private:
  const Kernel& kernel_;
  const size_t processes_;
  std::vector<Task> tasks_;
};

}  // namespace locklab
