#include "real/real_server.hpp"

#include <fmt/format.h>

#include "real/redis/node.hpp"

namespace locklab {

namespace {

std::unique_ptr<RealServer> start_server(const Setup& setup, NodeId node, const std::string& program,
                                         ClockMode mode) {
  const std::string& name = setup.server().name;
  if (name == "redis") return std::make_unique<RedisNode>(setup, node, program, mode);
#ifdef LOCKLAB_HAS_MARIADB
  if (name == "sql") return start_mariadb(setup, program, mode);
#endif
#ifdef LOCKLAB_HAS_ZOOKEEPER
  if (name == "zookeeper") return start_zookeeper(setup, program, mode);
#endif
#ifdef LOCKLAB_HAS_ETCD
  if (name == "etcd") return start_etcd(program);
#endif
  const std::map<std::string, std::string> packages{
      {"sql", "libmariadb-dev"}, {"zookeeper", "libzookeeper-mt-dev"}, {"etcd", "libcpp-httplib-dev"}};
  if (!packages.contains(name)) throw BadInput("--live: locklab has no client for a real " + name);
  throw BadInput(fmt::format(
      R"(--live: this locklab was built without a client for {}; run "sudo apt-get install {}" and then "make", or "make test", which installs them all)",
      name, packages.at(name)));
}

void refuse_copies(const Setup& setup) {
  if (setup.servers.replicas != 0)
    throw BadInput("--live: here locklab starts a " + setup.server().name +
                   " server with no replicas; set servers.replicas=0");
  const Fault& restart = setup.faults[FaultKind::Restart];
  if (restart.is_on() && restart.persistence != Persistence::Always)
    throw BadInput(R"(--live: the real database saves each write; set faults.restart.persistence to "always")");
}

}  // namespace

RealServers start_servers(const Setup& setup, const std::string& program, ClockMode mode) {
  if (mode == ClockMode::Real || setup.server().name != "redis") refuse_copies(setup);
  RealServers servers;
  for (const NodeId node : Ids<NodeId>(setup.servers.nodes))
    servers.push_back(start_server(setup, node, program, mode));
  return servers;
}

}  // namespace locklab
