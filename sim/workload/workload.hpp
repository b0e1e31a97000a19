#pragma once

#include "sim/workload/stock.hpp"

namespace locklab {

/// Nesting and Unnesting are the inner acquires and releases of a re-entrant hold.
enum class Stage : uint8_t { Waiting, Acquiring, Nesting, Unnesting, Working, Releasing, Finished, Dead };

struct Contender {
  Stage stage = Stage::Waiting;
  bool holds = false;
  /// The lock was reported lost before the work began.
  bool must_abort = false;
  bool is_confirming = false;
  /// Inner holds that it has.
  uint32_t depth = 0;
  uint32_t round = 0;
  uint32_t failed_attempts = 0;
  /// Its start, its next attempt, or the end of its work.
  EventId next = kNo<EventId>;

  bool is_gone() const { return stage == Stage::Finished || stage == Stage::Dead; }
  bool is_in_round() const { return stage != Stage::Waiting && !is_gone(); }
  void for_each_reference(auto& visit) { visit(next); }
};

/// What never changes about a contender.
struct Role {
  LockId lock{};
  Range start;
  Range work;
};

/// Each contender's rounds of acquire, work and release. It knows nothing of how a lock is taken.
class Workload : private Environment {
 public:
  explicit Workload(const Environment& environment);
  void drive(ClientDriver& driver);
  void begin();

  // From the driver.
  /// The contender's operation is over. An acquire or a confirm may have `succeeded`.
  void on_return(ClientId client, bool succeeded, int64_t fencing_token = 0);
  /// The contender's library says that its lock is gone.
  void on_lost(ClientId client);
  /// Its acquire waits for more than a reply.
  void on_wait(ClientId client) {
    if (contenders_[client].stage == Stage::Acquiring)
      kernel.emit({.kind = TraceEvent::Kind::Waits, .client = client});
  }

  /// For a contender whose process has been killed.
  void on_death(ClientId client) { retire(client, Stage::Dead); }
  /// Replaces the timer of a contender that is between rounds. With no delay, it waits until this is called again.
  void plan_round(ClientId client, std::optional<Range> delay, const ChoiceId& label);
  /// The recovery client tries the lock once.
  void send_recovery_client(LockId lock, Property property);
  void on_recovery_answer(std::function<void(bool)> handler) { on_recovery_answer_ = std::move(handler); }

  /// The recovery client is the last.
  Ids<ClientId> clients() const { return ids(roles_); }
  const Contender& contender(ClientId client) const { return contenders_[client]; }
  const Role& role(ClientId client) const { return roles_[client]; }
  uint32_t holders(LockId lock) const { return locks_[lock].holders; }
  /// Contenders that have neither finished nor died.
  uint32_t present() const { return present_; }
  const Stock& stock() const { return *stock_; }
  const ClientDriver& driver() const { return *driver_; }
  Phase phase_of(ClientId client, Slot slot) const {
    if (slot != kernel.slot_of(client)) return Phase::Task;
    return contenders_[client].stage == Stage::Releasing ? Phase::Release : Phase::Acquire;
  }
  /// Whether the contender has nothing more to do if its operation returns so.
  bool would_finish(ClientId client, bool succeeded) const;

 private:
  struct Lock {
    uint32_t holders = 0;
    /// Contenders in the middle of a round.
    uint32_t interested = 0;
  };

  void start_round(ClientId client);
  void acquire(ClientId client);
  void on_denied(ClientId client);
  void begin_hold(ClientId client, int64_t fencing_token);
  void nest(ClientId client);
  void unnest(ClientId client);
  void abort_work(ClientId client);
  void end_work(ClientId client);
  void end_hold(ClientId client);
  void on_confirmed(ClientId client, bool is_confirmed);
  void release(ClientId client);
  void end_round(ClientId client);
  void retire(ClientId client, Stage stage);

  void perform(Operation::Kind kind, ClientId client, uint32_t depth);
  void follow_with(ClientId client, Stage stage, PendingInput::Kind kind);
  bool has_attempts_left(const Contender& me) const;

  ClientDriver* driver_ = nullptr;
  bool confirms_ = false;
  std::function<void(bool)> on_recovery_answer_;
  Table<ClientId, Role> roles_;
  Records<ClientId, Contender> contenders_;
  Records<LockId, Lock> locks_;
  uint32_t& present_;
  std::optional<Stock> stock_;
};

}  // namespace locklab
