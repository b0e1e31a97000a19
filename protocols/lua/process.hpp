#pragma once

#include "protocols/lua/runtime.hpp"
#include "sim/code/client.hpp"

namespace locklab::lua {

/// What a call of the lock's code gets back once its wait is over.
enum class Answer : uint8_t { Nothing, Reply, Replies, Flag, Number, Message, Subscription, Watch };

/// The lock's file as one process has run it: its globals, its variables, and its tasks in mid-body.
class Process : public ScriptProcess {
 public:
  /// The parts of the process, which are the items of one Lua table. The last four are tables by slot.
  enum Part : int { kGlobals = 1, kLock, kShared, kClients, kBodies, kHandles, kStacks };
  /// Beside its coroutines, a stack's table holds these.
  enum Note : int { kPurpose = 0, kLastUnknown = -1, kNewSubscription = -2 };

  /// Runs the file.
  explicit Process(LuaRuntime& runtime);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() override;

  void wake() override { runtime_.renew_allowance(); }
  void forget(Slot closed) override;
  std::optional<HeapHash> heap_hash() override;
  std::optional<std::vector<Slot>> timers() override;
  bool has_transformed_a_token() const override { return runtime_.has_transformed_a_token; }
  bool remembers(const std::string& text) override;

  // A Protocol's functions.
  static Async<Grant> acquire(Client& client);
  static Async<bool> confirm(Client& client);
  static Async<> release(Client& client);
  static Async<bool> task(Client& client);

  void push(lua_State* thread, Part part) const;
  /// Pops a value into one of the tables by slot.
  void store(lua_State* thread, Part part, Slot slot) const;
  /// Pushes the table of the running task's stack.
  void push_stack(lua_State* thread) const;

  // For the functions that the code calls.
  /// The running task's.
  Client& client() const;
  /// Each gives what that function must return to Lua.
  int suspend(Answer answer, bool is_ready = false);
  int begin_protected();

 private:
  /// A task's coroutines. Lua 5.1 cannot wait inside a pcall, so each pcall under way has a coroutine of its own.
  using CoroutineStack = std::vector<lua_State*>;

  /// Runs the function of the lock, or with no name the task's own. Gives the coroutine that holds its results.
  Async<lua_State*> run(Client& client, const char* name);
  CoroutineStack begin(const char* purpose, int values);
  lua_State* add_coroutine(CoroutineStack& stack);
  /// Runs until the code waits for the world, which gives false, or has returned.
  bool advance(CoroutineStack& stack, int values);
  int end_protected(CoroutineStack& stack, bool has_failed);
  void push_client(Client& client);
  void push_entry(lua_State* thread, Part part, Slot slot) const;

  LuaRuntime& runtime_;
  int root_;
  Client* client_ = nullptr;
  /// Why the running coroutine has yielded; none if it was for a pcall.
  std::optional<Answer> awaited_;
  bool is_ready_ = false;
};

}  // namespace locklab::lua
