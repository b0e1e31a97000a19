#include "real/real_time_backend.hpp"
#include <fmt/format.h>

namespace locklab {
namespace {

constexpr const char* kListening = "listening";

}  // namespace

RealTimeBackend::RealTimeBackend(World& world, RealServers& servers) : world_(world), servers_(servers) {
  world.calls.connect(world.cluster, *this, true);
  world.kernel.watch(*this,
                     {TraceEvent::Kind::Unsubscribed, TraceEvent::Kind::Disconnected, TraceEvent::Kind::Crashed});
}

// Nothing else would end a call that waits on its server.
RealTimeBackend::~RealTimeBackend() {
  dismiss([](const Owner&) { return true; });
  for (const auto& server : servers_) server->kill();
}

void RealTimeBackend::work(Worker& worker, const Owner& owner, ProcessId process) {
  try {
    const std::unique_ptr<Connection> line = servers_[std::get<NodeId>(owner)]->connect(process, 0);
    for (bool is_listening = false;;) {
      const std::optional<Job> job = worker.jobs.take(is_listening ? 0s : 1h);
      if (job && job->command.empty()) break;
      if (job) {
        arrivals_.post(
            {owner, job->ticket, false, job->listens ? line->listen(job->command) : line->run(job->command)});
        is_listening = job->listens;
      } else if (std::optional<Value> message = is_listening ? line->next_message(20ms) : std::nullopt) {
        arrivals_.post({owner, worker.first_ticket, true, std::move(*message)});
      }
    }
  } catch (...) {
    arrivals_.post({owner, 0, false, {}, std::current_exception()});
  }
  worker.has_ended = true;
}

ValueId RealTimeBackend::serve(StoreId store, const Event& request, const ChoiceId& origin) {
  const ServerRequest& sent = world_.symbols.commands[request.command()];
  // It goes through the model, whose own keys nobody reads, so that a server gets only what is modelled.
  world_.cluster.commands.effect_of(store, request);

  const bool listens = sent.subscription != kNo<Slot>;
  if (listens && !request.is_awaited()) return kNo<ValueId>;
  const Owner owner(request.client, listens ? sent.subscription : request.slot, request.node,
                    listens ? kListening : sent.connection);
  if (request.is_awaited()) awaited_[tickets_ + 1] = {request, origin};
  std::unique_ptr<Worker>& worker = workers_[owner];
  if (!worker) {
    worker = std::make_unique<Worker>();
    worker->first_ticket = tickets_ + 1;
    worker->thread = std::jthread(&RealTimeBackend::work, this, std::ref(*worker), owner,
                                  world_.kernel.process_of(request.client));
  }
  worker->jobs.post({++tickets_, sent.words, listens});
  return kNo<ValueId>;
}

void RealTimeBackend::withdraw(ProcessId process, Slot slot, bool /*closes*/) {
  std::erase_if(awaited_,
                [&](const auto& entry) { return world_.kernel.is_of(entry.second.first, process, slot); });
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

void RealTimeBackend::observe(const TraceEvent& event) {
  const auto dismiss_on_all_nodes = [&](const std::string& connection) {
    dismiss([&](const Owner& owner) {
      return owner == Owner(event.client, event.slot, std::get<NodeId>(owner), connection);
    });
  };
  if (event.kind == TraceEvent::Kind::Unsubscribed) dismiss_on_all_nodes(kListening);
  if (event.kind == TraceEvent::Kind::Disconnected)
    dismiss_on_all_nodes(world_.symbols.commands[event.command].connection);
  if (event.kind != TraceEvent::Kind::Crashed) return;
  for (const auto& server : servers_) server->on_client_death(world_.kernel.process_of(event.client));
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
    if (world_.workload.contender(client).stage == Stage::Dead) return;
    servers_[node]->fail(fmt::format("stopped answering: {}", cause.what()));
  }
  const ValueId value = world_.symbols.values.id_of(arrival_->value);
  if (!arrival_->is_message) {
    if (const auto call = awaited_.extract(arrival_->ticket))
      world_.calls.reply_to(call.mapped().first, value, call.mapped().second);
    return;
  }
  const auto worker = workers_.find(arrival_->owner);
  if (worker != workers_.end() && worker->second->first_ticket == arrival_->ticket)
    world_.calls.push({client, slot, world_.stores.at(node, 0)}, value);
}

}  // namespace locklab
