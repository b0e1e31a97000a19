#include "story/reasons.hpp"

#include <fmt/format.h>

namespace locklab {
namespace {

std::string why_sent(const World& world, const TraceEvent& event, bool has_lost_key) {
  const Phase phase = world.workload.phase_of(event.client, event.slot);
  if (phase == Phase::Acquire)
    return world.kernel.counters(event.client).calls[phase] == 1 ? "It asks for the lock." : "";
  if (phase == Phase::Task) {
    return has_lost_key                                   ? "This comes too late: it has lost a key already."
           : world.workload.contender(event.client).holds ? "This keeps the lock, if it arrives in time."
                                                          : "";
  }
  if (world.workload.contender(event.client).is_confirming) return "It checks its lock before it writes.";
  return has_lost_key ? "It does not know that a key of its own has gone." : "It gives the lock back.";
}

/// Where the lock is more than one key.
std::string why_owner_changed(const World& world, const Circumstances& around) {
  if (around.after.owners == around.before.owners) return "";
  if (around.after.owners.size() < around.before.owners.size()) return "The lock is free again.";
  for (const LaneId owner : around.after.owners) {
    if (std::ranges::count(around.before.owners, owner) == 0)
      return fmt::format("On the server, the lock is {}'s now.", world.setup.name(id_at<ClientId>(index(owner))));
  }
  return "";
}

std::string why_executed(const World& world, const TraceEvent& event, const Circumstances& around) {
  if (!world.setup.server().wording.lock_is_one_key) return why_owner_changed(world, around);
  const auto lock = id_at<KeyId>(index(world.workload.role(event.client).lock));
  const auto lock_in = [&](const LaneState& state) {
    const auto found = std::ranges::find(state.keys, world.symbols.keys[lock].name, &StoredKey::name);
    return found == state.keys.end() ? nullptr : &*found;
  };
  const StoredKey* before = lock_in(around.before);
  const StoredKey* after = lock_in(around.after);
  const std::string me = world.setup.name(event.client);
  if (after == nullptr) {
    if (before == nullptr)
      return event.amount == 0 && !event.effect->does_more ? "There is no key, so nothing changes." : "";
    const bool was_mine = std::ranges::count(around.before.owners, id_at<LaneId>(index(event.client))) != 0;
    return was_mine ? "The key is free again."
                    : fmt::format("That key was not {}'s, and now anybody can take it.", me);
  }
  const ClientId writer = world.stores.peek(event.store, lock).writer;
  const std::string lease =
      after->expires ? "for " + in_words(*after->expires - world.kernel.now()) : "with no TTL";
  if (before == nullptr) return fmt::format("The key was free. It is {}'s now, {}.", me, lease);
  if (before->expires != after->expires) {
    return fmt::format("{}'s key now lasts {}.", world.setup.name(writer), lease);
  }
  if (event.amount != 0 || event.effect->subscribes != kNo<KeyId> || event.was_blocked) return "";
  return writer == event.client
             ? fmt::format("The key is {}'s at this instant, and may not be by the time {} acts on that.", me, me)
             : fmt::format("The key is {}'s, and stays as it is.", world.setup.name(writer));
}

std::string why_key_went(const World& world, const TraceEvent& event) {
  const Contender& owner = world.workload.contender(event.owner);
  const std::string name = world.setup.name(event.owner);
  if (world.stores[event.store].follows) {
    return "A replica's copy has the same deadline as the key that it copies.";
  }
  if (owner.holds) return fmt::format("Nobody tells {}, which still believes that it holds the lock.", name);
  if (owner.is_gone()) return fmt::format("This frees what {} left behind.", name);
  return fmt::format("{} has not finished, and another client can take the key now.", name);
}

}  // namespace

std::string why_it_matters(const World& world, const TraceEvent& event, const Circumstances& around) {
  using Kind = TraceEvent::Kind;
  const FailureModel& failure = world.setup.server().failure;
  const bool has_lost_keys = around.after.keys.size() < around.before.keys.size();
  switch (event.kind) {
    case Kind::Sent: return why_sent(world, event, around.has_lost_key);
    case Kind::Executed: return why_executed(world, event, around);
    case Kind::Disconnected: return why_owner_changed(world, around);
    case Kind::Rejected:
      return event.was_blocked && event.value == world.calls.replies().reset
                 ? "The client cannot tell whether the server goes on with it."
                 : "The command has no effect.";
    case Kind::Blocked: return "It answers when it can, or when the command's own wait runs out.";
    case Kind::RequestDelayed:
    case Kind::ReplyDelayed:
    case Kind::PushDelayed:
      return event.fault == FaultKind::Partition
                 ? "TCP keeps trying, less and less often, so it may arrive long after the link is back."
                 : "";
    case Kind::GaveUpSession: return "It renews nothing more, even if the server still has the session.";
    case Kind::Saved: return "A restart brings back what the node has now.";
    case Kind::PushLost: return "Nothing sends a message again.";
    case Kind::RequestLost:
      return event.fault == FaultKind::Disconnect ? "The command never runs."
                                                  : "The command never runs, and the client can only time out.";
    case Kind::ReplyLost: return "The command has run, and the client will never know.";
    case Kind::Answered:
      return around.has_lost_key && event.value != kNo<ValueId> ? "A reply tells how things stood when it was sent."
                                                                : "";
    case Kind::Acquired:
      return around.has_lost_key ? "The reply is out of date: a key has gone since."
                                 : "From here on it acts as the only holder.";
    case Kind::Denied: return "The lock keeps it out.";
    case Kind::ToldLost: return "Only now can it know.";
    case Kind::WorkEnded: return "It stops holding the lock.";
    case Kind::Aborted: return "It stops holding the lock, and writes nothing.";
    case Kind::RecoveryBegan: return "A sound lock would be free by now.";
    case Kind::Expired:
    case Kind::Evicted: return why_key_went(world, event);
    case Kind::Copied: return "Until now, that write could have been lost.";
    case Kind::StockRead: return "Its write will rest on this count.";
    case Kind::ReadRefused:
    case Kind::WriteRefused: return "The data is safe, whatever became of the lock.";
    case Kind::Paused: return "It can do nothing, while the server's clock runs on.";
    case Kind::PauseEnded: return "It goes on where it left off, unaware of the time that has passed.";
    case Kind::Crashed: return "It will send nothing more, so only the server can free its lock.";
    case Kind::Cut: return "Messages on that link do not get through, while the clocks run on.";
    case Kind::ServerCrashed:
      if (failure.is_one_service) return "It loses nothing, and nothing expires while it is away.";
      return has_lost_keys ? "It forgets a key that it had granted."
                           : "Its keys' deadlines run on while it is away.";
    case Kind::Deposed: return "Writes that have not reached a replica go with it.";
    case Kind::ServerRestarted:
    case Kind::Promoted:
      return around.after.owners.empty() ? "It has no lock, so it will grant the next request."
                                         : "It has the lock's key.";
    case Kind::Jumped:
      return event.client == kNo<ClientId> && failure.expires_by_wall_clock
                 ? "Expiry follows the wall clock, so the deadlines move too."
                 : "Timers are monotonic, and do not notice.";
    case Kind::Injected: return spec_of(event.fault).words.why;
    default: return "";
  }
}

}  // namespace locklab
