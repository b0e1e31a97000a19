#include <fmt/format.h>
#include <zookeeper/zookeeper.h>
#include <atomic>
#include <fstream>
#include <list>
#include <map>
#include <regex>
#include <set>
#include <span>
#include <thread>
#include "checker/control.hpp"
#include "real/servers/single_process_server.hpp"
#include "real/system/socket.hpp"
#include "results/text.hpp"

namespace locklab {
namespace {

/// The library stays with a server whose address is still on its list, whatever the port.
constexpr const char* kOtherLoopback = "127.0.0.2";

Value zookeeper_error(int code) {
  static const std::map<int, const char*> names{{ZNONODE, "NONODE"},
                                                {ZNODEEXISTS, "NODEEXISTS"},
                                                {ZNOTEMPTY, "NOTEMPTY"},
                                                {ZNOCHILDRENFOREPHEMERALS, "NOCHILDRENFOREPHEMERALS"},
                                                {ZSESSIONEXPIRED, "SESSIONEXPIRED"},
                                                {ZINVALIDSTATE, "SESSIONEXPIRED"}};
  if (!names.contains(code)) throw Unreachable(zerror(code));
  return Value::error(names.at(code));
}

void on_watch(zhandle_t* /*handle*/, int type, int /*state*/, const char* /*path*/, void* mailbox) {
  const std::map<int, const char*> names{{ZOO_CREATED_EVENT, "created"},
                                         {ZOO_DELETED_EVENT, "deleted"},
                                         {ZOO_CHANGED_EVENT, "changed"},
                                         {ZOO_CHILD_EVENT, "children"}};
  if (names.contains(type)) static_cast<Mailbox<Value>*>(mailbox)->post(Value::string(names.at(type)));
}

/// The library sends heartbeats by itself, so this lasts until it is closed or cut off.
class ZooSession {
 public:
  ZooSession(std::string address, Duration timeout, ProcessId of)
      : process(of), address_(std::move(address)), timeout_(timeout) {
    open(nullptr);
  }

  /// Waits while the library has no connection.
  bool is_connected(const std::atomic<bool>& is_server_up) {
    for (const Stopwatch stopwatch; is_server_up && stopwatch.elapsed() < kTimeToStart;
         std::this_thread::sleep_for(200us)) {
      const std::scoped_lock guard(mutex_);
      if (zoo_state(handle_.get()) == ZOO_CONNECTED_STATE) return true;
      if (zoo_state(handle_.get()) == ZOO_EXPIRED_SESSION_STATE) return false;
    }
    throw Unreachable("no connection");
  }

  /// It then asks to go on with the same session, so that it is the server that calls it expired.
  void close() {
    const std::scoped_lock guard(mutex_);
    const clientid_t id = *zoo_client_id(handle_.get());
    handle_.reset();
    open(&id);
  }

  void cut_off(const Port& dead_end) {
    const std::scoped_lock guard(mutex_);
    zoo_set_servers(handle_.get(), fmt::format("{}:{}", kOtherLoopback, dead_end.number()).c_str());
  }

  /// A command about a path. A watch tells `mailbox`, if there is one.
  Value run(const std::string& verb, const Command& command, const std::shared_ptr<Mailbox<Value>>& mailbox) {
    const std::scoped_lock guard(mutex_);
    if (mailbox) mailboxes_.push_back(mailbox);
    const watcher_fn watcher = mailbox ? on_watch : nullptr;
    const char* const path = command.at(2).c_str();
    if (verb == "create") return create(command);
    if (verb == "delete") return ok_or_error(zoo_delete(handle_.get(), path, -1));
    if (verb == "set")
      return ok_or_error(
          zoo_set(handle_.get(), path, command.at(3).data(), static_cast<int>(command[3].size()), -1));
    if (verb == "children") return children(path, watcher, mailbox.get());
    if (verb == "get") return get(path, watcher, mailbox.get());
    const int code = zoo_wexists(handle_.get(), path, watcher, mailbox.get(), nullptr);
    return code == ZOK || code == ZNONODE ? Value::integer(code == ZOK ? 1 : 0) : zookeeper_error(code);
  }

  const ProcessId process;

 private:
  static Value ok_or_error(int code) { return code == ZOK ? Value::status("OK") : zookeeper_error(code); }

  void open(const clientid_t* id) {
    handle_.reset(zookeeper_init(address_.c_str(), nullptr, static_cast<int>(timeout_.count()), id, nullptr, 0));
    if (!handle_) throw Unreachable("the client cannot start: " + std::generic_category().message(errno));
  }

