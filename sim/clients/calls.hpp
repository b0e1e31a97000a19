#pragma once

#include "sim/base/memo.hpp"
#include "sim/clients/task.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/code/actions.hpp"

namespace locklab {

/// The replies that no server model gives.
struct ClientReplies {
  explicit ClientReplies(Symbols& symbols);
  void for_each_reference(auto& visit) { visit(timeout, interrupted, down, busy, reset, yes, no); }

  ValueId timeout, interrupted, down, busy, reset, yes, no;
};

/// What a client library does for a call: it sends the requests, collects the replies, and gives up in time.
/// Messages to subscribers arrive here too.
class Calls final : public Callers, private Environment {
 public:
  /// With `merges_replies`, a fan-out's replies arrive as one event, when none can time out or be interrupted.
  Calls(const Environment& environment, Workload& workload, Faults& faults, TaskTable& tasks, bool merges_replies);
  /// `backend` serves the requests, and is the cluster's own unless it `is_remote`.
  void connect(Cluster& cluster, Backend& backend, bool is_remote);

  void call(ClientId client, const Action& action);
  /// The task is gone. Its requests still arrive. Unless it `closes`, a silent node may yet keep them.
  void hang_up(ProcessId process, Slot slot, bool closes = true);
  /// The task's connections close. Its servers hear of that later.
  void disconnect(ProcessId process, Slot slot);
  void unsubscribe(ProcessId process, Slot slot);
  /// The network resets a connection. `label` names the choice of what becomes of a message that is on its way.
  void reset(ProcessId process, Slot slot, NodeId node, const ChoiceId& label);
  /// Takes a request that nobody waits for off its link.
  void withdraw(EventId request);

  const ClientReplies& replies() const { return replies_; }
  size_t remembered() const { return sorted_replies_.size(); }
  /// Before a garbage collection.
  void mark(SymbolMarks& marks);

  void reply_to(const Event& request, ValueId value, const ChoiceId& origin) override;
  void fail(const Event& request, const ChoiceId& origin) override;
  void on_block(const Event& request) override;
  void push(const Listener& listener, ValueId message) override;
  void on_time_left(const Event& request, EventId deadline, const ChoiceId& origin) override;
  void set_lost_write(Sender sender, bool is_lost) override;
  bool has_lost_write(Sender sender) const override { return tasks_.of(sender).has_lost_write; }

 private:
  struct SortedReplies {
    ValueId list;
    bool orders_names;
  };

  // In calls.cpp: a call, from its sending to its answer.
  void send(Task& task, Event request, const ChoiceId& label);
  void arm(Task& task, const Action& action, const ChoiceId& label);
  void set_timeout(Task& task, Slot slot, Duration beyond, const ChoiceId& label);
  void on_request(Event request, ChoiceId origin);
  void await_node(const Event& request, const ChoiceId& origin);
  void repeat(const Event& request, const ChoiceId& origin);
  ValueId serve(const Event& request, const ChoiceId& origin);
  bool finds_reset(const Event& request);
  ValueId reject(const Event& request, StoreId store, ValueId error, bool was_blocked = false);
  void on_reply(Event reply, ChoiceId origin);
  void collect(Task::Call& call, ValueId reply);
  SortedReplies sort_in(ValueId list, ValueId reply) const;
  bool is_decided(const Task::Call& call) const;
  ValueId end_call(Task::Call& call);
  void answer(Task& task, Slot slot);
  void lose(const Event& message, TraceEvent::Kind kind, FaultKind fault);
  void notice_loss(const Event& message, const ChoiceId& origin);
  void emit(TraceEvent::Kind kind, const Event& message, FaultKind fault = kNo<FaultKind>);

  // In connections.cpp: giving up, closing, and subscriptions.
  CallOrder call_order() const;
  bool overtakes_after_timeout();
  void on_give_up(const Event& event);
  void stop_waiting(ProcessId process, Slot slot, bool closes);
  void stop_awaiting(EventId id, Event request);
  Event closed(const Event& message) const;
  void abandon_timed_out(ProcessId process, Slot slot, NodeSet nodes = ~NodeSet{});
  void post_one_way(const Event& message, Duration after = {});
  void on_disconnect(Event event, ChoiceId origin);
  void close_on_server(const Event& event);
  bool outruns_reset(const ChoiceId& label);
  void fail_call(Task& task, Slot slot, NodeId node, const ChoiceId& label);
  bool lose_some_requests(ProcessId process, Slot slot, NodeId node, const ChoiceId& label);
  void on_push(Event push, ChoiceId origin);
  void stop_listening(ProcessId process, Slot slot, bool by_its_task);
  void drop_pushes(ProcessId process, Slot slot);

  Workload& workload_;
  Faults& faults_;
  TaskTable& tasks_;
  Cluster* cluster_ = nullptr;
  Backend* backend_ = nullptr;
  bool is_remote_ = false;
  const bool merges_replies_;
  const bool has_delays_ = can_delay_messages(config);
  const bool has_call_faults_ = can_hit_calls(config);
  CallOrder& chosen_order_ = kernel.state().allocate<Slot>(1, CallOrder::Either).front();
  ClientReplies replies_;
  Memo<SortedReplies> sorted_replies_;
};

}  // namespace locklab
