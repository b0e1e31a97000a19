#pragma once

#include <memory>

#include "sim/code/client.hpp"
#include "sim/setup.hpp"
#include "sim/symbols.hpp"

namespace locklab {

/// The protocol's code, running in one process: it turns each input into actions.
class Program {
 public:
  /// `script` is null for a protocol in C++.
  Program(const Setup& setup, Symbols& symbols, ProcessState lasting, std::unique_ptr<ScriptProcess> script);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  static ProcessState fresh(const Setup& setup, ProcessId process);

  /// Runs until every task waits.
  /// A script's heap_hash is taken only if it is `wanted`.
  std::vector<Action> react(Input input, bool is_hash_wanted);
  /// The parameters that the code read on its latest input, as `Setup::param_bit` has them.
  uint64_t params_read() const { return params_read_; }
  /// Null while a coroutine is in the middle of its body; for a script, while it has no heap_hash.
  const ProcessState* lasting() const;

 private:
  friend class Client;
  friend class Timer;

  struct Running {
    Running(Program& program, Slot slot) : client(program, slot) {}
    Client client;
    Async<> body;
  };

  ClientId contender(uint16_t thread) const;
  void take(Input input);
  void name_hold(Input input);
  void sort_tokens(Input input, std::string stem);
  void take_reply(Slot slot, Value reply);
  void take_message(Slot subscription, Value message);
  /// Has the first task that waits on `awaited` go on. False if there is none.
  bool wake_waiter(Slot awaited, Value answer);
  void check_progress();
  void close_lost_timers();
  Slot open(SlotUse use);
  void close(Slot slot);
  void begin(Slot slot, Input::Kind kind);
  void resume(Slot slot);

  static Async<> run_acquire(Client& client);
  static Async<> run_confirm(Client& client);
  static Async<> run_release(Client& client);
  static Async<> run_task(Client& client);

  const Setup& setup_;
  Symbols& symbols_;
  ProcessState state_;
  std::vector<Action> actions_;
  std::vector<Slot> ready_;
  uint64_t params_read_ = 0;
  std::unique_ptr<ScriptProcess> script_;

  Table<Slot, std::unique_ptr<Running>> running_;
};

}  // namespace locklab
