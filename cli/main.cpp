#include <iostream>

#include <csignal>
#include "cli/commands.hpp"
#include "cli/cpu_limit.hpp"

namespace locklab {
namespace {

Exit run(const Options& options) {
  Console console;
  return options.command(options, console);
}

Exit run_command_line(int argc, const char* const* argv) {
  const auto fail = [&](Exit exit, const std::string& message) {
    std::cerr << "locklab: " << printable_lines(without_urls(message, argc, argv)) << "\n";
    return exit;
  };
  try {
    const std::variant<Options, Exit> parsed = parse_options(argc, argv);
    const Exit exit =
        std::holds_alternative<Exit>(parsed) ? std::get<Exit>(parsed) : run(std::get<Options>(parsed));
    return std::cout.flush() ? exit : fail(Exit::BadInput, "cannot write to standard output");
  } catch (const BadInput& error) {
    return fail(Exit::BadInput, error.what());
  } catch (const Inconclusive& error) {
    return fail(Exit::Inconclusive, error.what());
  } catch (const std::bad_alloc&) {
    return fail(Exit::Inconclusive, "out of memory");
  } catch (const std::exception& error) {
    return fail(Exit::Inconclusive,
                std::string("a bug in locklab; please report it with this command: ") + error.what());
  }
}

}  // namespace
}  // namespace locklab

int main(int argc, char** argv) {
  // A limit on the size of files is then an error, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  locklab::limit_lua_cpu_time();
  return static_cast<int>(locklab::run_command_line(argc, argv));
}
