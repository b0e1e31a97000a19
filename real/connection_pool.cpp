#include "real/connection_pool.hpp"
#include "real/redis/connection.hpp"
#include "results/text.hpp"

namespace locklab {

void ConnectionPool::observe(const TraceEvent& fact) {
  using Kind = TraceEvent::Kind;
  if (fact.kind == Kind::Pushed) pushes_.push_back(fact);
  if (fact.kind == Kind::Unsubscribed) {
    if (auto subscriber = subscribers_.extract({fact.client, fact.slot})) subscriber.mapped().line->hang_up();
  }
  // Signing in is a command, and a WAIT on Redis 7.0 awaits every write before its connection's last command.
  if (fact.kind == Kind::Blocked) connection_of(fact);
  if (fact.kind == Kind::Disconnected) {
    if (auto line = connections_.extract(whose(fact))) line.mapped()->hang_up();
  }
  // A call that is given up closes its connection, and a new task has one of its own.
  if ((fact.kind == Kind::GaveUpCall || fact.kind == Kind::TaskBegan) && !world_.setup.is_format_1) {
    for (const StoreId store : ids(world_.state.stores)) connections_.erase({store, fact.client, fact.slot, ""});
  }
  const bool has_gone = fact.kind == Kind::Stopped || fact.kind == Kind::StaleEnded ||
                        (fact.kind == Kind::Deposed && world_.state.nodes[fact.node].old_primary == Node::kNone);
  if (!has_gone) return;
  std::erase_if(connections_, [&](const auto& entry) { return std::get<StoreId>(entry.first) == fact.store; });
  // The clients of a consensus service set their watches again.
  if (world_.server_kind().nature == Nature::Consensus) return;
  std::erase_if(subscribers_, [&](const auto& entry) { return entry.second.store == fact.store; });
}

std::tuple<StoreId, ClientId, Slot, std::string> ConnectionPool::whose(const TraceEvent& fact) const {
  return {fact.store, fact.client, fact.slot, world_.symbols.commands[fact.command].connection};
}

Connection& ConnectionPool::connection_of(const TraceEvent& fact) {
  auto place = whose(fact);
  const bool has_name = !std::get<std::string>(place).empty();
  if (fact.is_unheeded && !has_name) std::get<Slot>(place) = kNo<Slot>;
  std::unique_ptr<Connection>& line = connections_[place];
  // The model names a connection only when it first needs to, and it is the one that the task has had all along.
  if (!line && has_name && !fact.is_unheeded) {
    if (auto nameless = connections_.extract({fact.store, fact.client, fact.slot, ""}))
      line = std::move(nameless.mapped());
  }
  if (!line) line = connect_(fact.store);
  return *line;
}

Value ConnectionPool::subscribe(const TraceEvent& executed, const Command& command) {
  std::unique_ptr<Connection> line = connect_(executed.store);
  Value reply = line->listen(command);
  const Slot slot = executed.effect->subscription;
  const bool is_wanted = std::ranges::any_of(world_.state.listeners, [&](const Listener& listener) {
    return listener.client == executed.client && listener.slot == slot;
  });
  if (is_wanted && !subscribers_.contains({executed.client, slot})) {
    subscribers_.emplace(std::pair(executed.client, slot), Subscriber{executed.store, std::move(line)});
  } else {
    line->hang_up();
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
  if (!world_.server_kind().own_wait(world_.symbols.commands[executed.command]))
    return connection_of(executed).run(command);
  return connection_of(executed).run_at_once(command, world_.symbols.values[executed.value]);
}

void ConnectionPool::check_messages(StoreId store) {
  for (const TraceEvent& push : std::exchange(pushes_, {})) {
    const std::optional<Value> real = subscribers_.at({push.client, push.slot}).line->next_message(kPatience);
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
