#include "checker/variants.hpp"

namespace locklab {

Scenario without_faults(Scenario scenario) {
  for (Fault& fault : scenario.setup.faults) fault = {.lag = fault.lag};
  return scenario;
}

Scenario with_one_client(Scenario scenario) {
  scenario.setup.clients.resize(1);
  return scenario;
}

bool can_widen_starts(const Setup& setup) {
  if (!setup.steering.empty()) return false;
  return setup.workload.start ||
         std::ranges::any_of(setup.clients, [](const ClientSetup& client) { return client.start.has_value(); });
}

Scenario without_windows(Scenario scenario) {
  scenario.setup.workload.start.reset();
  for (ClientSetup& client : scenario.setup.clients) client.start.reset();
  return scenario;
}

}  // namespace locklab
