#include "sim/caches/token_reuse.hpp"

namespace locklab {

TokenReuse::TokenReuse(Kernel& kernel, const Workload& workload, const Cluster& cluster, ClientProcesses& inner)
    : kernel_(kernel),
      workload_(workload),
      cluster_(cluster),
      inner_(inner),
      has_left_mark_(kernel.state().allocate<ClientId, bool>(workload.clients().size())) {
  kernel.watch(*this, {TraceEvent::Kind::Executed, TraceEvent::Kind::Acquired, TraceEvent::Kind::RoundEnded});
}

void TokenReuse::observe(const TraceEvent& event) {
  if (event.kind != TraceEvent::Kind::Executed) {
    has_left_mark_[event.client] = false;
  } else if (!event.effect->changes.empty() || !event.effect->messages.empty()) {
    has_left_mark_[event.client] = workload_.contender(event.client).stage == Stage::Acquiring;
  }
}

bool TokenReuse::has_requests_out(ClientId client) const {
  const auto is_its_request = [&](const Event& event) {
    return event.kind == Event::Kind::Request && event.client == client;
  };
  return std::ranges::any_of(kernel_.events(), is_its_request) ||
         std::ranges::any_of(cluster_.backend.blocked(), is_its_request, &Blocked::request);
}

const std::vector<Action>& TokenReuse::react(ProcessId process, Input input) {
  if (input.kind == Input::Kind::Acquire && input.depth == 0) {
    const auto client = id_at<ClientId>(index(kernel_.first_client(process)) + index(input.slot));
    if (!std::exchange(has_left_mark_[client], false) && !has_requests_out(client))
      input.kind = Input::Kind::AcquireAfresh;
  }
  return inner_.react(process, input);
}

}  // namespace locklab
