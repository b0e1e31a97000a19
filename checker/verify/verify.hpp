#pragma once

#include "checker/verify/prove.hpp"

namespace locklab {

struct VerifyOptions {
  Control control{};
  std::optional<uint64_t> memory_bytes{};
  /// After "safe", try one more client, round and fault, and prove that a stated window of starts hides nothing.
  bool probes = true;
  /// Without this, a trace is shown as it was found.
  bool shrinks = true;
  Method method{};
};

/// Covers every schedule within the scenario's bounds.
Result verify(const Scenario& scenario, const VerifyOptions& options = {});

/// Puts the counterexample into `result`, shrunk if the options say so.
void show(Result& result, const Counterexample& found, const VerifyOptions& options, const Limits& limits);

/// Adds the warnings that the passes in `result` need: of what never happened, and of what lies just out of bounds.
void qualify_passes(Result& result, const Scenario& scenario, const Coverage& seen, const VerifyOptions& options,
                    Limits& limits);

}  // namespace locklab
