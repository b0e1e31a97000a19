#pragma once

#include <array>
#include <tuple>

#include "sim/scheduler.hpp"
#include "sim/servers/effects.hpp"
#include "sim/setup.hpp"
#include "sim/symbols.hpp"

// The world's state is small integers with no padding, no pointers and no times, so that a proof can copy,
// compare and hash it as bytes.

namespace locklab {

/// One copy of a node's keys: on its primary, on a replica, or on its disk.
enum class StoreId : uint16_t {};
enum class TaskId : uint32_t {};
enum class LockId : uint32_t {};
/// Bit n stands for node n.
using NodeSet = uint32_t;

constexpr NodeSet just(NodeId node) { return 1U << index(node); }

/// Who wants the reply to a request.
enum class RequestStatus : uint8_t {
  Awaited,
  /// Its task gave up on it, and may send more on the same link.
  TimedOut,
  /// Its task is gone.
  TaskGone,
};

struct Event {
  enum class Kind : uint8_t {
    None,
    Start,
    Retry,
    WorkEnd,
    Request,
    Reply,
    Push,
    Unblock,
    /// The news that a connection has closed reaches the server.
    Disconnect,
    Timeout,
    Interrupt,
    Alarm,
    Expire,
    Copy,
    /// A replica's stream, which a partition held up, flows again.
    Resend,
    Recovery,
    Linger,
    /// The time for a release is up; the last messages may have landed; and a newcomer tries the lock.
    ReleaseLimit,
    Landing,
    Newcomer,
    Inject,
    Wake,
    GapEnd,
    Heal,
    Reboot,
    Promote,
    StaleEnd,
  };
  /// What has befallen a message.
  enum Mark : uint8_t {
    kLosesReply = 1U << 0U,
    /// It has no due time: it waits for its link, for the message before it, or for its node.
    kHeld = 1U << 1U,
    kAwaitsNode = 1U << 2U,
    /// It was held, and is on its way again.
    kResent = 1U << 3U,
    /// Its connection has closed, so if it is delayed it may never arrive.
    kClosed = 1U << 4U,
    /// A proof has let it stand for any number of its like, so it arrives again and again until it is lost.
    kRepeats = 1U << 5U,
  };
  Kind kind = Kind::None;
  NodeId node = kNo<NodeId>;
  RequestStatus status = RequestStatus::Awaited;
  uint8_t marks = 0;
  /// Expire has no slot, and keeps here its TTL in whole seconds, rounded up, or none if that is too long.
  Slot slot{};
  /// A request or a push: how many are ahead of it on its link.
  uint16_t place = 0;
  ClientId client = kNo<ClientId>;
  /// Request and Disconnect: the CommandId. Reply and Push: the ValueId. Expire: the KeyId. Copy and Resend: which
  /// of the node's stores. Inject: the FaultKind. Heal: a client's NodeSet, or which of the node's stores.
  uint32_t detail = 0;

  bool has(Mark mark) const { return (marks & mark) != 0; }
  void set(Mark mark, bool is_set = true) {
    marks = static_cast<uint8_t>(is_set ? marks | mark : marks & ~unsigned{mark});
  }
  bool is_delayed() const { return (marks & (kHeld | kResent)) != 0; }
  bool operator==(const Event&) const = default;
};

/// Something that a process is to handle, and that waits while the process is paused.
struct PendingInput {
  enum class Kind : uint8_t {
    Start,
    Retry,
    WorkEnd,
    Acquire,
    Release,
    Tick,
    Wake,
    Reply,
    Reading,
    Message,
    Silence
  };
  Kind kind = Kind::Start;
  uint8_t unused = 0;
  Slot slot{};
  ClientId client{};
  ValueId value = kNo<ValueId>;
};

enum class Stage : uint8_t { Waiting, Acquiring, Nesting, Unnesting, Working, Releasing, Finished, Dead };

struct Contender {
  Stage stage = Stage::Waiting;
  bool holds = false;
  /// The protocol reported the lock lost before the work began.
  bool must_abort = false;
  /// Inner holds that it has.
  uint8_t depth = 0;
  bool is_confirming = false;
  /// With unlimited attempts: since this one began, a command of its own has done something on a server.
  bool has_left_mark = false;
  bool is_in_line = false;
  /// A key that it wrote in this round has expired, and it has written no other lease since.
  bool has_lapsed = false;
  /// How many of those at the front of the line were there when its round began.
  uint32_t ahead = 0;
  uint32_t round = 0;
  uint32_t failed_attempts = 0;
  /// Its start, its next attempt, the end of its work, or the limit on its release.
  EventId next = kNo<EventId>;
  int64_t fencing_token = 0;
  /// The stock as it read it; zero if it is not going to write.
  int32_t stock_read = 0;
  /// The task that its acquire waits for, if that is not its own.
  Slot depends_on = kNo<Slot>;
  /// How often this attempt has waited, for as long as release-frees needs to know.
  uint8_t waits = 0;
  uint8_t unused = 0;

