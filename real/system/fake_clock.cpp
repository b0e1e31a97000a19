#include "real/system/fake_clock.hpp"

#include "sim/kernel/clocks.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

namespace locklab {
namespace {

/// preload/clock.cpp, compiled.
constexpr unsigned char kLibrary[] = {
#include "preload.inc"
};

Descriptor file_in_memory(const void* content, size_t size) {
  Descriptor file(checked(memfd_create("locklab", MFD_CLOEXEC), "make a file in memory"));
  checked(write(file.number(), content, size), "fill a file in memory");
  return file;
}

}  // namespace

FakeClock::FakeClock() : library_(file_in_memory(kLibrary, sizeof kLibrary)) {
  const int64_t first = kEpoch.count() * 1000;
  shared_ = file_in_memory(&first, sizeof first);
  void* mapped = mmap(nullptr, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, shared_.number(), 0);
  checked(mapped == MAP_FAILED ? -1 : 0, "share a clock");
  microseconds_ = static_cast<std::atomic<int64_t>*>(mapped);
}

FakeClock::~FakeClock() { munmap(microseconds_, sizeof *microseconds_); }

std::vector<std::string> FakeClock::environment() const {
  return {fmt::format("LD_PRELOAD=/proc/{}/fd/{}", getpid(), library_.number()),
          fmt::format("LOCKLAB_CLOCK=/proc/{}/fd/{}", getpid(), shared_.number())};
}

}  // namespace locklab
