#include <fmt/format.h>
#include <httplib.h>
#include <openssl/evp.h>
#include <nlohmann/json.hpp>
#include "real/servers/single_process_server.hpp"
#include "real/system/socket.hpp"
#include "results/document.hpp"
#include "results/text.hpp"

namespace locklab {
namespace {

/// `convert` is one of OpenSSL's two functions for Base64.
std::string converted(int (*convert)(unsigned char*, const unsigned char*, int), const std::string& from) {
  std::string to(2 * from.size() + 4, '\0');
  const int size = convert(reinterpret_cast<unsigned char*>(to.data()),
                           reinterpret_cast<const unsigned char*>(from.data()), static_cast<int>(from.size()));
  return to.substr(0, static_cast<size_t>(size));
}

std::string encoded(const std::string& bytes) { return converted(EVP_EncodeBlock, bytes); }

// OpenSSL gives a zero byte for each sign of padding.
std::string decoded(const std::string& text) {
  const std::string padded = converted(EVP_DecodeBlock, text);
  return padded.substr(0, padded.size() - static_cast<size_t>(std::ranges::count(text, '=')));
}

/// The gateway writes numbers as text, and leaves out those that are zero.
int64_t number_in(const Json& object, const char* key) { return std::stoll(object.value(key, "0")); }

/// The request for the oldest or the newest key under a prefix that ends in a slash.
Json end_of_line(const std::string& prefix, const char* order) {
  return {{"key", encoded(prefix)},
          {"range_end", encoded(prefix.substr(0, prefix.size() - 1) + "0")},
          {"sort_target", "CREATE"},
          {"sort_order", order},
          {"limit", 1}};
}

Json created_at(const std::string& key, int64_t revision) {
  return Json::array(
      {{{"key", encoded(key)}, {"target", "CREATE"}, {"result", "EQUAL"}, {"create_revision", revision}}});
}

httplib::Error post_to(httplib::Client& client, const std::string& method, const Json& body,
                       const std::function<void(std::string_view)>& receive) {
  httplib::Request request;
  request.method = "POST";
  request.path = "/v3/" + method;
  request.body = body.dump();
  request.content_receiver = [&](const char* bytes, size_t size, uint64_t /*offset*/, uint64_t /*total*/) {
    receive({bytes, size});
    return true;
  };
  return client.send(request).error();
}

/// etcd's JSON gateway.
class Gateway {
 public:
  struct Refusal {
    std::string text;
  };

  explicit Gateway(uint16_t port) : client_(kLoopback, port) {
    client_.set_keep_alive(true);
    client_.set_tcp_nodelay(true);
    client_.set_read_timeout(kTimeToStart);
  }

  // An error comes with an HTTP trailer, which httplib takes for a broken reply. So it is the body that counts.
  Json post(const std::string& method, const Json& request) {
    std::string body;
    const httplib::Error outcome =
        post_to(client_, method, request, [&](std::string_view bytes) { body += bytes; });
    Json reply = Json::parse(body, nullptr, false);
    if (!reply.is_object()) throw Unreachable(httplib::to_string(outcome));
    if (!reply.contains("error")) return reply;
    const int code = reply.value("code", 0);
    if (code != 5 && code != 9) throw Unreachable(body);
    throw Refusal{(code == 5 ? "NotFound " : "FailedPrecondition ") + reply.value("message", "")};
  }

 private:
  httplib::Client client_;
};

/// Follows one key from a revision on, and over a restart of the server.
class KeyWatch {
 public:
  KeyWatch(uint16_t port, const std::string& key, int64_t from)
      : client_(kLoopback, port), next_(from), thread_([this, key] { follow(key); }) {}
  KeyWatch(const KeyWatch&) = delete;
  ~KeyWatch() {
    // A request that is only about to begin would miss a single stop.
    for (must_stop_ = true; !has_stopped_; std::this_thread::sleep_for(200us)) client_.stop();
  }

  Mailbox<Value> changes;

 private:
  void follow(const std::string& key) {
    client_.set_read_timeout(1h);
    for (; !must_stop_; std::this_thread::sleep_for(1ms)) {
      std::string unread;
      post_to(client_, "watch", {{"create_request", {{"key", encoded(key)}, {"start_revision", next_}}}},
              [&](std::string_view bytes) {
                unread += bytes;
                for (size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1))
                  read(Json::parse(unread.substr(0, end), nullptr, false));
              });
    }
    has_stopped_ = true;
  }

  void read(const Json& line) {
    if (!line.contains("result")) return;
    for (const Json& event : line["result"].value("events", Json::array())) {
      next_ = number_in(event.at("kv"), "mod_revision") + 1;
      changes.post(Value::string(event.value("type", "") == "DELETE" ? "deleted" : "put"));
    }
  }

  httplib::Client client_;
  int64_t next_;
  std::atomic<bool> must_stop_ = false;
  std::atomic<bool> has_stopped_ = false;
  std::jthread thread_;
};

class Etcd final : public SingleProcessServer {
 public:
  explicit Etcd(const std::string& program)
      : SingleProcessServer("etcd"), program_(find_server(program, "etcd", "etcd-server")) {
    start();
  }

  // One and a half election timeouts, rounded up, are the shortest lease. This keeps the usual 2 s.
  void start() override {
    const std::string own = fmt::format("http://{}:{}", kLoopback, port_.number());
    const std::string peer = fmt::format("http://{}:{}", kLoopback, peer_port_.number());
    launch({program_, "--data-dir", folder() / "data", "--listen-client-urls", own, "--advertise-client-urls", own,
            "--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster",
            "default=" + peer, "--heartbeat-interval", "10", "--election-timeout", "700"},
           [&] {
             return Gateway(port_.number()).post("kv/range", {{"key", encoded("any")}}).contains("header");
           });
    daemon().note_that_it_works();
  }

