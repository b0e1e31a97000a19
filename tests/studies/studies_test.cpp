#include "reports/matrix_text.hpp"
#include "studies/lessons.hpp"
#include "studies/matrix.hpp"
#include "support/support.hpp"

namespace locklab::test {

namespace {

std::string cell_of(const Matrix& matrix, const std::string& row, const std::string& column, Property property) {
  const auto position = [](const std::vector<Heading>& headings, const std::string& name) {
    return static_cast<size_t>(std::ranges::find(headings, name, &Heading::name) - headings.begin());
  };
  const Cell* cell = matrix.find(position(matrix.rows, row), position(matrix.columns, column), property);
  return cell == nullptr ? "(none)" : cell_text(*cell);
}

const GridOptions kPatient{{.jobs = 2, .time = 1min}};

}  // namespace

TEST_CASE("the matrix has a cell for every fault, with its margin") {
  const Matrix matrix = matrix_of_all({.protocol = "plain-del"}, kPatient);
  CHECK(matrix.cells.size() == 3 * (kCountOf<FaultKind> + 2) + 2);
  CHECK(cell_of(matrix, "plain-del", "pause", Property::MutualExclusion) == "✗ ≥ 9.951 s");
  CHECK(cell_of(matrix, "plain-del", "long work", Property::OwnerRelease) == "✗ ≥ 29.9 s");
  CHECK(cell_of(matrix, "plain-del", "failover", Property::MutualExclusion) == "✗");
  CHECK(cell_of(matrix, "plain-del", "crash", Property::NoDeadlock) == "✓");
}

TEST_CASE("a remedy is the user's own lock or says that it is not, and keeps its warnings", "[slow]") {
  const auto remedy = [](const Scenario& scenario, const std::string& name) {
    const std::vector<Remedy> remedies = try_remedies(scenario, {});
    const auto found = std::ranges::find(remedies, name, &Remedy::name);
    REQUIRE(found != remedies.end());
    return *found;
  };
  CHECK(remedy(load_scenario("upsert"), "fencing").properties.at(Property::NoLostUpdate) == Verdict::Violated);
  CHECK_MENTIONS(remedy(load_scenario("upsert"), "switching to watchdog").about, "replaces your lock");
  const Scratch folder;
  const std::string file = folder.write(
      "zk.json",
      R"({"protocol": "zookeeper", "params": {"ttl": "20s"}, "faults": {"pause": {"max": "20s"}}, "check": "mutual-exclusion"})");
  const Matrix matrix = matrix_of(file, {.settings = {"workload.work=1s..2s"}}, kPatient);
  CHECK_MENTIONS(matrix.summary, "a longer lease (with a warning)");
  CHECK_MENTIONS(terminal_matrix(matrix, {}), "ZooKeeper grants a session of 40 s");
}

TEST_CASE("a user's matrix has every cell, and says why one is not settled") {
  const Matrix matrix =
      matrix_of("short-lease", {"zookeeper", {"workload.work=1s", "faults.failover.down=1s"}}, kPatient);
  CHECK(cell_of(matrix, "switching to watchdog", "failover", Property::MutualExclusion) == "✗");
  CHECK(!mentions(listed(matrix.warnings()), "no-lost-update is not checked"));
  CHECK_MENTIONS(matrix_of("short-lease", {.settings = {"clients=1"}}, kPatient).summary, "add a client");
}

TEST_CASE("a cell that runs out of time is not settled") {
  const Matrix matrix = matrix_of_all({"redlock", {"clients=5"}, {"owner-release"}}, {{.jobs = 2, .time = 0ms}});
  CHECK(cell_of(matrix, "redlock", "pause", Property::OwnerRelease) == "?");
}

TEST_CASE("a user's matrix says what breaks the lock, and what would help") {
  const Matrix matrix =
      matrix_of("short-lease",
                {.settings = {"workload.work=1s..20s", "faults.pause.max=12s", "faults.crash.count=1"}}, kPatient);
  CHECK_MENTIONS(matrix.summary,
                 "It loses mutual-exclusion under pause; a longer lease or switching to watchdog would keep it.");
  CHECK(cell_of(matrix, "your lock", "crash", Property::MutualExclusion) == "✓");
  CHECK(cell_of(matrix, "fencing", "all together", Property::MutualExclusion) == "✗");
  // The user's lock gives no token, so a fence does nothing for it.
  CHECK(cell_of(matrix, "fencing", "all together", Property::NoLostUpdate) == "✗");
  CHECK(cell_of(matrix, "switching to fenced", "all together", Property::NoLostUpdate) == "✓");
}

TEST_CASE("faults that are harmless alone are tried together") {
  const Matrix matrix = matrix_of(
      "short-lease", {.settings = {"workload.work=1s..20s", "faults.pause.max=6s", "faults.clock_jump.max=6s"}},
      kPatient);
  CHECK_MENTIONS(matrix.summary, "It loses mutual-exclusion when the faults come together");
  CHECK_MENTIONS(matrix_of("short-lease-fixed", {}, kPatient).summary, "proved safe");
}

TEST_CASE("every lesson is borne out by its runs", "[slow]") {
  const std::vector<Heading> lessons = lesson_list();
  for (size_t position = 0; position < lessons.size(); ++position) {
    CAPTURE(lessons[position].name);
    const Lesson lesson = prepare_lesson(lessons[position].name, false);
    CHECK(lesson.title.starts_with("Fatal pitfall") == (position < 3));
    CHECK(lesson.fixed.trace->schedule == lesson.broken.trace->schedule);
    CHECK(lesson.proof.properties.at(lesson.broken.shown()->property) == Verdict::Safe);
  }
  CHECK_MENTIONS(prepare_lesson("3", false).margin_about, "a lease of 30 s covers work of up to 29.95 s");
}

}  // namespace locklab::test
