#pragma once

#include "sim/kernel/event_loop.hpp"

namespace locklab {

/// The order of messages, and TCP's way with those that cannot get through. A link carries one task's requests to
/// one node, or one subscription's messages from it. Only its first message can be waiting for the link or for the
/// node; those behind it wait for their turn.
class Links {
 public:
  enum class Arrival : uint8_t { Arrives, IsHeld, IsLost };

  explicit Links(EventLoop& loop);

  /// For a message that has fired. If another is ahead of it on its link, the two are swapped, and `message` is
  /// then that one. Unless the result is IsHeld, the caller must call `leave`.
  Arrival arrive(Event& message, ChoiceId& origin);
  void leave(const Event& message);
  /// How many messages are on the link of this one.
  uint16_t count(const Event& message) const;

  /// Keeps a message that has just fired from arriving until it is resumed.
  EventId hold(const Event& message, const ChoiceId& origin);
  void resume(EventId id, Range delay, Duration backoff = {});
  /// Sends a held message again, now that its link is back. It has waited for at most `waited`.
  void resend(EventId id, Duration waited);

  /// Cuts a process off from some nodes for `length`, after which a Heal event fires.
  void cut(ProcessId process, NodeSet nodes, Range length, const ChoiceId& label);
  void heal(const Event& heal, Duration waited);
  NodeSet cut_from(ProcessId process) const { return cuts_[process].nodes; }
  bool is_cut(const Event& message) const {
    return (cut_from(loop_.process_of(message.client)) & just(message.node)) != 0;
  }
  bool loses_at_once(const Event& message) const { return loop_.topology().drops_when_cut && is_cut(message); }
  /// The cuts that are under way or may yet come. While there are none, no call needs a timeout for their sake.
  uint32_t cuts_to_heal() const { return cuts_to_heal_; }
  void set_cuts_to_heal(uint32_t cuts) { cuts_to_heal_ = cuts; }

  /// The connections to a node have gone with it, and perhaps its subscriptions too.
  void close(NodeId node, bool with_subscriptions);
  /// The requests that a silent node has kept waiting go on their way.
  void reopen(NodeId node);

 private:
  struct Cuts {
    NodeSet nodes = 0;
    void for_each_reference(auto& visit) { visit(nodes); }
  };

  bool shares_link(const Event& other, const Event& message) const;
  bool trade_with_first(Event& message, ChoiceId& origin);

  EventLoop& loop_;
  Records<ProcessId, Cuts> cuts_;
  uint32_t& cuts_to_heal_;
};

}  // namespace locklab