  /// Revisions never begin again, so each run counts them from where it finds them.
  void prepare() override {
    Gateway gateway(port_.number());
    const std::string all = encoded({'\0'});
    revision_offset_ =
        number_in(gateway.post("kv/deleterange", {{"key", all}, {"range_end", all}}).at("header"), "revision") - 1;
    leases_.clear();
  }

  std::string product() override {
    return "etcd " + Gateway(port_.number()).post("maintenance/status", Json::object()).value("version", "");
  }
  std::unique_ptr<Connection> connect(ProcessId /*process*/, uint32_t /*machine*/) override {
    return std::make_unique<EtcdConnection>(*this);
  }

 private:
  class EtcdConnection final : public Connection {
   public:
    explicit EtcdConnection(Etcd& server) : server_(server), gateway_(server.port_.number()) {}

    Value run(const Command& command) override {
      try {
        return translate(lower_case(command.at(0)), command);
      } catch (const Gateway::Refusal& refusal) {
        return Value::error(refusal.text);
      }
    }
    Value listen(const Command& command) override {
      Value reply = run(command);
      watch_.emplace(server_.port_.number(), command.at(1), read_at_ + 1);
      return reply;
    }
    std::optional<Value> next_message(Duration patience) override { return watch_->changes.take(patience); }

   private:
    Value revision_in(const Json& object, const char* key) const {
      return Value::integer(number_in(object, key) - server_.revision_offset_);
    }
    int64_t real_revision(const std::string& text) const { return std::stoll(text) + server_.revision_offset_; }
    Json put_request(const Command& command) {
      return {{"key", encoded(command[1])},
              {"value", encoded(command.at(2))},
              {"lease", command.size() > 3 ? server_.id_of(command[3]) : 0}};
    }

    Value translate(const std::string& verb, const Command& command) {
      const std::string& subject = command.at(1);
      if (verb == "grant")
        return Value::integer(number_in(
            gateway_.post("lease/grant", {{"ID", server_.id_of(subject)}, {"TTL", command.at(2)}}), "TTL"));
      if (verb == "keepalive")
        return Value::integer(
            number_in(gateway_.post("lease/keepalive", {{"ID", server_.id_of(subject)}}).at("result"), "TTL"));
      if (verb == "put") return revision_in(gateway_.post("kv/put", put_request(command)).at("header"), "revision");
      if (verb == "create") return create(command);
      if (verb == "get") return get(subject);
      if (verb == "last") return last(command);
      if (verb == "delete") return remove(command);
      gateway_.post("lease/revoke", {{"ID", server_.id_of(subject)}});
      return Value::status("OK");
    }

    Value create(const Command& command) {
      Json reads = Json::array({{{"request_range", {{"key", encoded(command[1])}}}}});
      if (command.size() > 4) reads.push_back({{"request_range", end_of_line(command[4], "ASCEND")}});
      Json writes = reads;
      writes.insert(writes.begin(), Json{{"request_put", put_request(command)}});
      Value revisions = Value::list({});
      const Json reply = gateway_.post(
          "kv/txn", {{"compare", created_at(command[1], 0)}, {"success", writes}, {"failure", reads}});
      for (const Json& response : reply.at("responses")) {
        if (response.contains("response_range") && response["response_range"].contains("kvs"))
          revisions.items.push_back(revision_in(response["response_range"]["kvs"][0], "create_revision"));
      }
      revisions.items.resize(2, Value::integer(0));
      return revisions;
    }

    Value get(const std::string& key) {
      const Json reply = gateway_.post("kv/range", {{"key", encoded(key)}});
      read_at_ = number_in(reply.at("header"), "revision");
      if (!reply.contains("kvs")) return {};
      return Value::list({Value::string(decoded(reply["kvs"][0].value("value", ""))),
                          revision_in(reply["kvs"][0], "create_revision")});
    }

    Value last(const Command& command) {
      Json request = end_of_line(command[1], "DESCEND");
      request["max_create_revision"] = real_revision(command.at(2));
      const Json reply = gateway_.post("kv/range", request);
      return reply.contains("kvs") ? Value::string(decoded(reply["kvs"][0].at("key"))) : Value{};
    }

    Value remove(const Command& command) {
      const Json request{{"key", encoded(command[1])}};
      if (command.size() == 2)
        return Value::integer(number_in(gateway_.post("kv/deleterange", request), "deleted"));
      const Json reply = gateway_.post("kv/txn", {{"compare", created_at(command[1], real_revision(command[2]))},
                                                  {"success", Json::array({{{"request_delete_range", request}}})}});
      return Value::integer(reply.value("succeeded", false) ? 1 : 0);
    }

    Etcd& server_;
    Gateway gateway_;
    int64_t read_at_ = 0;
    std::optional<KeyWatch> watch_;
  };

  /// A lease has a name in the model, and a number on the server.
  int64_t id_of(const std::string& lease) {
    const std::scoped_lock guard(mutex_);
    return lease.empty() ? 0 : leases_.try_emplace(lease, ++ids_).first->second;
  }

  const std::string program_;
  const Port port_;
  const Port peer_port_;
  int64_t revision_offset_ = 0;
  std::mutex mutex_;
  std::map<std::string, int64_t> leases_;
  int64_t ids_ = 0;
};

}  // namespace

std::unique_ptr<RealServer> start_etcd(const std::string& program) { return std::make_unique<Etcd>(program); }

}  // namespace locklab
