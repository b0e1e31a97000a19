#include "checker/verify/limits.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "results/errors.hpp"
#include "results/text.hpp"

namespace locklab {
namespace {

constexpr Duration kBetweenProgress = 100ms;
constexpr const char* kSmallerWorld = "or try fewer clients, nodes or faults, one --check at a time, or search";

uint64_t page_size() { return static_cast<uint64_t>(sysconf(_SC_PAGESIZE)); }

uint64_t resident_bytes() {
  uint64_t total_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * page_size();
}

uint64_t machine_bytes_free() {
  std::ifstream table("/proc/meminfo");
  uint64_t kilobytes = 0;
  for (std::string word; table >> word;) {
    if (word == "MemAvailable:" && table >> kilobytes) return kilobytes << 10U;
  }
  return static_cast<uint64_t>(sysconf(_SC_AVPHYS_PAGES)) * page_size();
}

/// A container or a batch job is killed at its control group's limit, whatever the machine has.
uint64_t group_bytes_allowed() {
  uint64_t least = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      uint64_t limit = 0;
      if (std::ifstream(root / group / (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
        least = std::min(least, limit);
      }
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace

Limits::Limits(Control control, std::optional<uint64_t> memory_bytes)
    : control_(std::move(control)),
      memory_bytes_(memory_bytes ? *memory_bytes : std::min(machine_bytes_free(), group_bytes_allowed()) / 4 * 3),
      end_(control_.time) {}

void Limits::begin_turn(std::optional<Duration> length) {
  end_ = control_.time;
  if (length) end_ = std::min(end_.value_or(kForever), stopwatch_.elapsed() + *length);
}

void Limits::enforce_time() const {
  if (control_.is_interrupted()) throw Inconclusive("the proof was interrupted");
  if (end_ && stopwatch_.elapsed() >= *end_) {
    throw OutOfTime(fmt::format("the proof ran out of time after {}; raise --time, {}",
                                in_words(control_.time.value_or(*end_)), kSmallerWorld));
  }
}

void Limits::enforce() const {
  enforce_time();
  if (resident_bytes() > memory_bytes_) {
    throw Inconclusive(fmt::format("the proof reached its limit of {} MB of memory; raise --memory, {}",
                                   with_commas(memory_bytes_ >> 20U), kSmallerWorld));
  }
}

Control Limits::remaining() const {
  Control rest{.jobs = control_.jobs, .interrupt = control_.interrupt};
  if (end_) rest.time = std::max(*end_ - stopwatch_.elapsed(), 0ms);
  return rest;
}

void Limits::show_progress(const std::function<std::string()>& line) {
  if (!control_.on_progress || stopwatch_.elapsed() < last_shown_ + kBetweenProgress) return;
  last_shown_ = stopwatch_.elapsed();
  control_.on_progress(fmt::format("{}{}, {} MB, {:.1f} s", topic, line(), resident_bytes() >> 20U, seconds()));
}

}  // namespace locklab
