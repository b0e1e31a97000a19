#include "real/lockstep/connection_pool.hpp"
#include "real/redis/connection.hpp"
#include "results/text.hpp"

namespace locklab {

void ConnectionPool::observe(const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  if (event.kind == Kind::Pushed) pushes_.push_back(event);
  if (event.kind == Kind::Unsubscribed) {
    if (auto subscriber = subscribers_.extract({event.client, event.slot}))
      subscriber.mapped().connection->hang_up();
  }

  if (event.kind == Kind::Disconnected) {
    if (auto connection = connections_.extract(whose(event))) connection.mapped()->hang_up();
  }
  // A call that is given up closes its connection, and a new task has one of its own.
  if ((event.kind == Kind::GaveUpCall || event.kind == Kind::TaskBegan) && !world_.setup.is_format_1) {
    for (const StoreId store : world_.stores.all()) connections_.erase({store, event.client, event.slot, ""});
  }
  const bool has_gone = event.kind == Kind::ServerCrashed || event.kind == Kind::StaleEnded ||
                        (event.kind == Kind::Deposed && !world_.stores[event.node].is_split());
  if (!has_gone) return;
  std::erase_if(connections_, [&](const auto& entry) { return std::get<StoreId>(entry.first) == event.store; });
  if (world_.setup.server().failure.resumes_sessions) return;
  std::erase_if(subscribers_, [&](const auto& entry) { return entry.second.store == event.store; });
}

std::tuple<StoreId, ClientId, Slot, std::string> ConnectionPool::whose(const TraceEvent& event) const {
  return {event.store, event.client, event.slot, world_.symbols.commands[event.command].connection};
}

Connection& ConnectionPool::connection_of(const TraceEvent& event) {
  auto place = whose(event);
  const bool has_name = !std::get<std::string>(place).empty();
  if (event.is_unheeded && !has_name) std::get<Slot>(place) = kNo<Slot>;
  std::unique_ptr<Connection>& connection = connections_[place];
  // The model names a connection only when it first needs to, and it is the one that the task has had all along.
  if (!connection && has_name && !event.is_unheeded) {
    if (auto nameless = connections_.extract({event.store, event.client, event.slot, ""}))
      connection = std::move(nameless.mapped());
  }
  if (!connection) {
    connection = connect_(event.store);
    unused_.insert(connection.get());
  }
  return *connection;
}

Value ConnectionPool::subscribe(const TraceEvent& executed, const Command& command) {
  std::unique_ptr<Connection> connection = connect_(executed.store);
  Value reply = connection->listen(command);
  const Slot slot = executed.effect->subscription;
  const bool is_wanted = std::ranges::any_of(world_.cluster.channels.listeners(), [&](const Listener& listener) {
    return listener.client == executed.client && listener.slot == slot;
  });
  if (is_wanted && !subscribers_.contains({executed.client, slot})) {
    subscribers_.emplace(std::pair(executed.client, slot), Subscriber{executed.store, std::move(connection)});
  } else {
    connection->hang_up();
  }
  return reply;
}

// A command that blocks is sent when the model's wait ends.
Value ConnectionPool::send(const TraceEvent& executed, const Command& command) {
  for (const Command& chore : executed.effect->housekeeping) {
    comparison_.remark(executed.store, "the server may do this by itself, so locklab does", as_typed(chore),
                       as_shown(connection_of(executed).run(chore)));
  }
  if (executed.effect->subscribes != kNo<KeyId>) return subscribe(executed, command);
  unused_.erase(&connection_of(executed));
  if (!world_.setup.server().own_wait(world_.symbols.commands[executed.command]))
    return connection_of(executed).run(command);
  return connection_of(executed).run_at_once(command, world_.symbols.values[executed.value]);
}

void ConnectionPool::check_messages(StoreId store) {
  for (const TraceEvent& push : std::exchange(pushes_, {})) {
    const std::optional<Value> real = subscribers_.at({push.client, push.slot}).connection->next_message(kPatience);
    const Value& model = world_.symbols.values[push.value];
    if (real != model) comparison_.disagree(store, "a message", as_shown(model), real ? as_shown(*real) : "none");
    comparison_.remark(store, "a message goes to " + world_.setup.name(push.client) + ": " + as_shown(model));
  }
}

Value ConnectionPool::run(const TraceEvent& executed, const Command& command) {
  const Value& model = world_.symbols.values[executed.value];
  if (model.failed() && model.text == kConnectionLost) {
    comparison_.remark(executed.store,
                       world_.setup.name(executed.client) + "'s connection went with the server (not sent)");
    return model;
  }
  Value real = as_modelled(command, send(executed, command));
  comparison_.check_reply(executed, real);
  check_messages(executed.store);
  return real;
}

}  // namespace locklab
