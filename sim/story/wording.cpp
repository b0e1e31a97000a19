#include "sim/story/wording.hpp"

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
  return world_.setup.name(world_.node_of(store), world_.which(store));
}

std::string Wording::caller(const TraceEvent& fact) const {
  const auto task = tasks_.find({fact.client, fact.slot});
  return task == tasks_.end() ? name(fact.client) : name(fact.client) + "'s " + task->second;
}

std::string Wording::nickname(const TraceEvent& fact) const {
  return name(fact.client) + "'s " +
         world_.setup.protocol.server->nickname(world_.symbols.commands[fact.command].words);
}

std::string Wording::key_of(const TraceEvent& fact) const {
  const bool is_the_lock =
      world_.server_kind().nature != Nature::Cache || (fact.key == KeyId{} && world_.setup.workload.keys == 1);
  return name(fact.owner) + "'s " + world_.server_kind().lease +
         (is_the_lock ? "" : " " + world_.symbols.keys[fact.key]);
}

std::string Wording::ends_of_cut(const TraceEvent& fact) const {
  if (fact.client == kNo<ClientId>) return name(fact.store) + " to its primary";
  std::vector<std::string> nodes;
  for (const NodeId node : ids(world_.state.nodes)) {
    if ((fact.nodes & just(node)) != 0) nodes.push_back(primary(node));
  }
  return process(fact.client) + " to " + listed(nodes);
}

std::string Wording::sentence(const TraceEvent& fact) const {
  if (fact.kind <= Kind::ReplyLost) return about_call(fact);
  if (fact.kind == Kind::Cut) return "a partition cuts the link from " + ends_of_cut(fact);
  if (fact.kind == Kind::Healed) return "the link from " + ends_of_cut(fact) + " is back";
  if (fact.kind != Kind::Jumped) return fact.client != kNo<ClientId> ? about_client(fact) : about_server(fact);
  const std::string machine = fact.client != kNo<ClientId> ? process(fact.client) : primary(fact.node);
  const std::string size = in_words(abs(Duration(fact.amount)));
  if (fact.fault == FaultKind::ClockSkew) {
    return fmt::format("{}'s clock is {} {} the old primary's", machine, size,
                       fact.amount < 0 ? "behind" : "ahead of");
  }
  return fmt::format("{}'s clock jumps {} by {}", machine, fact.amount < 0 ? "back" : "forward", size);
}

std::string Wording::about_call(const TraceEvent& fact) const {
  const std::string how = fact.fault == FaultKind::Partition ? " in the partition" : "";
  switch (fact.kind) {
    case Kind::Sent:
      return fmt::format("{} sends {}", caller(fact),
                         world_.setup.protocol.server->describe(world_.symbols.commands[fact.command].words));
    case Kind::Blocked: return fmt::format("{} keeps {} waiting", name(fact.store), nickname(fact));
    case Kind::Executed:
      return fmt::format("{} runs {}: {}", name(fact.store), nickname(fact),
                         in_words(world_.symbols.values[fact.value]));
    case Kind::Rejected:
      if (fact.fault == FaultKind::Error) {
        return fmt::format("{} answers {} with an error, and does nothing", name(fact.store), nickname(fact));
      }
      return fmt::format("{} is down, so {} fails", primary(fact.node), nickname(fact));
    case Kind::RequestDelayed:
      if (fact.fault == FaultKind::Partition)
        return fmt::format("{} to {} is held up{}", nickname(fact), primary(fact.node), how);
      return world_.state.nodes[fact.node].is_up
                 ? fmt::format("{} waits behind an earlier request", nickname(fact))
                 : fmt::format("{} is down, and does not answer {}", primary(fact.node), nickname(fact));
    case Kind::ReplyDelayed:
      return fmt::format("{}'s reply to {} is held up{}", primary(fact.node), name(fact.client), how);
    case Kind::RequestLost: return fmt::format("{} to {} is lost{}", nickname(fact), primary(fact.node), how);
    default: return fmt::format("{}'s reply to {} is lost{}", primary(fact.node), name(fact.client), how);
  }
}

std::string Wording::about_client(const TraceEvent& fact) const {
  const std::string who = name(fact.client);
  switch (fact.kind) {
    case Kind::Left: return who + " finishes its work";
    case Kind::Aborted: return who + " abandons its work";
    case Kind::Unconfirmed: return who + " cannot confirm its lock, and drops its write";
    case Kind::Heard:
      return fmt::format("{} gets the message {}", who, in_words(world_.symbols.values[fact.value]));
    case Kind::Disconnected:
      return fmt::format("{} finds {}'s connection closed, and rolls back", name(fact.store), who);
    case Kind::PushLost: return fmt::format("a message to {} is lost in the partition", who);
    case Kind::PushDelayed: return fmt::format("a message to {} is held up", who);
    case Kind::GaveUpSession:
      return fmt::format("{} has heard nothing for too long, and gives its {} up", who, world_.server_kind().lease);
    case Kind::Probing:
      if (fact.property == Property::ReleaseFrees)
        return "everybody has finished, and a second later one more client tries the lock";
      return fmt::format("nobody has worked for {}, so one more client tries the lock",
                         in_words(world_.recovery_time));
    case Kind::StockRead: return fmt::format("{} reads the stock: {}", who, fact.amount);
    case Kind::ReadRefused: return fmt::format("the guard refuses {}'s read: it has seen a higher token", who);
    case Kind::StockWritten: return fmt::format("{} sells one, and writes the stock: {}", who, fact.amount);
    case Kind::WriteRefused:
      return fmt::format("the {} guard refuses {}'s write: no sale", name_of(world_.setup.resource->guard), who);
    case Kind::Paused: return process(fact.client) + " pauses";
    case Kind::Woke: return process(fact.client) + " wakes";
    case Kind::Crashed: return process(fact.client) + " crashes";
    default: invariant_broken("every fact about a client has its words");
  }
}

