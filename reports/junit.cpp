#include "reports/junit.hpp"

#include <fmt/format.h>

#include "reports/terminal.hpp"
#include "reports/xml.hpp"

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

void add_suite(pugi::xml_node suites, const std::string& name, const std::vector<TestCase>& cases, double seconds) {
  const auto count = [&](Verdict verdict) {
    return std::to_string(std::ranges::count(cases, verdict, &TestCase::verdict));
  };
  const pugi::xml_node suite = add_element(suites, "testsuite",
                                           {{"name", name},
                                            {"tests", std::to_string(cases.size())},
                                            {"failures", count(Verdict::Violated)},
                                            {"errors", count(Verdict::Inconclusive)},
                                            {"time", fmt::format("{:.3f}", seconds)}});
  for (const TestCase& test : cases) {
    const pugi::xml_node element = add_element(suite, "testcase", {{"classname", test.group}, {"name", test.name}});
    if (test.verdict >= Verdict::Inconclusive) {
      add_element(element, test.verdict == Verdict::Violated ? "failure" : "error",
                  {{"type", name_of(test.verdict)}, {"message", test.message}}, test.detail);
    }
    std::string warnings;
    for (const std::string& warning : test.warnings) warnings += "warning: " + warning + "\n";
    if (!warnings.empty()) add_element(element, "system-out", {}, warnings);
  }
}

class Report {
 public:
  Report() {
    pugi::xml_node declaration = document_.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    add_element(document_, "testsuites", {{"name", "locklab"}});
  }
  pugi::xml_node suites() const { return document_.document_element(); }
  std::string text() const { return xml_text(document_, pugi::format_indent); }

 private:
  pugi::xml_document document_;
};

std::string message_for(const Result& result, Property property) {
  if (result.properties.at(property) == Verdict::Inconclusive) return result.reason;
  for (const Violation& violation : result.trace ? result.trace->violations : std::vector<Violation>{}) {
    if (violation.property == property) return violation.summary;
  }
  return "Broken in another run; see it with --check " + name_of(property);
}

}  // namespace

std::string junit_report(const std::vector<Result>& results) {
  const Report report;
  for (const Result& result : results) {
    std::vector<TestCase> cases;
    for (const auto& [property, verdict] : result.properties) {
      cases.push_back({"locklab." + result.protocol, name_of(property), verdict, message_for(result, property),
                       terminal_report(result, {}), result.warnings});
    }
    add_suite(report.suites(), result.title.empty() ? result.protocol : result.title, cases, result.stats.seconds);
  }
  return report.text();
}

std::string junit_matrix(const Matrix& matrix) {
  std::vector<TestCase> cases;
  cases.reserve(matrix.cells.size());
  for (const Cell& cell : matrix.cells) {
    cases.push_back({"locklab." + matrix.rows[cell.row].name,
                     name_of(cell.property) + ", " + matrix.columns[cell.column].name, cell.verdict, cell.summary,
                     cell.command, cell.warnings});
  }
  const Report report;
  add_suite(report.suites(), matrix.title, cases, matrix.seconds);
  return report.text();
}

}  // namespace locklab
