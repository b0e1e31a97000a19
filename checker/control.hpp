#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "results/time.hpp"

namespace locklab {

/// How the caller watches and stops a long job.
struct Control {
  uint32_t jobs = 1;
  std::optional<Duration> time{};
  /// Set from outside, as by Ctrl-C.
  const std::atomic<bool>* interrupt = nullptr;
  /// Called a few times a second with one line, from one thread at a time.
  std::function<void(const std::string&)> on_progress{};

  bool is_interrupted() const { return interrupt != nullptr && interrupt->load(std::memory_order_relaxed); }
};

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }
  Duration elapsed() const {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began_);
  }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

/// For a step that needs some time, however little of a limit is left.
inline Control with_at_least(Duration least, Control control) {
  if (control.time) control.time = std::max(*control.time, least);
  return control;
}

/// Whether a job that began with this has been interrupted, or has used up its time.
class Deadline {
 public:
  explicit Deadline(const Control& control) : control_(control) {}
  bool has_passed() const {
    return control_.is_interrupted() || (control_.time && stopwatch_.elapsed() >= *control_.time);
  }
  /// For a further part of the job.
  Control rest() const {
    Control rest = control_;
    if (rest.time) rest.time = std::max(*rest.time - stopwatch_.elapsed(), 0ms);
    return rest;
  }

 private:
  Control control_;
  Stopwatch stopwatch_;
};

}  // namespace locklab
