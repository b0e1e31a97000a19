#include "checker/search/campaign.hpp"
#include "checker/verify/prove.hpp"
#include "scenarios/write.hpp"
#include "support/generated_case.hpp"

// These share no cache, reduction or spelling with what they test.

namespace locklab::test {
namespace {

constexpr uint32_t kUsualCases = GeneratedCase::kPeriod;

enum class Finding : uint8_t { Safe, Violated, Vacuous, Unsettled };

/// By the states alone: the first random runs would hide a fault of the proof.
Finding finding_of(const Scenario& scenario, uint64_t most_states) {
  Limits limits({}, std::nullopt);
  limits.most_states = most_states;
  Stats stats;
  const Proof proof = prove(scenario, scenario.setup.check.list().front(), {.searches = false}, limits, stats);
  if (proof.verdict == Verdict::Inconclusive) return proof.is_vacuous ? Finding::Vacuous : Finding::Unsettled;
  return proof.verdict == Verdict::Safe ? Finding::Safe : Finding::Violated;
}

/// Counts the comparisons that said something.
class Comparisons {
 public:
  void add(Finding first, Finding second) {
    const bool is_settled = first != Finding::Unsettled && second != Finding::Unsettled;
    ++counts_[is_settled ? first : Finding::Unsettled];
    if (is_settled) CHECK(first == second);
  }
  void expect_at_least(uint32_t of_each) {
    WARN("safe " << counts_[Finding::Safe] << ", violated " << counts_[Finding::Violated] << ", vacuous "
                 << counts_[Finding::Vacuous] << ", unsettled " << counts_[Finding::Unsettled]);
    CHECK(counts_[Finding::Safe] >= seeds(of_each));
    CHECK(counts_[Finding::Violated] >= seeds(of_each));
  }

 private:
  std::map<Finding, uint32_t> counts_;
};

}  // namespace

TEST_CASE("generated locks have the verdicts of reference mode") {
  Comparisons comparisons;
  for (uint32_t seed = 0; seed < seeds(kUsualCases); ++seed) {
    Scenario scenario = GeneratedCase(seed).scenario({.uses_varargs = seed / GeneratedCase::kGroup % 2 == 1});
    CAPTURE(seed, write_scenario(scenario));
    const Finding usual = finding_of(scenario, 10'000);
    scenario.setup.caches = Caches::none();
    const bool is_broken = run_campaign(scenario.setup, {.runs = 100, .events = 5'000}).first.has_value();
    comparisons.add(usual, is_broken ? Finding::Violated : finding_of(scenario, 3'000));
  }
  comparisons.expect_at_least(5);
}

TEST_CASE("no rewrite of a generated lock changes its verdict") {
  Comparisons comparisons;
  for (uint32_t seed = 0; seed < seeds(kUsualCases); ++seed) {
    const GeneratedCase generated(seed);
    const Finding plain = finding_of(generated.scenario(), 5'000);
    for (const Spelling& spelling : plain == Finding::Unsettled ? std::vector<Spelling>{} : generated.rewrites()) {
      const Scenario rewritten = generated.scenario(spelling);
      CAPTURE(seed, write_scenario(rewritten));
      comparisons.add(plain, finding_of(rewritten, 5'000));
    }
  }
  comparisons.expect_at_least(20);
}

TEST_CASE("no wider world makes a broken lock safe") {
  uint32_t still_broken = 0;
  for (uint32_t seed = 0; seed < seeds(kUsualCases); ++seed) {
    const GeneratedCase generated(seed);
    if (finding_of(generated.scenario(), 3'000) != Finding::Violated) continue;
    for (const std::string& widening : generated.widenings()) {
      const Scenario wider = generated.scenario({}, widening);
      CAPTURE(seed, write_scenario(wider));
      const Finding finding = finding_of(wider, 5'000);
      CHECK(finding != Finding::Safe);
      still_broken += finding == Finding::Violated ? 1 : 0;
    }
  }
  WARN(still_broken << " wider worlds are still broken");
  CHECK(still_broken >= seeds(30));
}

}  // namespace locklab::test