  bool is_gone() const { return stage >= Stage::Finished; }
};

struct Process {
  /// None once nothing more can happen in it.
  HistoryId history = kNo<HistoryId>;
  NodeSet cut_from = 0;
  /// The nodes whose old primary it still reaches.
  NodeSet stale_at = 0;
  bool is_paused = false;
  /// The gap after a pause has not passed yet.
  bool is_in_gap = false;
  /// Cues of its own in the inbox.
  uint16_t cues = 0;
};

struct Task {
  enum class Kind : uint8_t { Free, Thread, Once, Repeating, FixedRate, Timer, Subscription };
  /// Under a proof, a reply may tell the unknown time that a key has left. To sleep that long is to wake a reply's
  /// latency after the key's deadline, and `echo` is the event that is due then.
  enum class Echo : uint8_t { Unheeded, Awaited, Past };
  Kind kind = Kind::Free;
  /// A repeating task between two runs of its body.
  bool is_resting = false;
  /// A timer has expired, or a fixed-rate task has missed a beat.
  bool is_due = false;
  bool is_fan_out = false;
  bool ignores_reply = false;
  bool merges_replies = false;
  /// Its call has lost a message, so it can only time out.
  bool will_time_out = false;
  /// Replies that its call still waits for.
  uint8_t awaited = 0;
  Echo echo_state = Echo::Unheeded;
  bool awaits_timers = false;
  /// A timer: the task whose wait it ends.
  Slot waiter = kNo<Slot>;
  /// Its last write went with a server, so its connection has too, and no WAIT can vouch for it.
  bool has_lost_write = false;
  bool is_heartbeat = false;
  /// A subscription: the messages on their way to it.
  uint16_t pushes = 0;
  /// What a heartbeat sends; for other tasks, what the servers do when its connection closes.
  CommandId own_command = kNo<CommandId>;
  ClientId client = kNo<ClientId>;
  uint32_t period_ms = 0;
  uint32_t strays = 0;
  /// The sorted list of a fan-out's replies so far.
  ValueId replies = kNo<ValueId>;
  /// The reply that its fan-out needs from only a majority.
  ValueId quorum = kNo<ValueId>;
  EventId beat = kNo<EventId>;
  /// For a heartbeat, the end of its patience.
  EventId sleep = kNo<EventId>;
  EventId echo = kNo<EventId>;
  EventId timeout = kNo<EventId>;
  EventId interrupt = kNo<EventId>;
};

/// A key in a store.
struct Entry {
  ValueId value = kNo<ValueId>;
  /// Copies of one version of a key share this.
  EventId deadline = kNo<EventId>;
  ClientId writer = kNo<ClientId>;
  /// Whose record it is, while owner-release is checked. See records.cpp.
  uint32_t ownership = 0;

  static constexpr uint32_t kSeveral = 1U << 31U;
  ValueId claims() const { return (ownership & kSeveral) != 0 ? ValueId{ownership & ~kSeveral} : kNo<ValueId>; }
  bool exists() const { return value != kNo<ValueId>; }
  KeyView view() const { return {value, deadline != kNo<EventId>}; }
};

struct Sender {
  ClientId client = kNo<ClientId>;
  Slot slot{};
  uint16_t unused = 0;

