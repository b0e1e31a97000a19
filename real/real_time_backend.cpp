#include "real/real_time_backend.hpp"
#include <fmt/format.h>
#include "sim/world/parts.hpp"

namespace locklab {
namespace {

constexpr const char* kListening = "listening";

}  // namespace

// Nothing else would end a call that waits on its server.
RealTimeBackend::~RealTimeBackend() {
  dismiss([](const Owner&) { return true; });
  for (const auto& service : services_) service->kill();
}

void RealTimeBackend::work(Worker& worker, const Owner& owner, ProcessId process) {
  try {
    const std::unique_ptr<Connection> line = services_[std::get<NodeId>(owner)]->connect(process);
    for (bool is_listening = false;;) {
      const std::optional<Job> job = worker.jobs.take(is_listening ? 0s : 1h);
      if (job && job->command.empty()) break;
      if (job) {
        arrivals_.post(
            {owner, job->ticket, job->caller, job->listens ? line->listen(job->command) : line->run(job->command)});
        is_listening = job->listens;
      } else if (std::optional<Value> message = is_listening ? line->next_message(20ms) : std::nullopt) {
        arrivals_.post({owner, worker.first_ticket, kNo<Slot>, std::move(*message)});
      }
    }
  } catch (...) {
    arrivals_.post({owner, 0, kNo<Slot>, {}, std::current_exception()});
  }
  worker.has_ended = true;
}

void RealTimeBackend::send(const Event& request, const ServerRequest& order) {
  // It goes through the model, whose own keys nobody reads, so that a server gets only what is modelled.
  servers::effect_of(world_, world_.store(request.node, 0), request);

  const bool listens = order.subscription != kNo<Slot>;
  if (listens && request.status != RequestStatus::Awaited) return;
  const Owner owner(request.client, listens ? order.subscription : request.slot, request.node,
                    listens ? kListening : order.connection);
  if (request.status == RequestStatus::Awaited)
    awaited_[{request.client, request.slot, request.node}] = tickets_ + 1;
  std::unique_ptr<Worker>& worker = workers_[owner];
  if (!worker) {
    worker = std::make_unique<Worker>();
    worker->first_ticket = tickets_ + 1;
    worker->thread =
        std::jthread(&RealTimeBackend::work, this, std::ref(*worker), owner, world_.process_of(request.client));
  }
  worker->jobs.post({++tickets_, request.slot, order.words, listens});
}

void RealTimeBackend::dismiss(const std::function<bool(const Owner&)>& is_done) {
  leaving_.remove_if([](const auto& worker) { return worker->has_ended.load(); });
  for (auto& [owner, worker] : workers_) {
    if (!is_done(owner)) continue;
    worker->jobs.post({});
    leaving_.push_back(std::move(worker));
  }
  std::erase_if(workers_, [](const auto& entry) { return !entry.second; });
}

void RealTimeBackend::observe(const TraceEvent& fact) {
  const auto dismiss_on_all_nodes = [&](const std::string& connection) {
    dismiss([&](const Owner& owner) {
      return owner == Owner(fact.client, fact.slot, std::get<NodeId>(owner), connection);
    });
  };
  if (fact.kind == TraceEvent::Kind::Unsubscribed) dismiss_on_all_nodes(kListening);
  if (fact.kind == TraceEvent::Kind::Disconnected)
    dismiss_on_all_nodes(world_.symbols.commands[fact.command].connection);
  if (fact.kind != TraceEvent::Kind::Crashed) return;
  for (const auto& service : services_) service->forsake(world_.process_of(fact.client));
}

bool RealTimeBackend::wait(std::chrono::nanoseconds patience) {
  return (arrival_ = arrivals_.take(patience)).has_value();
}

void RealTimeBackend::deliver() {
  const auto& [client, slot, node, connection] = arrival_->owner;
  try {
    if (arrival_->failure) std::rethrow_exception(arrival_->failure);
  } catch (const Unreachable& cause) {
    // A dead client's calls may fail.
    if (world_.state.contenders[client].stage == Stage::Dead) return;
    services_[node]->fail(fmt::format("stopped answering: {}", cause.what()));
  }
  const ValueId value = world_.symbols.values.id_of(arrival_->value);
  if (arrival_->caller != kNo<Slot>) {
    if (awaited_[{client, arrival_->caller, node}] == arrival_->ticket)
      blocking::answer_from_outside(world_, client, arrival_->caller, node, value);
    return;
  }
  const auto worker = workers_.find(arrival_->owner);
  if (worker != workers_.end() && worker->second->first_ticket == arrival_->ticket)
    channels::send_to(world_, {client, slot, world_.store(node, 0)}, value);
}

}  // namespace locklab
