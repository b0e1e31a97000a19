#pragma once

#include <memory>

#include "sim/code/client.hpp"
#include "sim/code/client_process.hpp"
#include "sim/code/setup.hpp"

namespace locklab {

/// Runs a lock's coroutines, and those of its tasks. A lock in a scripting language has coroutines that run its
/// script.
class CoroutineProcess : public ClientProcess {
 public:
  /// `script` is null for a lock in C++.
  CoroutineProcess(const Setup& setup, Symbols& symbols, ProcessState state, std::unique_ptr<ScriptProcess> script);
  CoroutineProcess(const CoroutineProcess&) = delete;
  CoroutineProcess& operator=(const CoroutineProcess&) = delete;
  ~CoroutineProcess() override;

  const std::vector<Action>& react(Input input) override;
  /// Null while a C++ coroutine is in the middle of its body, or a script's memory cannot be hashed.
  const ProcessState* snapshot() override;
  uint64_t params_read() const override { return params_read_; }

 protected:
  const Table<Slot, SlotUse>& slots() const { return state_.slots; }
  ScriptProcess& script() { return *script_; }
  void close(Slot slot);

 private:
  friend class Client;
  friend class Timer;

  struct Running {
    Running(CoroutineProcess& program, Slot slot) : client(program, slot) {}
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
  Slot open(SlotUse use);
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