std::string Wording::about_server(const TraceEvent& fact) const {
  const std::string server = world_.is_disk(fact.store) ? primary(fact.node) : name(fact.store);
  switch (fact.kind) {
    case Kind::Expired: return fmt::format("{} expires on {}", key_of(fact), server);
    case Kind::Evicted: return fmt::format("{} is short of memory, and evicts {}", server, key_of(fact));
    case Kind::Copied:
      return world_.is_disk(fact.store) ? server + " saves a write to its disk" : "a write reaches " + server;
    case Kind::Saved: return server + " saves a snapshot";
    case Kind::Stopped:
      if (fact.fault == FaultKind::Failover) return server + " loses its leader";
      return fmt::format("{} goes down (persistence: {})", server,
                         name_of(world_.fault(FaultKind::Restart).persistence));
    case Kind::Rebooted: return server + " is back, with what it had saved";
    case Kind::Deposed: return deposition(fact);
    case Kind::Promoted: return server + " takes over, with what had reached it";
    case Kind::StaleEnded: return fmt::format("nobody reaches {} any more", server);
    default: invariant_broken("every fact about a server has its words");
  }
}

std::string Wording::deposition(const TraceEvent& fact) const {
  std::vector<std::string> loyal;
  for (const ProcessId process : ids(world_.setup.clients)) {
    if ((world_.state.processes[process].stale_at & just(fact.node)) != 0) {
      loyal.push_back(world_.setup.name(process));
    }
  }
  if (loyal.empty()) return fmt::format("the primary, {}, is lost", name(fact.store));
  if (const uint32_t replicas = world_.state.nodes[fact.node].loyal_replicas; replicas != 0)
    loyal.push_back(fmt::format("{} of its replicas", replicas));
  return fmt::format("the primary, {}, is cut off from all but {}", name(fact.store), listed(loyal));
}

std::string Wording::answer(const TraceEvent& answered, bool has_reply) const {
  if (answered.value == kNo<ValueId>) {
    return caller(answered) + (has_reply ? " gets its reply" : " stops waiting for a reply");
  }
  const Value& reply = world_.symbols.values[answered.value];
  const bool is_fan_out = fan_outs_.contains({answered.client, answered.slot});
  return caller(answered) + " gets " + (is_fan_out ? replies_in_words(reply.items) : reply_in_words(reply));
}

std::string Wording::outcome(const TraceEvent& fact) const {
  switch (fact.kind) {
    case Kind::Acquired:
      return fact.amount == 0 ? "holds the lock" : fmt::format("holds the lock with fencing token {}", fact.amount);
    case Kind::Denied: return fact.amount == 0 ? "gives up" : "will try again";
    case Kind::TimerRead: return fact.amount == 0 ? "is in time" : "finds its time is up";
    default: return "learns that its lock is gone";
  }
}

std::string Wording::label(const TraceEvent& fact) const {
  switch (fact.kind) {
    case Kind::Sent: return world_.setup.protocol.server->caption(world_.symbols.commands[fact.command].words);
    case Kind::Executed:
      return world_.symbols.values[fact.value].failed() ? "error" : in_words(world_.symbols.values[fact.value]);
    case Kind::Rejected: return "error";
    case Kind::Answered:
      return fact.value == world_.replies.timeout       ? "timeout"
             : fact.value == world_.replies.interrupted ? "interrupted"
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
      return world_.server_kind().nature == Nature::Consensus ? key_of(fact) + " expires" : "expires";
    case Kind::Evicted: return "evicted";
    case Kind::StockRead: return fmt::format("reads {}", fact.amount);
    case Kind::StockWritten: return fmt::format("writes {}", fact.amount);
    case Kind::ReadRefused: return "read refused";
    case Kind::WriteRefused: return "write refused";
    case Kind::Paused: return "pauses";
    case Kind::Woke: return "wakes";
    case Kind::Crashed: return "crashes";
    case Kind::Cut: return "cut off";
    case Kind::Stopped: return "restarts";
    case Kind::Deposed: return "fails";
    case Kind::Promoted: return "promoted";
    case Kind::Jumped:
      return fmt::format("clock {}{}", fact.amount < 0 ? "" : "+", in_words(Duration(fact.amount)));
    case Kind::Broken: break;
    default: return "";
  }
  if (fact.property == Property::NoDeadlock) return "locked out";
  if (fact.property == Property::ReleaseFrees)
    return fact.client == world_.setup.probe() ? "locked out" : "release hangs";
  if (fact.property == Property::Fairness) return "out of turn";
  if (fact.property == Property::NoLostUpdate) return "the item is sold again";
  return fact.property == Property::MutualExclusion
             ? "two holders"
             : fmt::format("{}'s lock is {}", name(fact.owner), fact.value == kNo<ValueId> ? "removed" : "altered");
}

