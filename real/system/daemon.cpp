#include "real/system/daemon.hpp"
#include <fmt/format.h>
#include <deque>
#include <fstream>
#include <thread>
#include "checker/control.hpp"
#include "results/errors.hpp"

namespace locklab {

void Daemon::start(std::vector<std::string> command, std::vector<std::string> environment) {
  program_ = command.front();
  child_.emplace(std::move(command), std::move(environment), log_);
}

void Daemon::wait_until(const std::string& what, const std::function<bool()>& is_done,
                        std::chrono::microseconds between) {
  for (const Stopwatch stopwatch; !is_done(); std::this_thread::sleep_for(between)) {
    if (child_->has_ended()) fail("ended before it could " + what);
    if (stopwatch.elapsed() > patience_) fail(fmt::format("did not {} within {}", what, in_words(patience_)));
  }
}

void Daemon::fail(const std::string& cause) const {
  constexpr size_t kLinesShown = 12;
  std::deque<std::string> lines;
  std::ifstream log(log_);
  for (std::string line; std::getline(log, line);) {
    lines.push_back("\n  " + line);
    if (lines.size() > kLinesShown) lines.pop_front();
  }
  const std::string message =
      fmt::format("the server {} ({}) {}. {}{}", name_, program_, cause,
                  lines.empty() ? "Its log is empty" : "Its log ends:", fmt::join(lines, ""));
  if (has_worked_) throw Inconclusive(message);
  throw BadInput(message);
}

std::filesystem::path find_server(const std::string& given, const std::string& usual, const std::string& package) {
  std::filesystem::path program = find_program(given.empty() ? usual : given);
  // Debian keeps some servers off a user's PATH.
  if (program.empty() && given.empty()) program = find_program("/usr/sbin/" + usual);
  if (!program.empty()) return program;
  const std::string cause =
      given.empty() ? "there is no " + usual + " on the PATH" : "--server-bin: " + given + " is not a program";
  throw BadInput(fmt::format(R"({}; install one with "sudo apt-get install {}", or name one with --server-bin)",
                             cause, package));
}

}  // namespace locklab
