#include "checker/verify/verify.hpp"

#include <fmt/format.h>

#include "checker/replay/replay.hpp"
#include "checker/sensitivity.hpp"
#include "checker/variants.hpp"

namespace locklab {
namespace {

/// The proof for later clients is given twice as long as the rest has taken, and at least this.
constexpr Duration kTimeForLaterClients = 2s;

std::string about_later_clients(const Scenario& scenario, const VerifyOptions& options, Limits& limits) {
  if (const std::optional<Property> broken = search_later_clients(scenario, limits.remaining())) {
    return later_client_warning(scenario.setup, *broken);
  }
  if (!can_widen_starts(scenario.setup) || !options.probes) return "";
  Control control = limits.remaining();
  control.time = std::min(control.time.value_or(kForever),
                          std::max(kTimeForLaterClients, Duration(std::llround(2'000 * limits.seconds()))));
  Limits own_limits(control, options.memory_bytes);
  Stats uncounted;
  std::string warning;
  try {
    for (const auto& [property, proof] :
         prove_all(without_windows(scenario), options.method, own_limits, uncounted, true)) {
      if (proof.counterexample) return later_client_warning(scenario.setup, property);
      if (proof.verdict != Verdict::Safe) warning = later_client_warning(scenario.setup, property, false);
    }
  } catch (const BadInput&) {
    return later_client_warning(scenario.setup, scenario.setup.check.list().front(), false);
  }
  return warning;
}

}  // namespace

void show(Result& result, const Counterexample& found, const VerifyOptions& options, const Limits& limits) {
  Control control = options.control;
  control.time = limits.remaining().time;
  if (options.shrinks) return show_simplest(result, found, control);
  show_as_found(result, found);
}

void qualify_passes(Result& result, const Scenario& scenario, const Coverage& seen, const VerifyOptions& options,
                    Limits& limits) {
  check_other_token_order(result, scenario, limits.remaining());
  if (result.passes().empty()) return;
  Scenario passed = scenario;
  passed.setup.check = result.passes();
  if (std::string warning = about_later_clients(passed, options, limits); !warning.empty())
    result.warnings.push_back(std::move(warning));
  warn_of_blind_spots(result, scenario, seen);
  if (result.verdict() != Verdict::Safe || !options.probes) return;
  const std::vector<std::string> breaking = what_would_break(scenario, limits.remaining());
  if (!breaking.empty()) {
    result.warnings.push_back(
        fmt::format("{} would {}break it", listed(breaking), breaking.size() > 1 ? "each " : ""));
  }
}

Result verify(const Scenario& scenario, const VerifyOptions& options) {
  Limits limits(options.control, options.memory_bytes);
  Result result = blank_result(scenario, Verdict::Safe);
  std::optional<Counterexample> first;
  Coverage seen;
  for (auto& [property, proof] : prove_all(scenario, options.method, limits, result.stats)) {
    result.properties[property] = proof.verdict;
    seen.add(proof.seen);
    if (!first) first = std::move(proof.counterexample);
    if (result.reason.empty()) result.reason = proof.reason;
  }
  result.summary = result.reason.empty()
                       ? fmt::format("No schedule within these bounds breaks {}", scenario.setup.check.in_words())
                       : "No answer: " + result.reason;
  if (first) show(result, *first, options, limits);
  qualify_passes(result, scenario, seen, options, limits);
  result.stats.seconds = limits.seconds();
  return result;
}

}  // namespace locklab
