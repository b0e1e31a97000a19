#include "protocols/protocols.hpp"
#include "protocols/queued.hpp"
#include "sim/code/setup.hpp"

namespace locklab::protocols {
namespace {

Async<bool> on_expiry(Client& c) {
  c.state("is_gone") = Value::integer(1);
  c.lost();
  co_return false;
}

/// etcd's client looks once a second for leases that have had no answer for their whole time, and drops them.
Range patience(const Setup& setup) {
  const Duration lease = std::max(whole_seconds(*setup.lease()) * 1s, 2s);
  return {lease, lease + 1s};
}

/// The key goes with its lease; and if this is lost, when the lease runs out.
Async<> revoke(Client& c) {
  c.cancel("keep-alive");
  c.state("is_gone") = {};
  const std::string lease = std::exchange(c.state("lease"), {}).text;
  co_await c.send("revoke", lease);
}

Async<bool> wait_for_older_keys(Client& c, const std::string& key, int64_t revision, const Timer& limit) {
  for (Turn turn = Turn::LookAgain; turn == Turn::LookAgain;) {
    const Value ahead = co_await c.call("last", c.key() + "/", revision - 1);
    if (ahead.failed()) break;
    if (ahead.is_nil()) {
      // Its own lease may have run out while it waited.
      const Value own = co_await c.call("get", key);
      co_return own.kind == Value::Kind::List;
    }
    const Command read{"get", ahead.text};
    turn = co_await watch_ahead(c, read, limit);
  }
  co_return false;
}

Async<Grant> acquire(Client& c) {
  const Timer limit(c, c.duration("wait"));
  const std::string lease = c.new_token();
  const Value granted = co_await c.call("grant", lease, whole_seconds(c.duration("ttl")));
  if (granted.failed()) co_return false;
  c.state("lease") = Value::string(lease);
  c.state("is_gone") = {};
  c.keep_alive("keep-alive", c.duration("renew_every"), {"keepalive", lease}, on_expiry);

  const std::string key = c.key() + "/" + lease;
  const Value revisions = co_await c.call("create", key, "", lease, c.key() + "/");
  if (!revisions.failed()) {
    const int64_t mine = revisions.items[0].number;
    bool is_first = mine == revisions.items[1].number;
    if (!is_first) is_first = co_await wait_for_older_keys(c, key, mine, limit);
    if (is_first && c.state("is_gone").is_nil()) co_return Grant(true, mine);
  }
  co_await revoke(c);
  co_return false;
}

}  // namespace

Protocol etcd() {
  return {.name = "etcd",
          .summary = "a key on a lease that is kept alive; the lowest create revision holds the lock",
          .params = session_params(30s),
          .server = &locklab::etcd(),
          .acquire = enter<acquire>,
          .release = leave<revoke>,
          // The loop that sends keep-alives wakes this often.
          .heartbeat_lateness = 500ms,
          .patience = patience,
          .leaves_out =
              "a session that outlasts one acquire. etcd's own concurrency.Mutex has one, so threads that share it "
              "all hold the lock, and a failed Unlock leaves the key; etcd-mutex models that"};
}

}  // namespace locklab::protocols
