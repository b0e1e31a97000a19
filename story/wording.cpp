#include "story/wording.hpp"

#include <fmt/format.h>

namespace locklab {
namespace {

using Kind = TraceEvent::Kind;

std::string reply_in_words(const Value& reply) {
  if (reply.failed() && reply.text == "timeout") return "a timeout";
  if (reply.failed()) return reply.text == "interrupted" ? "an interruption" : "an error";
  return in_words(reply);
}

/// A fan-out's replies are sorted, so equal ones are neighbours.
std::string replies_in_words(const std::vector<Value>& replies) {
  std::vector<std::string> groups;
  for (auto first = replies.begin(); first != replies.end();) {
    const auto count = std::count(first, replies.end(), *first);
    groups.insert(groups.begin(),
                  fmt::format("{} from {}", reply_in_words(*first), counted(static_cast<uint64_t>(count), "node")));
    first += count;
  }
  return listed(groups);
}

}  // namespace

void Wording::note_task(const TraceEvent& began) {
  tasks_[{began.client, began.slot}] = world_.symbols.values[began.value].text;
}

void Wording::note_call(const TraceEvent& sent) {
  fan_outs_.erase({sent.client, sent.slot});
  if (sent.node == kNo<NodeId>) fan_outs_.insert({sent.client, sent.slot});
}

std::string Wording::name(StoreId store) const {
  return world_.setup.name(world_.stores.node_of(store), world_.stores.which(store));
}

std::string Wording::caller(const TraceEvent& event) const {
  const auto task = tasks_.find({event.client, event.slot});
  return task == tasks_.end() ? name(event.client) : name(event.client) + "'s " + task->second;
}

std::string Wording::nickname(const TraceEvent& event) const {
  return name(event.client) + "'s " +
         world_.setup.server().wording.nickname(world_.symbols.commands[event.command].words);
}

std::string Wording::key_of(const TraceEvent& event) const {
  const bool is_the_lock =
      !world_.setup.server().wording.lock_is_one_key || (event.key == KeyId{} && world_.setup.workload.keys == 1);
  return name(event.owner) + "'s " + world_.setup.server().wording.lease +
         (is_the_lock ? "" : " " + world_.symbols.keys[event.key].name);
}

std::string Wording::ends_of_cut(const TraceEvent& event) const {
  if (event.client == kNo<ClientId>) return name(event.store) + " to its primary";
  std::vector<std::string> nodes;
  for (const NodeId node : Ids<NodeId>(world_.setup.servers.nodes)) {
    if ((event.nodes & just(node)) != 0) nodes.push_back(primary(node));
  }
  return process(event.client) + " to " + listed(nodes);
}

std::string Wording::sentence(const TraceEvent& event) const {
  if (event.kind == Kind::Injected) {
    return fmt::format(fmt::runtime(spec_of(event.fault).words.sentence),
                       fmt::arg("client", event.client != kNo<ClientId> ? process(event.client) : ""),
                       fmt::arg("node", event.node != kNo<NodeId> ? primary(event.node) : ""));
  }
  if (event.kind == Kind::Cut) return "a partition cuts the link from " + ends_of_cut(event);
  if (event.kind == Kind::Healed) return "the link from " + ends_of_cut(event) + " is back";
  if (event.kind != Kind::Jumped) return event.client != kNo<ClientId> ? about_call(event) : about_server(event);
  const std::string machine = event.client != kNo<ClientId> ? process(event.client) : primary(event.node);
  const std::string size = in_words(abs(Duration(event.amount)));
  if (event.fault == FaultKind::ClockSkew) {
    return fmt::format("{}'s clock is {} {} the old primary's", machine, size,
                       event.amount < 0 ? "behind" : "ahead of");
  }
  return fmt::format("{}'s clock jumps {} by {}", machine, event.amount < 0 ? "back" : "forward", size);
}

std::string Wording::about_call(const TraceEvent& event) const {
  const std::string how = event.fault == FaultKind::Partition ? " in the partition" : "";
  switch (event.kind) {
    case Kind::Sent:
      return fmt::format("{} sends {}", caller(event),
                         world_.setup.server().wording.describe(world_.symbols.commands[event.command].words));
    case Kind::Blocked: return fmt::format("{} keeps {} waiting", name(event.store), nickname(event));
    case Kind::Executed:
      return fmt::format("{} runs {}: {}", name(event.store), nickname(event),
                         in_words(world_.symbols.values[event.value]));
    case Kind::Rejected:
      if (event.value == world_.calls.replies().reset)
        return nickname(event) + " fails, since its connection has been reset";
      if (event.store != kNo<StoreId>) {
        return fmt::format("{} answers {} with an error, and does nothing", name(event.store), nickname(event));
      }
      return fmt::format("{} is down, so {} fails", primary(event.node), nickname(event));
    case Kind::RequestDelayed:
      if (event.fault == FaultKind::Partition)
        return fmt::format("{} to {} is held up{}", nickname(event), primary(event.node), how);
      return world_.stores[event.node].is_up
                 ? fmt::format("{} waits behind an earlier request", nickname(event))
                 : fmt::format("{} is down, and does not answer {}", primary(event.node), nickname(event));
    case Kind::ReplyDelayed:
      return fmt::format("{}'s reply to {} is held up{}", primary(event.node), name(event.client), how);
    case Kind::RequestLost: return fmt::format("{} to {} is lost{}", nickname(event), primary(event.node), how);
    case Kind::ReplyLost:
      return fmt::format("{}'s reply to {} is lost{}", primary(event.node), name(event.client), how);
    default: return about_client(event);
  }
}

std::string Wording::about_client(const TraceEvent& event) const {
  const std::string who = name(event.client);
  switch (event.kind) {
    case Kind::WorkEnded: return who + " finishes its work";
    case Kind::Aborted: return who + " abandons its work";
    case Kind::Unconfirmed: return who + " cannot confirm its lock, and drops its write";
    case Kind::Heard:
      return fmt::format("{} gets the message {}", who, in_words(world_.symbols.values[event.value]));
    case Kind::Disconnected:
      return fmt::format("{} finds {}'s connection closed, and rolls back", name(event.store), who);
    case Kind::PushLost: return fmt::format("a message to {} is lost in the partition", who);
    case Kind::PushDelayed: return fmt::format("a message to {} is held up", who);
    case Kind::GaveUpSession:
      return fmt::format("{} has heard nothing for too long, and gives its {} up", who,
                         world_.setup.server().wording.lease);
    case Kind::RecoveryBegan:
      if (!spec_of(event.property).needs.recovery_time)
        return "everybody has finished, and a second later one more client tries the lock";
      return fmt::format("nobody has worked for {}, so one more client tries the lock",
                         in_words(world_.setup.recovery_time()));
    case Kind::StockRead: return fmt::format("{} reads the stock: {}", who, event.amount);
    case Kind::ReadRefused: return fmt::format("the guard refuses {}'s read: it has seen a higher token", who);
    case Kind::StockWritten: return fmt::format("{} sells one, and writes the stock: {}", who, event.amount);
    case Kind::WriteRefused:
      return fmt::format("the {} guard refuses {}'s write: no sale", name_of(world_.setup.resource->guard), who);
    case Kind::Paused: return process(event.client) + " pauses";
    case Kind::PauseEnded: return process(event.client) + " wakes";
    case Kind::Crashed: return process(event.client) + " crashes";
    default: invariant_broken("every event about a client has its words");
  }
}

std::string Wording::about_server(const TraceEvent& event) const {
  const std::string server = world_.stores.is_disk(event.store) ? primary(event.node) : name(event.store);
  switch (event.kind) {
    case Kind::Expired: return fmt::format("{} expires on {}", key_of(event), server);
    case Kind::Evicted: return fmt::format("{} is short of memory, and evicts {}", server, key_of(event));
    case Kind::Copied:
      return world_.stores.is_disk(event.store) ? server + " saves a write to its disk"
                                                : "a write reaches " + server;
    case Kind::Saved: return server + " saves a snapshot";
    case Kind::ServerCrashed:
      if (event.fault == FaultKind::Failover) return server + " loses its leader";
      return fmt::format("{} goes down (persistence: {})", server,
                         name_of(world_.setup.faults[FaultKind::Restart].persistence));
    case Kind::ServerRestarted: return server + " is back, with what it had saved";
    case Kind::Deposed: return deposition(event);
    case Kind::Promoted: return server + " takes over, with what had reached it";
    case Kind::StaleEnded: return fmt::format("nobody reaches {} any more", server);
    default: invariant_broken("every event about a server has its words");
  }
}

std::string Wording::deposition(const TraceEvent& event) const {
  std::vector<std::string> loyal;
  for (const ProcessId process : ids(world_.setup.clients)) {
    if ((world_.stores.stale_at(process) & just(event.node)) != 0) {
      loyal.push_back(world_.setup.name(process));
    }
  }
  if (loyal.empty()) return fmt::format("the primary, {}, is lost", name(event.store));
  if (const uint32_t replicas = world_.stores[event.node].loyal_replicas; replicas != 0)
    loyal.push_back(fmt::format("{} of its replicas", replicas));
  return fmt::format("the primary, {}, is cut off from all but {}", name(event.store), listed(loyal));
}

std::string Wording::answer(const TraceEvent& answered, bool has_reply) const {
  if (answered.value == kNo<ValueId>) {
    return caller(answered) + (has_reply ? " gets its reply" : " stops waiting for a reply");
  }
  const Value& reply = world_.symbols.values[answered.value];
  const bool is_fan_out = fan_outs_.contains({answered.client, answered.slot});
  return caller(answered) + " gets " + (is_fan_out ? replies_in_words(reply.items) : reply_in_words(reply));
}

std::string Wording::outcome(const TraceEvent& event) const {
  switch (event.kind) {
    case Kind::Acquired:
      return event.amount == 0 ? "holds the lock"
                               : fmt::format("holds the lock with fencing token {}", event.amount);
    case Kind::Denied: return event.amount == 0 ? "gives up" : "will try again";
    case Kind::TimerRead: return event.amount == 0 ? "is in time" : "finds its time is up";
    default: return "learns that its lock is gone";
  }
}

std::string Wording::label(const TraceEvent& event) const {
  switch (event.kind) {
    case Kind::Sent: return world_.setup.server().wording.caption(world_.symbols.commands[event.command].words);
    case Kind::Executed:
      return world_.symbols.values[event.value].failed() ? "error" : in_words(world_.symbols.values[event.value]);
    case Kind::Rejected: return "error";
    case Kind::Answered:
      return event.value == world_.calls.replies().timeout       ? "timeout"
             : event.value == world_.calls.replies().interrupted ? "interrupted"
                                                                 : "";
    case Kind::Aborted: return "aborts";
    case Kind::Blocked: return "waits";
    case Kind::RequestDelayed:
    case Kind::ReplyDelayed:
    case Kind::PushDelayed: return "held up";
    case Kind::GaveUpSession: return "gives up";
    case Kind::Saved: return "snapshot";
    case Kind::Disconnected: return "rolls back";
    case Kind::Unconfirmed: return "no write";
    case Kind::Heard: return "message";
    case Kind::Expired:
      return world_.symbols.keys[event.key].scope == Key::Scope::Lease ? key_of(event) + " expires" : "expires";
    case Kind::Evicted: return "evicted";
    case Kind::StockRead: return fmt::format("reads {}", event.amount);
    case Kind::StockWritten: return fmt::format("writes {}", event.amount);
    case Kind::ReadRefused: return "read refused";
    case Kind::WriteRefused: return "write refused";
    case Kind::Paused: return "pauses";
    case Kind::PauseEnded: return "wakes";
    case Kind::Crashed: return "crashes";
    case Kind::Cut: return "cut off";
    case Kind::ServerCrashed: return "restarts";
    case Kind::Deposed: return "fails";
    case Kind::Promoted: return "promoted";
    case Kind::Jumped:
      return fmt::format("clock {}{}", event.amount < 0 ? "" : "+", in_words(Duration(event.amount)));
    case Kind::Injected: return spec_of(event.fault).words.label;
    case Kind::Violation: return violation(event).label;
    default: return "";
  }
}

std::string Wording::what_is_left(const TraceEvent& broken) const {
  for (const NodeId node : Ids<NodeId>(world_.setup.servers.nodes)) {
    const Entry entry = world_.stores.peek(world_.stores.primary_of(node),
                                           id_at<KeyId>(index(world_.workload.role(broken.client).lock)));
    if (!entry.exists() || entry.writer == broken.client) continue;
    return fmt::format(": {}'s key {}", name(entry.writer),
                       entry.deadline == kNo<EventId> ? "has no TTL" : "is still there");
  }
  return "";
}

Explanation Wording::violation(const TraceEvent& broken) const {
  return world_.explain(broken, {.command = broken.command != kNo<CommandId> ? nickname(broken) : "",
                                 .verb = broken.value == kNo<ValueId>                ? "removed"
                                         : world_.setup.server().releases_by_writing ? "changed"
                                         : broken.amount != 0                        ? "overwrote"
                                                                                     : "changed the expiry of",
                                 .leftover = what_is_left(broken)});
}

std::string Wording::cause(const TraceEvent& event, ClientId owner, bool has_clock_jumped) const {
  // What a transaction loses is its lock on a row, and not the row.
  const bool is_in_transaction = world_.setup.server().failure.has_connection_locks &&
                                 (event.key == kNo<KeyId> || !world_.symbols.keys[event.key].is_stored());
  const std::string key = name(owner) + "'s " + (is_in_transaction ? "lock" : world_.setup.server().wording.lease);
  switch (event.kind) {
    case Kind::Evicted: return fmt::format("{} evicted {}", name(event.store), key);
    case Kind::ServerCrashed: return fmt::format("{} lost {} in a restart", name(event.store), key);
    case Kind::Promoted: return key + " had not reached the replica that took over";
    case Kind::Executed: return fmt::format("{} removed {}", nickname(event), key);
    default: break;
  }
  if (has_clock_jumped) return fmt::format("{} expired after {}'s clock jumped", key, name(event.store));
  if (!world_.stores[event.node].is_up) return key + " expired while the node was down";
  const ProcessId process = world_.kernel.process_of(owner);
  if (world_.kernel.inbox.is_paused(process))
    return fmt::format("{} expired while {} was paused", key, name(owner));
  if (world_.kernel.links.cut_from(process) != 0)
    return fmt::format("{} expired while {} was cut off", key, name(owner));
  return fmt::format("{} expired before {} had finished", key, name(owner));
}

std::string Wording::cause_without_loss() const {
  for (const NodeId node : Ids<NodeId>(world_.setup.servers.nodes)) {
    if (world_.stores[node].is_split()) return "the old primary and the new one each granted it";
  }
  return "";
}

std::string Wording::overlap(ClientId first, ClientId second, Duration length, const std::string& cause) const {
  return fmt::format("{} and {} both held the lock {}{}", name(first), name(second),
                     length == 0ms ? "at one instant" : "for " + in_words(length),
                     cause.empty() ? "" : ": " + cause);
}

}  // namespace locklab