  bool operator==(const Sender&) const = default;
};

/// A change on its way from a primary to a replica or to the disk. One with no key only marks how far the stream
/// had got at its sender's latest command.
struct Write {
  StoreId to{};
  /// The changes of one command arrive together.
  uint16_t ends_batch = 0;
  KeyId key{};
  Entry entry;
  /// The task whose command it was, for WAIT. None stands for everybody: it is part of a full copy.
  Sender sender;
};

/// A subscription that a server knows of.
struct Listener {
  ClientId client{};
  Slot slot{};
  StoreId store{};
  KeyId channel{};
};

/// A command that waits on a server.
struct Blocked {
  Event request;
  StoreId store{};
  /// It waits for replicas, and not for another client.
  bool awaits_replicas = false;
  uint8_t unused = 0;
  /// The end of its own wait, if that has one.
  EventId deadline = kNo<EventId>;
  /// The key that must change first, if the command has named one.
  KeyId awaits = kNo<KeyId>;
};

struct Store {
  /// It is a replica or a disk, and takes the primary's writes.
  bool follows = false;
  /// Partitions between it and the primary.
  uint8_t cuts = 0;
  /// When the primary was lost, another replica had more of its writes.
  bool is_behind = false;
  uint8_t unused = 0;
  /// Batches that would have arrived but for a partition.
  uint32_t held_back = 0;
};

struct Node {
  static constexpr uint8_t kNone = 0xff;
  /// Which of the node's stores is the primary, and which the old primary of a split brain.
  uint8_t primary = 0;
  uint8_t old_primary = kNone;
  bool is_up = true;
  /// The replicas on the old primary's side of the split, which go on acknowledging its writes.
  uint8_t loyal_replicas = 0;
  std::array<uint8_t, 4> unused{};
  /// How far jumps have put the primary's wall clock ahead of its replicas'.
  Range lead;
};

/// A lock and the stock that it guards.
struct Lock {
  uint32_t holders = 0;
  /// Contenders in the middle of a round.
  uint32_t interested = 0;
  int64_t stock = 0;
  int64_t sold = 0;
  int64_t highest_token = 0;
};

/// Which writes WAIT waits for. Until Redis 7.2 it was all that came before the connection's latest command.
enum class WaitRule : uint8_t { Undecided, OwnWrites, AllWrites };

struct Progress {
  static constexpr uint8_t kUnknown = 0xff;
  /// Workers, and faults under way. The recovery time counts only while there are none.
  uint32_t busy = 0;
  /// Contenders that have neither finished nor died.
  uint32_t present = 0;
  EventId recovery = kNo<EventId>;
  /// The end of the run's lingering, or the next step towards the newcomer.
  EventId ending = kNo<EventId>;
  uint16_t partitions_to_heal = 0;
  /// The property for which the probe has been sent.
  Property probing_for = kNo<Property>;
  bool is_over = false;
  /// For the faults that strike at a call or a cue: how many more may, or must.
  std::array<uint8_t, index(FaultKind::Interrupt) + 1> strikes_left{};
  /// How often the recovery time has begun again for a release that was still going on.
  uint16_t extensions = 0;
  /// These two only while release-frees is checked. The second is how often the run's first acquire waited.
  bool has_had_fault = false;
  uint8_t waits_when_free = kUnknown;
  WaitRule wait_rule = WaitRule::Undecided;
  uint8_t unused = 0;

  bool is_probing() const { return probing_for != kNo<Property>; }
};

struct State {
  Progress progress;
  Table<ClientId, Contender> contenders;
  Table<ProcessId, Process> processes;
  /// A row for each slot, with a column for each process.
  Table<TaskId, Task> tasks;
  Table<NodeId, Node> nodes;
  Table<StoreId, Store> stores;
  /// A row for each key, with a column for each store.
  std::vector<Entry> entries;
  Table<LockId, Lock> locks;
  std::vector<Write> backlog;
  std::vector<PendingInput> inbox;
  std::vector<Listener> listeners;
  /// In the order in which they came.
  std::vector<Blocked> blocked;
  /// While fairness is checked: the contenders that wait for a lock, in the order in which they began to.
  std::vector<ClientId> line;
  Table<EventId, Event> events;
  /// The unused places in `events`.
  std::vector<EventId> free_events;

  auto tables() {
    return std::tie(contenders, processes, tasks, nodes, stores, entries, locks, backlog, inbox, listeners, blocked,
                    line, events, free_events);
  }

  /// Every place that refers to an event.
  template <class Visit>
  void for_each_handle(Visit visit) {
    visit(progress.recovery);
    visit(progress.ending);
    for (Contender& contender : contenders) visit(contender.next);
    for (Task& task : tasks) {
      for (EventId* handle : {&task.beat, &task.sleep, &task.echo, &task.timeout, &task.interrupt}) visit(*handle);
    }
    for (Entry& entry : entries) visit(entry.deadline);
    for (Write& write : backlog) visit(write.entry.deadline);
    for (Blocked& command : blocked) visit(command.deadline);
  }
};

}  // namespace locklab
