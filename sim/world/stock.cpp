#include "sim/world/parts.hpp"

namespace locklab::stock {
namespace {

/// Admits a token that is no lower than any seen so far, and remembers it.
bool passes_fence(Lock& lock, int64_t token) {
  if (token < lock.highest_token) return false;
  lock.highest_token = token;
  return true;
}

bool admits_write(Guard guard, Lock& lock, const Contender& writer) {
  switch (guard) {
    case Guard::None: return true;
    case Guard::FenceWrites:
    case Guard::FenceAll: return passes_fence(lock, writer.fencing_token);
    // Under these two the stock only falls, one item at a time. So it is its own version, and the items above
    // it are the ones that have been sold.
    case Guard::Version: return writer.stock_read == lock.stock;
    case Guard::UniqueKey: return writer.stock_read <= lock.stock;
    case Guard::ConditionalUpdate: return lock.stock > 0;
  }
  return false;
}

}  // namespace

void read(World& w, ClientId client) {
  Contender& me = w.state.contenders[client];
  Lock& lock = w.state.locks[w.roles[client].lock];
  const bool is_refused = w.setup.resource->guard == Guard::FenceAll && !passes_fence(lock, me.fencing_token);
  me.stock_read = is_refused ? 0 : static_cast<int32_t>(lock.stock);
  w.tell([&] {
    return TraceEvent{.kind = is_refused ? TraceEvent::Kind::ReadRefused : TraceEvent::Kind::StockRead,
                      .client = client,
                      .amount = lock.stock};
  });
}

void write(World& w, ClientId client) {
  const Contender& me = w.state.contenders[client];
  if (me.stock_read <= 0) return;
  Lock& lock = w.state.locks[w.roles[client].lock];
  const Resource& resource = *w.setup.resource;
  if (!admits_write(resource.guard, lock, me)) {
    return w.tell([&] { return TraceEvent{.kind = TraceEvent::Kind::WriteRefused, .client = client}; });
  }
  lock.stock = (resource.guard == Guard::ConditionalUpdate ? lock.stock : me.stock_read) - 1;
  ++lock.sold;
  w.tally.occurred.add(Occurrence::StockWrite);
  w.tell(
      [&] { return TraceEvent{.kind = TraceEvent::Kind::StockWritten, .client = client, .amount = lock.stock}; });
  if (lock.stock + lock.sold != resource.stock || lock.sold > resource.stock) {
    w.report({.client = client, .property = Property::NoLostUpdate});
  }
}

}  // namespace locklab::stock