  Value create(const Command& command) {
    const auto flag = [&](const char* word, int bit) {
      return std::count(command.begin() + 4, command.end(), word) != 0 ? bit : 0;
    };
    const std::string& path = command[2];
    std::string made(path.size() + address_.size() + 16, '\0');
    const int code =
        zoo_create(handle_.get(), path.c_str(), command.at(3).data(), static_cast<int>(command[3].size()),
                   &ZOO_OPEN_ACL_UNSAFE, flag("ephemeral", ZOO_EPHEMERAL) | flag("sequential", ZOO_SEQUENCE),
                   made.data(), static_cast<int>(made.size()));
    if (code == ZNONODE && path.rfind('/') != 0) {
      const Value parent = create({"create", "", path.substr(0, path.rfind('/')), ""});
      return parent.failed() && parent.text != "NODEEXISTS" ? parent : create(command);
    }
    if (code != ZOK) return zookeeper_error(code);
    made.resize(made.find('\0'));
    if (flag("zxid", 1) == 0) return Value::string(made);
    Stat stat{};
    const int found = zoo_exists(handle_.get(), made.c_str(), 0, &stat);
    return found == ZOK ? Value::list({Value::string(made), Value::integer(stat.czxid)}) : zookeeper_error(found);
  }

  Value get(const char* path, watcher_fn watcher, void* mailbox) {
    std::string data(kLargestCommand, '\0');
    int size = static_cast<int>(data.size());
    const int code = zoo_wget(handle_.get(), path, watcher, mailbox, data.data(), &size, nullptr);
    return code == ZOK ? Value::string(data.substr(0, static_cast<size_t>(std::max(size, 0))))
                       : zookeeper_error(code);
  }

  /// The server gives them in no order.
  Value children(const char* path, watcher_fn watcher, void* mailbox) {
    String_vector names{};
    if (const int code = zoo_wget_children(handle_.get(), path, watcher, mailbox, &names); code != ZOK)
      return zookeeper_error(code);
    Value list = Value::list({});
    for (const char* name : std::span(names.data, static_cast<size_t>(names.count)))
      list.items.push_back(Value::string(name));
    deallocate_String_vector(&names);
    std::sort(list.items.begin(), list.items.end());
    return list;
  }

  const std::string address_;
  const Duration timeout_;
  std::mutex mutex_;
  /// The library may use these for as long as it has the handle.
  std::vector<std::shared_ptr<Mailbox<Value>>> mailboxes_;
  std::unique_ptr<zhandle_t, int (*)(zhandle_t*)> handle_{nullptr, zookeeper_close};
};

std::string find_jar(const std::string& given) {
  std::string jar = given.empty() ? "/usr/share/java/zookeeper.jar" : given;
  if (std::error_code unreadable; std::filesystem::is_regular_file(jar, unreadable)) return jar;
  throw BadInput("there is no " + jar +
                 R"(; install ZooKeeper with "sudo apt-get install zookeeper", or name its jar with --server-bin)");
}

class ZooKeeper final : public SingleProcessServer {
 public:
  ZooKeeper(const Setup& setup, const std::string& jar, ClockMode mode)
      : SingleProcessServer("zookeeper"),
        mode_(mode),
        servers_(setup.servers),
        jar_(find_jar(jar)),
        java_(find_server("", "java", "zookeeper")) {
    zoo_set_debug_level(ZooLogLevel{});
    const Duration tick =
        std::clamp<Duration>(std::max(setup.lease().value_or(4s), servers_.session.low) / 2, 10ms, 2s);
    std::ofstream(folder() / "zoo.cfg") << fmt::format(
        "tickTime={}\ndataDir={}\nclientPort={}\nclientPortAddress={}\nminSessionTimeout=20\nmaxSessionTimeout={}\n"
        "admin.enableServer=false\nmaxClientCnxns=0\npreAllocSize=64\n",
        tick.count(), folder().string(), port_.number(), kLoopback, kLongestDuration.count());
    start();
  }
  ZooKeeper(const ZooKeeper&) = delete;
  ~ZooKeeper() override { kill(); }

  void start() override {
    launch({java_, "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", jar_,
            "org.apache.zookeeper.server.ZooKeeperServerMain", folder() / "zoo.cfg"},
           [&] { return status().find("Mode") != std::string::npos; });
    daemon().note_that_it_works();
    is_up_ = true;
  }

  /// Each run has a root of its own, since a node's sequence numbers never begin again.
  void prepare() override {
    sessions_.clear();
    zxids_.clear();
    ZooSession own(address(""), kTimeToStart, {});
    own.is_connected(is_up_);
    root_ = own.run("create", {"create", "", "/run", "", "sequential"}, nullptr).text;
  }

