#pragma once

#include "sim/world/world.hpp"

// What the parts of the world ask of each other. Each namespace has the file of its name.

/// Rounds of acquire, work and release; mutual exclusion.
namespace locklab::workload {
void plan_starts(World& w);
void start_round(World& w, ClientId client);
void run_acquire(World& w, ClientId client);
void run_release(World& w, ClientId client);
void on_return(World& w, ClientId client, const Action& action);
void on_lost(World& w, ClientId client);
void end_work(World& w, ClientId client);
/// The contender has finished or died.
void retire(World& w, ClientId client, Stage stage);
/// Whether the contender has nothing more to do if its acquire or release returns as in `action`.
bool would_finish(const World& w, ClientId client, const Action& action);
}  // namespace locklab::workload

/// Client processes: their cues, tasks and timers.
namespace locklab::processes {
/// Has the process handle the cue now, unless it is paused or pauses.
void offer(World& w, const PendingInput& cue);
/// Has the process handle the cue as soon as the code that is running now waits.
void follow_with(World& w, const PendingInput& cue);
void withdraw_cues(World& w, ProcessId process, Slot slot);
void run(World& w, ClientId client, Input input);
void on_alarm(World& w, const Event& alarm);
/// The reply to `request` tells the unknown time until `deadline`.
void set_echo(World& w, const Event& request, EventId deadline, const ChoiceId& origin);
/// A pause comes between a reply and a sleep for the time that it told.
void drop_echoes(World& w, ProcessId process);
/// Handles the process's waiting cues in order, until none is left or it pauses.
void drain(World& w, ProcessId process);
void kill(World& w, ProcessId process);
/// Drops the history of a process in which nothing more can run, so that it no longer tells states apart.
void forget_if_done(World& w, ProcessId process);
}  // namespace locklab::processes

/// Tasks that keep a session alive, and give it up when they hear nothing.
namespace locklab::heartbeats {
/// The client has heard from its session, or has just begun it.
void note_contact(World& w, Task& task, Slot slot);
void send(World& w, const PendingInput& tick);
/// Gives whether the session lives on.
bool take_reply(World& w, const PendingInput& reply);
void give_up(World& w, const PendingInput& silence);
}  // namespace locklab::heartbeats

/// Calls, and the links that carry them.
namespace locklab::network {
void call(World& w, ClientId client, const Action& action);
void on_request(World& w, Event request, EventId id);
void on_reply(World& w, Event reply, EventId id);
void on_give_up(World& w, const Event& event);
void reply_to(World& w, const Event& request, ValueId value, const ChoiceId& origin);
/// The node is down, or the fault `error` strikes.
ValueId reject(World& w, const Event& request, StoreId store, bool was_blocked = false);
/// A node has gone while the command waited on it.
void fail_blocked(World& w, const Event& request, const ChoiceId& origin);
/// The task is gone. Its requests still arrive. Unless it `closes`, a silent node may yet keep them.
void hang_up(World& w, ProcessId process, Slot slot, bool closes = true);
/// The task's connections close. Its servers hear of that later.
void disconnect(World& w, ProcessId process, Slot slot);
void on_disconnect(World& w, Event event, EventId id);
}  // namespace locklab::network

/// The order of a link's messages, and TCP's way with those that cannot get through.
namespace locklab::links {
/// What becomes of a message that reaches the end of its way.
enum class Arrival : uint8_t { Arrives, IsHeld, IsLost };
/// It may turn into the first message of its link. One that is not held must then `leave` the link.
Arrival arrive(World& w, Event& message, ChoiceId& origin);
void leave(World& w, const Event& message);
bool is_cut(const World& w, const Event& message);
/// How many messages are on the link of this one.
uint16_t count(const World& w, const Event& message);
EventId hold(World& w, Event message, const ChoiceId& origin);
/// Runs a request that repeats, which stays the first on its link.
void repeat(World& w, const Event& request, const ChoiceId& origin);
/// Sends a held message again, now that its partition is over.
void resend(World& w, EventId id);
void on_heal(World& w, ProcessId process);
/// The connections to a machine have gone with it.
void on_outage(World& w, NodeId node);
void on_return(World& w, NodeId node);
}  // namespace locklab::links

