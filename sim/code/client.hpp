#pragma once

#include <concepts>
#include <string>

#include <optional>
#include "sim/code/process_state.hpp"
#include "sim/code/protocol.hpp"

namespace locklab {

class CoroutineProcess;

/// Something to `co_await`, which gives a T.
template <class T>
class [[nodiscard]] Wait {
 public:
  explicit Wait(Client& client, bool is_ready = false) : client_(&client), is_ready_(is_ready) {}
  bool await_ready() const { return is_ready_; }
  void await_suspend(std::coroutine_handle<> waiter);
  T await_resume();

 private:
  Client* client_;
  bool is_ready_;
};

/// A command, and how to send it.
struct Request {
  Command words;
  /// Counted from 0. None means every node.
  std::optional<uint32_t> node = 0;
  bool ignores_reply = false;
  /// To every node: stop waiting once a majority has given this reply, or can no longer give it.
  std::optional<Value> quorum{};
  /// From `Client::open_subscription`, for a command that subscribes.
  Slot subscription = kNo<Slot>;
};

/// The ways in which a wait can end. The first to come ends it.
struct Until {
  Slot subscription = kNo<Slot>;
  std::optional<Range> length{};
  std::vector<Slot> timers{};
  /// The time that a key has left, from the task's last reply. It may be unknown.
  std::optional<Value> time_left{};

  void add_length(Range other) {
    length = length ? Range(std::min(length->low, other.low), std::min(length->high, other.high)) : other;
  }
};

/// Measures time in the way that a proof can follow. It runs on during a pause.
class Timer {
 public:
  Timer(Client& client, Duration length);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();  // NOLINT(bugprone-exception-escape): only a broken invariant throws
  Wait<bool> expired() const;
  Slot slot() const { return slot_; }

 private:
  Client& client_;
  Slot slot_;
};

/// All that a protocol can see and do, from one task of one contender.
///
/// g++ 12 miscompiles a `co_await` in the condition of an `if` or a `while`, and an aggregate or a lambda
/// made inside a `co_await`. Name the result, and the argument, in a local variable.
class Client {
 public:
  Client(CoroutineProcess& program, Slot slot) : program_(program), slot_(slot) {}

  /// The lock's name.
  std::string key() const;
  /// This contender's name.
  std::string id() const;
  /// A string that no other hold has. It is the same in a hold's attempts, its tasks and its release.
  std::string token() const;
  /// A string that no other call of this gives.
  std::string new_token();
  uint32_t nodes() const;
  Duration duration(const std::string& param) const;
  bool flag(const std::string& param) const;
  /// The timeout that a ZooKeeper grants to a client that asks for this one.
  Duration granted_session(Duration asked) const;
  /// Variables that last: this contender's, and its process's.
  Value& state(const std::string& name);
  Value& shared(const std::string& name);

  /// One command to the first node. A call that fails gives a Value that has `failed()`.
  template <class... Words>
  Wait<Value> call(const Words&... words) {
    return call_on(0, words...);
  }
  template <class... Words>
  Wait<Value> call_on(uint32_t node, const Words&... words) {
    return request<Value>(node, words...);
  }
  /// To every node at once. Waits for all, and gives the replies sorted, so they do not tell who said what.
  template <class... Words>
  Wait<std::vector<Value>> call_all(const Words&... words) {
    return request<std::vector<Value>>(std::nullopt, words...);
  }
  /// These wait just as `call` and `call_all` do, for code that does not look at the reply.
  template <class... Words>
  Wait<void> send(const Words&... words) {
    return request<void>(0, words...);
  }
  template <class... Words>
  Wait<void> send_all(const Words&... words) {
    return request<void>(std::nullopt, words...);
  }
  /// Any kind of call.
  Wait<Value> call(const Request& request);

  Wait<void> sleep(Duration length) { return sleep(length, length); }
  Wait<void> sleep(Duration low, Duration high);
  /// Gives the subscription's next message, or nil if something else comes first.
  Wait<Value> wait(const Until& until);
  /// The monotonic clock and the wall clock of the client's machine.
  Wait<Duration> now();
  Wait<Duration> wall();

  /// Tasks outlive acquire and release. Each replaces this contender's task of the same name.
  void spawn(const std::string& name, TaskBody body);
  /// Sleeps for `period`, runs `body`, and repeats. At a fixed rate, the time in `body` counts as sleep.
  void every(const std::string& name, Duration period, TaskBody body, bool fixed_rate = false);
  /// A task that sends `command` in that way. At the reply 0, or when the protocol's `patience` runs out, it runs
  /// `on_gone` and ends. A proof of this has far fewer states, since the code sees nothing of the other replies.
  void keep_alive(const std::string& name, Duration period, const Command& command, TaskBody on_gone);
  /// A request that the task has sent still arrives.
  void cancel(const std::string& name);

  /// A mutex inside the process.
  Wait<void> lock(const std::string& mutex);
  void unlock(const std::string& mutex);

  /// Tells the workload that the lock is gone.
  void lost();
  /// Tells the check of fairness that this contender has stopped waiting, though its acquire has yet to clean up.
  void give_up();
  /// Closes this task's connection. Its next call opens another.
  void disconnect();

  // The same by slot, for code that keeps handles. Once a slot is closed, it may be used for something else.
  Slot slot() const { return slot_; }
  Slot start_task(const std::string& name, TaskBody body);
  Slot start_repeating(const std::string& name, Duration period, TaskBody body, bool fixed_rate);
  Wait<void> join(Slot task);
  Slot start_timer(Range length);
  Wait<bool> has_expired(Slot timer);
  Slot open_subscription();
  /// A task that closes itself runs to the end of its body.
  void close(Slot slot);

  // For a protocol in another language.
  ScriptProcess& script() const;
  uint16_t thread() const { return use().thread; }
  void note_read(const std::string& param) const;
  /// The line of its source that does what follows.
  void set_line(uint32_t line) { line_ = line; }

 private:
  template <class T>
  friend class Wait;
  friend class Timer;
  friend class CoroutineProcess;

  static std::string word(std::string_view text) { return std::string(text); }
  static std::string word(Duration duration) { return std::to_string(duration.count()); }
  static std::string word(std::integral auto number) { return std::to_string(number); }

  template <class T, class... Words>
  Wait<T> request(std::optional<uint32_t> node, const Words&... words) {
    Command command;
    command.reserve(sizeof...(words));
    (command.push_back(word(words)), ...);
    ask_server({std::move(command), node, std::is_void_v<T>});
    return Wait<T>(*this);
  }

  void ask_server(Request request);
  NodeId node_at(uint32_t position) const;
  std::string connection_for(const Command& command);
  void note_idle();
  [[noreturn]] void refuse(const std::string& cause) const;
  const SlotUse& use() const;
  void ask(Action action);
  Slot open_task(SlotUse::Kind kind, const std::string& name, TaskBody body);

  CoroutineProcess& program_;
  Slot slot_;
  std::coroutine_handle<> waiter_;
  uint32_t line_ = 0;
  Value answer_;
};

template <class T>
void Wait<T>::await_suspend(std::coroutine_handle<> waiter) {
  client_->waiter_ = waiter;
}

template <class T>
T Wait<T>::await_resume() {
  if constexpr (std::is_same_v<T, Value>) return client_->answer_;
  if constexpr (std::is_same_v<T, std::vector<Value>>) return client_->answer_.items;
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, Duration>) return T(client_->answer_.number);
}

}  // namespace locklab
