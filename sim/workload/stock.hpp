#pragma once

#include "sim/base/environment.hpp"
#include "sim/workload/client_driver.hpp"

namespace locklab {

/// The resource that each lock guards: a count that a holder reads as its work begins, and writes as it ends.
class Stock : private Environment {
 public:
  struct Item {
    int64_t left = 0;
    int64_t sold = 0;
    int64_t highest_token = 0;
  };
  /// What a holder brings to its write.
  struct Purchase {
    int64_t fencing_token = 0;
    /// The count as it read it; zero if it is not going to write.
    int64_t read = 0;
  };

  /// The scenario must have a resource.
  explicit Stock(const Environment& environment);

  void set_token(ClientId client, int64_t fencing_token) { purchases_[client].fencing_token = fencing_token; }
  void read(ClientId client, LockId lock);
  void write(ClientId client, LockId lock);
  void forget(ClientId client) { purchases_[client] = {}; }
  const Item& item(LockId lock) const { return items_[lock]; }

 private:
  Records<LockId, Item> items_;
  Records<ClientId, Purchase> purchases_;
};

}  // namespace locklab