/// Whose record a key or a part of it is; owner-release.
namespace locklab::records {
struct Ruling {
  /// For the entry that the change leaves.
  uint32_t ownership = 0;
  /// The client whose record it harms, if any.
  ClientId victim = kNo<ClientId>;
};
/// Before the change is made.
Ruling judge(World& w, const Entry& old, const Change& change, const Event& request);
void on_start(World& w, ClientId client);
void on_expire(World& w, const Entry& entry);
void note_reading(World& w, ClientId client, Duration wall_time);
}  // namespace locklab::records

/// Keys and their deadlines.
namespace locklab::servers {
/// The store that answers this process, or none while the node is down.
StoreId route(const World& w, ProcessId process, NodeId node);
/// What the command would do now.
const Effect& effect_of(World& w, StoreId store, const Event& request, const ChoiceId& origin = {});
/// Does it, and gives the reply.
ValueId execute(World& w, StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin,
                bool was_blocked = false);
/// A command that the server runs by itself. Gives whether it changed a key that has an owner.
bool run_own(World& w, StoreId store, CommandId command, const ChoiceId& origin);
/// A consensus service's leases do not run while it is down, and then begin again.
void stop_leases(World& w, StoreId store);
void renew_leases(World& w, StoreId store, const ChoiceId& origin);
/// Whether a timeline shows the key as a lock.
bool is_lock(const World& w, KeyId key, const Entry& entry);
/// The machine's process has ended, and with it all that it had in memory beside its keys.
void lose_memory(World& w, StoreId store);
void on_expire(World& w, const Event& expiry, EventId id);
/// Replaces an entry, and cancels its old deadline unless a copy still has it.
void put(World& w, StoreId store, KeyId key, Entry entry);
void release_deadline(World& w, NodeId node, KeyId key, EventId deadline);
/// Those that hold data. By name, since the numbers of keys depend on what ran before.
std::vector<KeyId> keys_in_order(const World& w, bool with_held = false);
}  // namespace locklab::servers

/// Commands that wait on a server for something to change.
namespace locklab::blocking {
/// With no effect, it waits for the Remote.
void park(World& w, StoreId store, const Event& request, const Effect* effect, const ChoiceId& origin);
/// The Remote's reply to the call that this task waits for.
void answer_from_outside(World& w, ClientId client, Slot slot, NodeId node, ValueId reply);
/// After each event: answers those that need wait no longer.
void retry(World& w, bool has_route_changed);
void on_run_out(World& w, EventId deadline);
/// The task waits for no reply any more.
void withdraw(World& w, ProcessId process, Slot slot);
}  // namespace locklab::blocking

/// Subscriptions, and the messages that servers push to them.
namespace locklab::channels {
void subscribe(World& w, const Listener& listener);
uint32_t count_listeners(const World& w, StoreId store, KeyId channel);
void send_to(World& w, const Listener& listener, ValueId message);
void publish(World& w, StoreId store, KeyId channel, ValueId message);
void on_push(World& w, Event push, EventId id);
void unsubscribe(World& w, ProcessId process, Slot slot);
}  // namespace locklab::channels

/// The line of waiting contenders; fairness. These do nothing unless it is checked.
namespace locklab::line {
void on_start(World& w, ClientId client);
/// Its acquire waits for more than a reply.
void on_wait(World& w, ClientId client);
/// The task's command waits on a server for another client.
void on_block(World& w, ClientId client, Slot slot);
void depend_on(World& w, ClientId client, Slot slot);
void on_acquired(World& w, ClientId client);
void leave(World& w, ClientId client);
}  // namespace locklab::line

/// The primary's writes on their way to replicas and to the disk.
namespace locklab::replication {
void send(World& w, NodeId node, std::span<const KeyId> keys, const ChoiceId& origin, Sender sender);
/// Whether the task's latest write will never reach a replica.
void note_write(World& w, Sender sender, bool is_lost);
/// The replicas that have all that this task has written on `store`.
uint32_t count_in_step(World& w, StoreId store, Sender sender);
uint32_t count_connected(const World& w, StoreId store);
/// After each of the task's commands on a primary.
void note_command(World& w, NodeId node, Sender sender);
/// The task's connection has closed, so WAIT on its next one does not cover what it has written.
void disown_writes(World& w, ProcessId process, Slot slot);
void on_copy(World& w, StoreId store);
void on_heal(World& w, StoreId store, const ChoiceId& origin);
void on_resend(World& w, Event resend);
/// After a write on the primary has been told.
void maybe_take_snapshot(World& w, NodeId node, const ChoiceId& origin);
void drop_backlog(World& w, NodeId node);
/// Makes `to` the same as `from`, or empty if `from` is none.
void overwrite(World& w, StoreId to, StoreId from);
/// Sends a replica all that its primary has.
void copy_whole(World& w, StoreId replica, const ChoiceId& origin);
void resync(World& w, NodeId node, const ChoiceId& origin);
}  // namespace locklab::replication

