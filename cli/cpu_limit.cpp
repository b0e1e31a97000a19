#include "cli/cpu_limit.hpp"
#include <fmt/format.h>
#include <unistd.h>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include "results/errors.hpp"
#include "sim/lua/sandbox.hpp"

namespace locklab {
namespace {

constexpr int kMostSeconds = 3;

thread_local std::atomic<lua_State*> running_thread = nullptr;
thread_local std::atomic<int> seconds_run = 0;

void on_second(int /*signal*/) {
  lua_State* const thread = running_thread;
  if (thread == nullptr || ++seconds_run <= kMostSeconds) return;
  // Other threads are stuck in the same place.
  static std::atomic_flag has_spoken;
  if (has_spoken.test_and_set()) return;
  const lua::Sandbox& sandbox = lua::Sandbox::of(thread);
  std::array<char, 512> message{};
  const char* end = fmt::format_to_n(message.data(), message.size(), "locklab: {}:{}: this code does not end\n",
                                     sandbox.place(), sandbox.line_of(thread))
                        .out;
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, message.data(), static_cast<size_t>(end - message.data()));
  _exit(2);
}

/// Signals its thread after each second of that thread's processor time.
class CpuTimer {
 public:
  CpuTimer() {
    struct sigaction action {};
    action.sa_handler = on_second;
    action.sa_flags = SA_RESTART;
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGVTALRM;
    event._sigev_un._tid = gettid();
    const itimerspec every_second{{1, 0}, {1, 0}};
    if (sigaction(SIGVTALRM, &action, nullptr) != 0 ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0 ||
        timer_settime(timer_, 0, &every_second, nullptr) != 0) {
      throw BadInput("cannot set the timer that limits Lua code");
    }
  }
  CpuTimer(const CpuTimer&) = delete;
  CpuTimer& operator=(const CpuTimer&) = delete;
  ~CpuTimer() { timer_delete(timer_); }

 private:
  timer_t timer_{};
};

}  // namespace

void limit_lua_cpu_time() {
  lua::Sandbox::watch_with([](lua_State* running) {
    thread_local const CpuTimer timer;
    seconds_run.store(0, std::memory_order_relaxed);
    running_thread.store(running, std::memory_order_relaxed);
  });
}

}  // namespace locklab