std::string Wording::deadlock(const TraceEvent& broken) const {
  const std::string wait = in_words(world_.recovery_time);
  const std::string text =
      broken.amount != 0 ? fmt::format("A new client could not get the lock after {} in which nobody worked", wait)
                         : fmt::format("{} was still waiting for the lock after {} in which nobody worked",
                                       name(broken.client), wait);
  return text + what_is_left(broken);
}

std::string Wording::failed_release(const TraceEvent& broken) const {
  if (broken.client != world_.setup.probe()) {
    return fmt::format("{}'s release had not returned after {}, with no fault", name(broken.client),
                       in_words(world_.setup.release_limit()));
  }
  return fmt::format("A new client {} the lock after everybody had finished, with no fault{}",
                     broken.amount != 0 ? "could not get" : "had to wait for", what_is_left(broken));
}

std::string Wording::what_is_left(const TraceEvent& broken) const {
  for (const NodeId node : ids(world_.state.nodes)) {
    const Entry entry = world_.peek(world_.store(node, world_.state.nodes[node].primary),
                                    id_at<KeyId>(index(world_.roles[broken.client].lock)));
    if (!entry.exists() || entry.writer == broken.client) continue;
    return fmt::format(": {}'s key {}", name(entry.writer),
                       entry.deadline == kNo<EventId> ? "has no TTL" : "is still there");
  }
  return "";
}

std::string Wording::violation(const TraceEvent& broken) const {
  switch (broken.property) {
    case Property::MutualExclusion:
      return fmt::format("{} and {} both hold the lock", name(broken.owner), name(broken.client));
    case Property::OwnerRelease:
      return fmt::format("{} {} {}'s lock", nickname(broken),
                         broken.value == kNo<ValueId>                      ? "removed"
                         : world_.server_kind().nature == Nature::Database ? "changed"
                         : broken.amount != 0                              ? "overwrote"
                                                                           : "changed the expiry of",
                         name(broken.owner));
    case Property::NoDeadlock: return deadlock(broken);
    case Property::ReleaseFrees: return failed_release(broken);
    case Property::Fairness:
      return fmt::format("{0} got the lock before {1}, which was waiting already when {0} came",
                         name(broken.client), name(broken.owner));
    case Property::NoLostUpdate: break;
  }
  const Lock& lock = world_.state.locks[world_.roles[broken.client].lock];
  const int64_t at_first = world_.setup.resource->stock;
  if (lock.sold > at_first) return fmt::format("{} items were sold from a stock of {}", lock.sold, at_first);
  return fmt::format("{} items were sold, but the stock went from {} to {}", lock.sold, at_first, lock.stock);
}

std::string Wording::cause(const TraceEvent& fact, ClientId owner, bool has_clock_jumped) const {
  // What a transaction loses is its lock on a row, and not the row.
  const bool is_in_transaction = world_.server_kind().nature == Nature::Database &&
                                 (fact.key == kNo<KeyId> || is_hidden(world_.symbols.keys[fact.key]));
  const std::string key = name(owner) + "'s " + (is_in_transaction ? "lock" : world_.server_kind().lease);
  switch (fact.kind) {
    case Kind::Evicted: return fmt::format("{} evicted {}", name(fact.store), key);
    case Kind::Stopped: return fmt::format("{} lost {} in a restart", name(fact.store), key);
    case Kind::Promoted: return key + " had not reached the replica that took over";
    case Kind::Executed: return fmt::format("{} removed {}", nickname(fact), key);
    default: break;
  }
  if (has_clock_jumped) return fmt::format("{} expired after {}'s clock jumped", key, name(fact.store));
  if (!world_.state.nodes[fact.node].is_up) return key + " expired while the node was down";
  const Process& process = world_.state.processes[world_.process_of(owner)];
  if (process.is_paused) return fmt::format("{} expired while {} was paused", key, name(owner));
  if (process.cut_from != 0) return fmt::format("{} expired while {} was cut off", key, name(owner));
  return fmt::format("{} expired before {} had finished", key, name(owner));
}

std::string Wording::cause_without_loss() const {
  const bool is_split =
      std::ranges::any_of(world_.state.nodes, [](const Node& node) { return node.old_primary != Node::kNone; });
  return is_split ? "the old primary and the new one each granted it" : "";
}

std::string Wording::overlap(ClientId first, ClientId second, Duration length, const std::string& cause) const {
  return fmt::format("{} and {} both held the lock {}{}", name(first), name(second),
                     length == 0ms ? "at one instant" : "for " + in_words(length),
                     cause.empty() ? "" : ": " + cause);
}

}  // namespace locklab
