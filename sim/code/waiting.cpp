#include "sim/code/waiting.hpp"

#include <boost/container_hash/hash.hpp>

namespace locklab::waiting {
namespace {

/// Follows the joins from a thread's own task. Tasks may join each other in a ring.
Slot last_joined(const ProcessState& process, Slot own) {
  Slot slot = own;
  for (size_t steps = 0; steps < process.slots.size(); ++steps) {
    const Slot next = process.slots[slot].awaits;
    if (next == kNo<Slot> || process.slots[next].kind == SlotUse::Kind::Subscription) break;
    slot = next;
  }
  return slot;
}

/// A command is the same one again even if it has a new token or a later time in it.
size_t hash_of(const Command& command, std::optional<uint32_t> node) {
  constexpr size_t kDigitsOfATime = 4;
  size_t hash = node.value_or(UINT32_MAX);
  for (const std::string& word : command) {
    const bool is_time = word.size() >= kDigitsOfATime && word.find_first_not_of("0123456789") == std::string::npos;
    boost::hash_combine(hash, is_time ? "" : word.substr(0, find_token_mark(word)));
  }
  return hash;
}

}  // namespace

void note_attempt(ProcessState& process, Slot own, bool is_under_way) {
  if (process.attempts.empty()) return;
  Attempt& attempt = process.attempts[index(own)];
  attempt = {.is_under_way = is_under_way, .depends_on = attempt.depends_on};
}

void note_call(ProcessState& process, Slot sender, const Command& command, std::optional<uint32_t> node) {
  const uint16_t thread = process.slots[sender].thread;
  Attempt& attempt = process.attempts[thread];
  if (!attempt.is_under_way || last_joined(process, id_at<Slot>(thread)) != sender) return;
  attempt.has_repeated |= !attempt.sent.insert(hash_of(command, node)).second;
}

void tell(ProcessState& process, std::vector<Action>& actions) {
  for (const Slot own : Ids<Slot>(process.attempts.size())) {
    Attempt& attempt = process.attempts[index(own)];
    const auto thread = static_cast<uint16_t>(own);
    const Slot last = attempt.is_under_way ? last_joined(process, own) : own;
    if (const Slot other = last == own ? kNo<Slot> : last; std::exchange(attempt.depends_on, other) != other) {
      actions.push_back({.kind = Action::Kind::DependsOn, .slot = other, .thread = thread});
    }
    SlotUse::Idle& idle = process.slots[last].idle;
    const bool has_stopped = attempt.is_under_way && idle == SlotUse::Idle::Untold;
    if (has_stopped) idle = SlotUse::Idle::Told;
    if (std::exchange(attempt.has_repeated, false) || has_stopped) {
      actions.push_back({.kind = Action::Kind::Waits, .thread = thread});
    }
  }
}

}  // namespace locklab::waiting
