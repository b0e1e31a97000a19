#include "sim/workload/stock.hpp"

namespace locklab {

namespace {

/// Admits a token that is no lower than any seen so far, and remembers it.
bool passes_fence(Stock::Item& item, int64_t token) {
  if (token < item.highest_token) return false;
  item.highest_token = token;
  return true;
}

bool admits_write(Guard guard, Stock::Item& item, const Stock::Purchase& purchase) {
  switch (guard) {
    case Guard::None: return true;
    case Guard::FenceWrites:
    case Guard::FenceAll: return passes_fence(item, purchase.fencing_token);
    // Under these two the stock only falls, one item at a time. So it is its own version, and the items above
    // it are the ones that have been sold.
    case Guard::Version: return purchase.read == item.left;
    case Guard::UniqueKey: return purchase.read <= item.left;
    case Guard::ConditionalUpdate: return item.left > 0;
  }
  return false;
}

}  // namespace

Stock::Stock(const Environment& environment)
    : Environment(environment),
      items_(kernel.state().allocate<LockId>(config.workload.keys, Item{config.resource->stock})),
      purchases_(kernel.state().allocate<ClientId, Purchase>(config.contenders())) {}

void Stock::read(ClientId client, LockId lock) {
  Purchase& purchase = purchases_[client];
  const bool is_refused =
      config.resource->guard == Guard::FenceAll && !passes_fence(items_[lock], purchase.fencing_token);
  purchase.read = is_refused ? 0 : items_[lock].left;
  kernel.emit({.kind = is_refused ? TraceEvent::Kind::ReadRefused : TraceEvent::Kind::StockRead,
               .client = client,
               .amount = items_[lock].left});
}

void Stock::write(ClientId client, LockId lock) {
  const Purchase& purchase = purchases_[client];
  if (purchase.read <= 0) return;
  Item& item = items_[lock];
  if (!admits_write(config.resource->guard, item, purchase))
    return kernel.emit({.kind = TraceEvent::Kind::WriteRefused, .client = client});
  item.left = (config.resource->guard == Guard::ConditionalUpdate ? item.left : purchase.read) - 1;
  ++item.sold;
  kernel.emit({.kind = TraceEvent::Kind::StockWritten, .client = client, .amount = item.left});
}

}  // namespace locklab
