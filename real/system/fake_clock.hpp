#pragma once

#include <atomic>
#include <vector>

#include "real/system/descriptor.hpp"
#include "results/time.hpp"

namespace locklab {

/// The wall clock of the servers that are started with its `environment`. It stands still until it is set.
class FakeClock {
 public:
  FakeClock();
  FakeClock(const FakeClock&) = delete;
  FakeClock& operator=(const FakeClock&) = delete;
  ~FakeClock();

  Duration reading() const { return Duration(microseconds_->load() / 1000); }
  void set(Duration reading) { microseconds_->store(reading.count() * 1000); }
  std::vector<std::string> environment() const;

 private:
  // Both are files in memory, so they leave nothing behind, and need no folder that allows programs.
  Descriptor library_;
  Descriptor shared_;
  std::atomic<int64_t>* microseconds_;
};

}  // namespace locklab
