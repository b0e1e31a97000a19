#pragma once

#include "sim/cluster/stores.hpp"

namespace locklab {

/// A subscription that a server knows of.
struct Listener {
  ClientId client{};
  Slot slot{};
  StoreId store{};
  KeyId channel{};

  void for_each_reference(auto& visit) { visit(store, channel); }
};

/// The clients, as servers see them.
class Callers {
 public:
  virtual ~Callers() = default;
  /// For a request that the server has kept waiting: its reply; or that its server has gone.
  virtual void reply_to(const Event& request, ValueId value, const ChoiceId& origin) = 0;
  virtual void fail(const Event& request, const ChoiceId& origin) = 0;
  /// The request has begun to wait for another client.
  virtual void on_block(const Event& request) = 0;
  virtual void push(const Listener& listener, ValueId message) = 0;
  /// The reply to `request` tells the unknown time until `deadline`.
  virtual void on_time_left(const Event& request, EventId deadline, const ChoiceId& origin) = 0;
  /// Whether the task's latest write will never reach a replica. If so, its connection has gone too.
  virtual void set_lost_write(Sender sender, bool is_lost) = 0;
  virtual bool has_lost_write(Sender sender) const = 0;
};

/// The servers, as clients see them: the models, or real ones in their place.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Gives the reply; or none, if that comes later, through the Callers.
  virtual ValueId serve(StoreId store, const Event& request, const ChoiceId& origin) = 0;
  /// The task waits for no reply any more. Unless it `closes` its connections, it may send more on them.
  virtual void withdraw(ProcessId process, Slot slot, bool closes) = 0;
};

}  // namespace locklab