/// When faults strike, and those that hit clients and links.
namespace locklab::faults {
void plan(World& w);
void on_strike(World& w, const ChoiceId& label);
bool pauses_before(World& w, const PendingInput& cue);
/// A pause that may come at any time does all the same, and more, just before the end of the work.
inline bool may_pause_before_release(const World& w) { return w.fault(FaultKind::Pause).during == During::Release; }
bool hits_call(World& w, FaultKind kind, ClientId client, NodeId node, const ChoiceId& label);
void on_wake(World& w, ProcessId process, const ChoiceId& origin);
void on_heal(World& w, const Event& heal, const ChoiceId& origin);
void switch_off(World& w);
/// A fault has struck. One that lasts calls `recovery::begin_busy` too.
void count(World& w, FaultKind kind);
NodeId pick_node(World& w, const ChoiceId& label);
ProcessId pick_process(World& w, const ChoiceId& label);
/// Whether a fault that can hit either kind of machine hits a server.
bool picks_server(World& w, const ChoiceId& label);
}  // namespace locklab::faults

/// Faults that hit servers. Each gives false if it finds nothing to hit.
namespace locklab::outages {
bool restart(World& w, const ChoiceId& label);
bool fail_over(World& w, const ChoiceId& label);
bool evict(World& w, const ChoiceId& label);
void on_reboot(World& w, NodeId node, const ChoiceId& origin);
void on_promote(World& w, NodeId node, const ChoiceId& origin);
void on_stale_end(World& w, NodeId node, const ChoiceId& origin);
}  // namespace locklab::outages

/// Each machine's clocks: drift, skew and jumps.
namespace locklab::clocks {
void plan(World& w);
Range stretch(Range nominal, uint32_t drift_ppm);
/// How long a timer or a TTL really lasts on this machine.
template <class Machine>
Range real(const World& w, Machine machine, Range nominal) {
  const Fault& drift = w.fault(FaultKind::ClockDrift);
  return drift.is_on() && drift.may_hit(machine) ? stretch(nominal, drift.drift_ppm) : nominal;
}
Duration read(World& w, ProcessId process, bool wall);
Duration read(World& w, NodeId node);
bool jump(World& w, const ChoiceId& label);
/// A replica takes over, and reads the deadlines by its own wall clock.
void change_hands(World& w, NodeId node, const ChoiceId& origin);
}  // namespace locklab::clocks

/// The resource and its guards; no-lost-update.
namespace locklab::stock {
void read(World& w, ClientId client);
void write(World& w, ClientId client);
}  // namespace locklab::stock

/// The recovery time, the probe and the end of a run; no-deadlock.
namespace locklab::recovery {
void restart(World& w);
void begin_busy(World& w);
void end_busy(World& w);
void on_run_out(World& w);
void on_linger_end(World& w);
/// Every contender has finished or died.
void on_all_gone(World& w);
/// One more client tries the lock, and has `limit` to get it.
void send_probe(World& w, Property property, Duration limit);
void on_probe_return(World& w, bool held);
}  // namespace locklab::recovery

/// Release-frees. These do nothing unless it is checked, and no fault has struck.
namespace locklab::releases {
void on_begin(World& w, ClientId client);
void on_limit(World& w, ClientId client);
void on_wait(World& w, ClientId client);
void on_acquired(World& w, ClientId client);
/// Once all have finished. Gives whether a newcomer is going to try the lock.
bool expects_newcomer(World& w);
void await_landing(World& w, uint32_t looks);
void send_newcomer(World& w);
}  // namespace locklab::releases

/// Memory, in a world that runs directly.
namespace locklab::sweep {
/// Forgets the commands, values and keys that the state no longer refers to.
void run(World& w);
}  // namespace locklab::sweep
