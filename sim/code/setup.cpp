#include "sim/code/setup.hpp"

namespace locklab {

std::string Setup::name(NodeId node, uint32_t machine) const {
  std::string primary = protocol.server->name + (servers.nodes == 1 ? "" : std::to_string(index(node) + 1));
  if (machine == 0) return primary;
  const std::string replica = "replica" + (servers.replicas == 1 ? "" : std::to_string(machine));
  return servers.nodes == 1 ? replica : primary + "-" + replica;
}

}  // namespace locklab
