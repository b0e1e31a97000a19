#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include "results/errors.hpp"
#include "results/time.hpp"
#include "sim/base/value.hpp"

namespace locklab {

/// How long a real server may take over anything.
constexpr Duration kPatience = 5s;

/// The server did not accept the connection, closed it, or did not answer in time.
class Unreachable : public Inconclusive {
 public:
  using Inconclusive::Inconclusive;
};

/// One connection to a real server of any kind. It takes the model's commands, and gives replies in the model's
/// form.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual Value run(const Command& command) = 0;
  /// For a command that may block, and whose wait the model has ended with `model`: a form that answers at once.
  virtual Value run_at_once(const Command& command, const Value& /*model*/) { return run(command); }
  /// Runs a command that subscribes or sets a watch. The connection then serves for nothing else.
  virtual Value listen(const Command& command) = 0;
  virtual std::optional<Value> next_message(Duration patience) = 0;
  /// Returns once the server knows that the connection has closed.
  virtual void hang_up() {}
};

/// A key as a real server has it, in the model's form.
struct RealKey {
  Value value;
  std::optional<Duration> ttl;
};

/// Passes things from other threads to one.
template <class T>
class Mailbox {
 public:
  void post(T thing) {
    const std::scoped_lock guard(mutex_);
    things_.push_back(std::move(thing));
    has_come_.notify_one();
  }

  std::optional<T> take(std::chrono::nanoseconds patience) {
    std::unique_lock lock(mutex_);
    if (!has_come_.wait_for(lock, patience, [&] { return !things_.empty(); })) return std::nullopt;
    T thing = std::move(things_.front());
    things_.pop_front();
    return thing;
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_come_;
  std::deque<T> things_;
};

}  // namespace locklab
