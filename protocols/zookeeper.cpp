#include "protocols/protocols.hpp"
#include "protocols/queued.hpp"
#include "sim/code/setup.hpp"

namespace locklab::protocols {
namespace {

Async<bool> on_expiry(Client& c) {
  c.state("session") = {};
  c.lost();
  co_return false;
}

/// ZooKeeper's client closes a session of which it has heard nothing for 4/3 of its timeout.
Range patience(const Setup& setup) { return Range(setup.servers.granted_session(*setup.lease()) * 4 / 3); }

// After a failed call, nobody knows if a node is left. Curator goes on trying to delete it; this lock lets the
// session expire, and opens another.
bool abandon_session(Client& c) {
  c.cancel("heartbeat");
  c.state("session") = {};
  return false;
}

Async<bool> open_session(Client& c) {
  const std::string session = c.new_token();
  const Value reply = co_await c.call("connect", session, c.duration("ttl"));
  if (reply.failed()) co_return false;
  c.state("session") = Value::string(session);
  // The client paces itself by the timeout that it was granted.
  const Duration period =
      c.duration("renew_every") * c.granted_session(c.duration("ttl")).count() / c.duration("ttl").count();
  c.keep_alive("heartbeat", std::clamp(period, 1ms, kLongestDuration), {"ping", session}, on_expiry);
  co_return true;
}

Async<> delete_node(Client& c) {
  const std::string node = std::exchange(c.state("node"), {}).text;
  if (c.state("session").is_nil()) co_return;
  const Value reply = co_await c.call("delete", c.state("session").text, node);
  if (reply.failed()) abandon_session(c);
}

enum class Watches : uint8_t { TheOneBefore, TheHolder };

template <Watches kWatches>
Async<Grant> acquire(Client& c) {
  const Timer limit(c, c.duration("wait"));
  bool is_open = !c.state("session").is_nil();
  if (!is_open) is_open = co_await open_session(c);
  if (!is_open) co_return false;
  const std::string session = c.state("session").text;
  const std::string folder = "/" + c.key();

  const Value made =
      co_await c.call("create", session, folder + "/n-", "", "ephemeral", "sequential", "lasting-parents", "zxid");
  if (made.failed()) co_return abandon_session(c);
  const Value& node = made.items[0];
  const std::string name = node.text.substr(folder.size() + 1);

  Turn turn = Turn::LookAgain;
  while (turn == Turn::LookAgain) {
    const Value line = co_await c.call("children", session, folder);
    const auto mine = std::ranges::find(line.items, name, &Value::text);
    if (mine == line.items.end() || c.state("session").is_nil()) co_return abandon_session(c);
    c.state("node") = node;
    // The fencing token is the id of the transaction that made the node. Its sequence number would not do: under
    // Curator an empty folder is removed, and the numbers begin again.
    if (mine == line.items.begin()) co_return Grant(true, made.items[1].number);

    const Value& ahead = kWatches == Watches::TheOneBefore ? mine[-1] : line.items.front();
    const Command read{"get", session, folder + "/" + ahead.text};
    turn = co_await watch_ahead(c, read, limit);
  }
  if (turn == Turn::Failed) abandon_session(c);
  co_await delete_node(c);
  co_return false;
}

}  // namespace

Protocol zookeeper() {
  return {.name = "zookeeper",
          .summary = "ephemeral sequential nodes, each watching the one before it, as Curator's mutex",
          .params = session_params(15s),
          .server = &locklab::zookeeper(),
          .acquire = enter<acquire<Watches::TheOneBefore>>,
          .release = leave<delete_node>,
          .patience = patience};
}

Protocol zookeeper_herd() {
  Protocol herd = zookeeper();
  herd.name = "zookeeper-herd";
  herd.summary = "zookeeper, but all watch the holder's node, so each release wakes them all";
  herd.acquire = enter<acquire<Watches::TheHolder>>;
  return herd;
}

}  // namespace locklab::protocols
