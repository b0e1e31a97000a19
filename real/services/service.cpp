#include "real/services/service.hpp"
#include <fmt/format.h>

namespace locklab {

std::unique_ptr<Service> start_service(const Setup& setup, const std::string& program,
                                       [[maybe_unused]] ClockMode mode) {
  const ServerModel* kind = setup.protocol.server;
  if (kind == &redis()) return start_redis(program);
#ifdef LOCKLAB_HAS_MARIADB
  if (kind == &sql()) return start_mariadb(setup, program, mode);
#endif
#ifdef LOCKLAB_HAS_ZOOKEEPER
  if (kind == &zookeeper()) return start_zookeeper(setup, program, mode);
#endif
#ifdef LOCKLAB_HAS_ETCD
  if (kind == &etcd()) return start_etcd(program);
#endif
  const char* package = kind == &sql()         ? "libmariadb-dev"
                        : kind == &zookeeper() ? "libzookeeper-mt-dev"
                                               : "libcpp-httplib-dev";
  throw BadInput(fmt::format(
      R"(--live: this locklab was built without a client for {}; run "sudo apt-get install {}" and then "make", or "make test", which installs them all)",
      kind->name, package));
}

}  // namespace locklab
