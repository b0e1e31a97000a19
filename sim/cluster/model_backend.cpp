#include "sim/cluster/model_backend.hpp"

namespace locklab {
namespace {

// The task's next commands would have to wait behind it.
[[noreturn]] void refuse_open_connection() {
  throw Inconclusive("call_quorum leaves a write waiting for a row, which is not modelled; use call_all");
}

}  // namespace

ModelBackend::ModelBackend(const Environment& environment, Stores& stores, Commands& commands, Callers& callers)
    : Environment(environment), stores_(stores), commands_(commands), callers_(callers) {
  kernel.state().add(blocked_);
  kernel.on(Event::Kind::Unblock, [this](const Kernel::Fired& fired) { on_run_out(fired.id); });
}

ValueId ModelBackend::serve(StoreId store, const Event& request, const ChoiceId& origin) {
  const Effect& effect = commands_.effect_of(store, request, origin);
  if (!effect.blocks || !(request.is_awaited() || effect.outlives_caller))
    return commands_.execute(store, request, effect, origin);
  if (request.status == RequestStatus::TimedOut) refuse_open_connection();
  park(store, request, effect, origin);
  return kNo<ValueId>;
}

// A driver or a proxy may have killed what its client gave up. That shows only now, so a proof need not branch
// sooner.
bool ModelBackend::was_killed(const Event& request, const Effect& effect, const ChoiceId& origin) {
  return !request.is_awaited() && !effect.changes.empty() &&
         kernel.choose(2, origin.about(ChoiceKind::Abandon)) == 0;
}

ChoiceId ModelBackend::origin_of(const Blocked& blocked) {
  const Event& request = blocked.request;
  return request.is_awaited() ? origins_[{request.client, request.slot, request.node}]
                              : kernel.origin(blocked.deadline);
}

void ModelBackend::park(StoreId store, const Event& request, const Effect& effect, const ChoiceId& origin) {
  stats.occurred.add(Occurrence::CallToOneNode);
  if (request.is_awaited()) origins_[{request.client, request.slot, request.node}] = origin;
  Blocked blocked{.request = request,
                  .store = store,
                  .awaits_replicas = effect.occurred.has(Occurrence::CountOfReplicas),
                  .outlives_caller = effect.outlives_caller,
                  .awaits = effect.awaits};
  blocked.request.place = 0;
  if (!request.is_awaited()) blocked.request.status = RequestStatus::TaskGone;
  invariant(!effect.outlives_caller || *effect.blocks != kForever, "a wait that outlives its caller has an end");
  if (*effect.blocks != kForever) {
    blocked.deadline = kernel.post(
        {.kind = Event::Kind::Unblock, .node = request.node, .slot = request.slot, .client = request.client},
        kernel.clocks.nodes[request.node].real(Range(*effect.blocks)), origin.about(ChoiceKind::Block));
  }
  blocked_.push_back(blocked);
  if (!stores_.changes()) stores_.changes().emplace();
  kernel.emit(about(request, TraceEvent::Kind::Blocked, store));
  if (!blocked.awaits_replicas && request.is_awaited()) callers_.on_block(request);
}

// With no effect, its server has gone.
void ModelBackend::answer(size_t position, const Effect* effect) {
  Blocked blocked = blocked_[position];
  blocked_.erase(blocked_.begin() + static_cast<ptrdiff_t>(position));
  const ChoiceId origin = origin_of(blocked);
  kernel.cancel(blocked.deadline);
  const Event& request = blocked.request;
  if (effect == nullptr) return request.is_awaited() ? callers_.fail(request, origin) : void();
  if (was_killed(request, *effect, origin)) return;
  const ValueId reply = commands_.execute(blocked.store, request, *effect, origin, true);
  if (request.is_awaited()) callers_.reply_to(request, reply, origin);
}

void ModelBackend::retry() {
  // A kind of server has either all its commands name a key, or none.
  const StoreChanges& changes = *stores_.changes();
  if (changes.keys.empty() && !changes.are_routes_new && blocked_.front().awaits != kNo<KeyId>) return;
  // What one does may let an earlier one through.
  while (retry_until_one_is_answered()) continue;
}

bool ModelBackend::retry_until_one_is_answered() {
  // Of those that wait for one key on one store, the first to stay blocked speaks for the rest.
  std::vector<std::pair<StoreId, KeyId>> still_held;
  const StoreChanges& changes = *stores_.changes();
  for (size_t position = 0; position < blocked_.size(); ++position) {
    const Blocked& blocked = blocked_[position];
    if (blocked.awaits != kNo<KeyId> && !changes.are_routes_new &&
        (std::ranges::count(changes.keys, blocked.awaits) == 0 ||
         std::ranges::count(still_held, std::pair(blocked.store, blocked.awaits)) != 0))
      continue;
    const bool is_up =
        stores_.route(kernel.process_of(blocked.request.client), blocked.request.node) == blocked.store;
    const Effect* effect = is_up ? &commands_.effect_of(blocked.store, blocked.request) : nullptr;
    if (effect == nullptr || !effect->blocks) {
      answer(position, effect);
      return true;
    }
    still_held.emplace_back(blocked.store, blocked.awaits);
  }
  return false;
}

void ModelBackend::on_run_out(EventId deadline) {
  const auto blocked = std::ranges::find(blocked_, deadline, &Blocked::deadline);
  if (!blocked->request.is_awaited()) {
    blocked_.erase(blocked);
    return;
  }
  blocked->deadline = kNo<EventId>;
  answer(static_cast<size_t>(blocked - blocked_.begin()), &commands_.effect_of(blocked->store, blocked->request));
}

void ModelBackend::fail(ClientId client, Slot slot, NodeId node) {
  const auto found = std::ranges::find_if(blocked_, [&](const Blocked& blocked) {
    return blocked.request.client == client && blocked.request.slot == slot && blocked.request.node == node &&
           blocked.request.is_awaited();
  });
  if (found == blocked_.end()) return;
  if (!found->outlives_caller) return answer(static_cast<size_t>(found - blocked_.begin()), nullptr);
  callers_.fail(found->request, origin_of(*found));
  found->request.status = RequestStatus::TaskGone;
}

void ModelBackend::withdraw(ProcessId process, Slot slot, bool closes) {
  const auto is_its_own = [&](const Blocked& blocked) {
    return blocked.request.is_awaited() && kernel.is_of(blocked.request, process, slot);
  };
  for (Blocked& blocked : blocked_) {
    if (!is_its_own(blocked)) continue;
    if (blocked.outlives_caller) {
      if (!closes) refuse_open_connection();
      blocked.request.status = RequestStatus::TaskGone;
    } else {
      kernel.cancel(blocked.deadline);
    }
  }
  std::erase_if(blocked_, is_its_own);
}

}  // namespace locklab
