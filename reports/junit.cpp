#include "reports/junit.hpp"

#include <fmt/format.h>

#include "reports/markup.hpp"
#include "reports/terminal.hpp"

namespace locklab {
namespace {

struct TestCase {
  std::string group;
  std::string name;
  Verdict verdict;
  std::string message;
  std::string detail;
  std::vector<std::string> warnings;
};

std::string test_suite(const std::string& name, const std::vector<TestCase>& cases, double seconds) {
  const auto count = [&](Verdict verdict) { return std::ranges::count(cases, verdict, &TestCase::verdict); };
  std::string xml =
      fmt::format(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}">)"
                  "\n",
                  escaped(name), cases.size(), count(Verdict::Violated), count(Verdict::Inconclusive), seconds);
  for (const TestCase& test : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}">)", escaped(test.group), escaped(test.name));
    if (test.verdict >= Verdict::Inconclusive) {
      std::string detail;
      for (const std::string& line : lines_of(test.detail)) detail += escaped(line) + "\n";
      xml += fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                         test.verdict == Verdict::Violated ? "failure" : "error", name_of(test.verdict),
                         escaped(test.message), detail);
    }
    if (!test.warnings.empty()) {
      xml += "<system-out>";
      for (const std::string& warning : test.warnings) xml += "warning: " + escaped(warning) + "\n";
      xml += "</system-out>";
    }
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n";
}

std::string test_suites(const std::string& suites) {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"locklab\">\n" + suites + "</testsuites>\n";
}

std::string message_for(const Result& result, Property property) {
  if (result.properties.at(property) == Verdict::Inconclusive) return result.reason;
  for (const Violation& violation : result.trace ? result.trace->violations : std::vector<Violation>{}) {
    if (violation.property == property) return violation.summary;
  }
  return "Broken in another run; see it with --check " + name_of(property);
}

}  // namespace

std::string junit_report(const std::vector<Result>& results) {
  std::string suites;
  for (const Result& result : results) {
    std::vector<TestCase> cases;
    for (const auto& [property, verdict] : result.properties) {
      cases.push_back({"locklab." + result.protocol, name_of(property), verdict, message_for(result, property),
                       terminal_report(result, {}), result.warnings});
    }
    suites += test_suite(result.title.empty() ? result.protocol : result.title, cases, result.stats.seconds);
  }
  return test_suites(suites);
}

std::string junit_matrix(const Matrix& matrix) {
  std::vector<TestCase> cases;
  cases.reserve(matrix.cells.size());
  for (const Cell& cell : matrix.cells) {
    cases.push_back({"locklab." + matrix.rows[cell.row].name,
                     name_of(cell.property) + ", " + matrix.columns[cell.column].name, cell.verdict, cell.summary,
                     cell.command, cell.warnings});
  }
  return test_suites(test_suite(matrix.title, cases, matrix.seconds));
}

}  // namespace locklab