  std::string product() override {
    std::smatch version;
    const std::string text = status();
    return "zookeeper " + (std::regex_search(text, version, std::regex(R"(\d+\.\d+\.\d+)")) ? version.str() : "");
  }
  std::unique_ptr<Connection> connect(ProcessId process, uint32_t /*machine*/) override {
    return std::make_unique<ZooConnection>(*this, process);
  }
  void kill() override {
    is_up_ = false;
    SingleProcessServer::kill();
  }

  void on_client_death(ProcessId process) override {
    const std::scoped_lock guard(mutex_);
    for (const auto& [name, session] : sessions_) {
      if (session->process == process) session->cut_off(dead_end_);
    }
  }

 private:
  class ZooConnection final : public Connection {
   public:
    ZooConnection(ZooKeeper& server, ProcessId process) : server_(server), process_(process) {}
    Value run(const Command& command) override { return server_.run(command, process_, mailbox_); }
    Value listen(const Command& command) override {
      mailbox_ = std::make_shared<Mailbox<Value>>();
      return run(command);
    }
    std::optional<Value> next_message(Duration patience) override { return mailbox_->take(patience); }

   private:
    ZooKeeper& server_;
    const ProcessId process_;
    std::shared_ptr<Mailbox<Value>> mailbox_;
  };

  std::string address(const std::string& root) const {
    return fmt::format("{}:{}{}", kLoopback, port_.number(), root);
  }

  std::string status() const {
    try {
      const Descriptor socket = connect_to(port_);
      send_all(socket, "srvr");
      std::string text;
      for (const Stopwatch stopwatch; text.find('\n') == std::string::npos && stopwatch.elapsed() < 200ms;
           std::this_thread::sleep_for(1ms))
        text += receive_some(socket);
      return text;
    } catch (const BadInput&) {
      return "";
    }
  }

  std::shared_ptr<ZooSession> find(const std::string& name) {
    const std::scoped_lock guard(mutex_);
    return sessions_.contains(name) ? sessions_[name] : nullptr;
  }

  Value open(const Command& command, ProcessId process) {
    // Under a schedule a session ends when it is closed, and a short timeout would only let a busy machine end it.
    const Duration timeout = servers_.granted_session(Duration(std::stoll(command.at(2))));
    const auto session = std::make_shared<ZooSession>(
        address(root_), mode_ == ClockMode::Real ? timeout : std::max(timeout, 6'000ms), process);
    if (!session->is_connected(is_up_)) return zookeeper_error(ZSESSIONEXPIRED);
    const std::scoped_lock guard(mutex_);
    sessions_[command[1]] = session;
    return Value::status("OK");
  }

  Value run(const Command& command, ProcessId process, const std::shared_ptr<Mailbox<Value>>& mailbox) {
    const std::string verb = lower_case(command.at(0));
    const std::shared_ptr<ZooSession> session = find(command.at(1));
    const bool is_alive = session && session->is_connected(is_up_);
    if (verb == "ping")
      return Value::integer(is_alive && !session->run("exists", {"", "", "/"}, nullptr).failed() ? 1 : 0);
    if (verb == "connect" && !is_alive) return open(command, process);
    if (verb == "close" && is_alive) session->close();
    if (verb == "connect" || verb == "close") return Value::status("OK");
    if (!is_alive) return zookeeper_error(ZSESSIONEXPIRED);
    Value reply = session->run(verb, command, mailbox);
    if (verb == "create" && !reply.items.empty() && mode_ == ClockMode::Scheduled)
      reply.items[1].number = rank_of(reply.items[1].number);
    return reply;
  }

  /// The model counts the ids that are asked for. The two agree if each real one is higher than those before.
  int64_t rank_of(int64_t zxid) { return std::distance(zxids_.begin(), zxids_.insert(zxid).first) + 1; }

  const ClockMode mode_;
  const Servers servers_;
  std::set<int64_t> zxids_;
  const std::string jar_;
  const std::string java_;
  const Port port_;
  /// Nothing listens here.
  const Port dead_end_{kOtherLoopback};
  std::atomic<bool> is_up_ = false;
  std::string root_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<ZooSession>> sessions_;
};

}  // namespace

std::unique_ptr<RealServer> start_zookeeper(const Setup& setup, const std::string& jar, ClockMode mode) {
  return std::make_unique<ZooKeeper>(setup, jar, mode);
}

}  // namespace locklab
