#include "real/redis/server.hpp"
#include "real/services/service.hpp"

namespace locklab {
namespace {

/// On its real clock. A schedule's Redis is a RealNode.
class RedisService final : public Service {
 public:
  explicit RedisService(const std::string& program)
      : site_(program), server_(site_, nullptr, Persistence::None, "redis") {}

  std::string product() override { return product_in(server_.order({"INFO", "server"})); }
  std::unique_ptr<Connection> connect(ProcessId /*process*/) override {
    return std::make_unique<RedisConnection>(server_.new_connection(kLongestDuration));
  }
  void prepare() override { server_.order({"FLUSHALL"}); }
  void kill() override { server_.kill(); }
  void start() override { server_.start(); }
  [[noreturn]] void fail(const std::string& cause) const override { server_.fail(cause); }

 private:
  ServerSite site_;
  RedisServer server_;
};

}  // namespace

std::unique_ptr<Service> start_redis(const std::string& program) { return std::make_unique<RedisService>(program); }

}  // namespace locklab
