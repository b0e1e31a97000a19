#include "real/venue.hpp"

namespace locklab {

Venue::Venue(const Scenario& scenario, const std::string& program) : harness_(scenario) {
  const Setup& setup = harness_.scenario.setup;
  if (setup.protocol.server == &redis()) {
    cluster_.emplace(site_.emplace(program), setup);
    return;
  }
  refuse_replicas(setup);
  while (services_.size() < setup.servers.nodes)
    services_.push_back(start_service(setup, program, ClockMode::Scheduled));
}

Result Venue::play(const Schedule& schedule, std::optional<Property> shown, Live& live) {
  if (cluster_) {
    cluster_->prepare();
    Mirror mirror(harness_, *cluster_, live);
    return replay(harness_, schedule, shown, &mirror);
  }
  for (const NodeId node : ids(services_)) {
    if (!harness_.world.state.nodes[node].is_up) services_[node]->start();
    services_[node]->prepare();
  }
  Shadow shadow(harness_, services_, live);
  return replay(harness_, schedule, shown, &shadow);
}

}  // namespace locklab
