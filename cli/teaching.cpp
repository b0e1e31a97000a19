#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "reports/export.hpp"
#include "reports/html/pages.hpp"
#include "reports/lesson_text.hpp"
#include "reports/matrix_text.hpp"
#include "results/files.hpp"
#include "scenarios/schema.hpp"
#include "studies/demo.hpp"
#include "studies/lessons.hpp"
#include "studies/listing.hpp"
#include "studies/matrix.hpp"
#include "studies/starter.hpp"

namespace locklab {
namespace {

void write_site(const Options& options) {
  std::vector<Lesson> lessons;
  for (const Heading& lesson : options.input.empty() ? lesson_list() : std::vector<Heading>{{options.input, ""}}) {
    lessons.push_back(prepare_lesson(lesson.name, true));
  }
  const std::filesystem::path folder = options.site;
  std::error_code failure;
  create_directories(folder, failure);
  if (failure) throw BadInput(fmt::format("--out: cannot make the folder {}: {}", options.site, failure.message()));
  const std::map<std::string, std::string> pages = html::lesson_site(lessons);
  for (const auto& [name, content] : pages) {
    if (exists(folder / name) && !html::is_own_page(read_file(folder / name))) {
      throw BadInput(
          fmt::format("--out: {} is there already, and is not a page of locklab's; choose another folder",
                      (folder / name).string()));
    }
  }
  for (const auto& [name, content] : pages) write_file(folder / name, content);
  std::cout << fmt::format("Saved {}. Open {}\n", counted(lessons.size(), "lesson"),
                           printable((folder / "index.html").string()));
}

}  // namespace

Exit run_list(const Options& options, Console& /*console*/) {
  std::cout << (options.json ? listing_json() : listing_text());
  return Exit::Passed;
}

Exit run_schema(const Options& /*options*/, Console& /*console*/) {
  std::cout << scenario_schema();
  return Exit::Passed;
}

Exit run_new(const Options& options, Console& /*console*/) {
  std::cout << write_starter(options.input, options.from);
  return Exit::Passed;
}

Exit run_tour(const Options& options, Console& console) {
  Control control = console.control(options);
  control.on_progress = nullptr;
  run_demo(std::cout, console.style(), control);
  return Exit::Passed;
}

void present_matrix(Matrix matrix, const Options& options, Console& console) {
  if (std::ranges::count(options.out, Format::Svg, format_of) != 0)
    throw BadInput("--out: a matrix is a table, and has no .svg");
  matrix.repeat = options.as_typed;
  console.clear_progress();
  for (const std::string& file : options.out) write_file(file, exported(matrix, format_of(file)));
  std::cout << (options.json ? exported(matrix, Format::Data) : terminal_matrix(matrix, console.style()));
}

Exit run_matrix(const Options& options, Console& console) {
  refuse_to_replace_input(options);
  // A shard's traces may be wanted for a page later.
  const bool keeps_traces = options.shard || std::ranges::count(options.out, Format::Html, format_of) != 0;
  const GridOptions how{console.control(options), keeps_traces, options.shard};
  present_matrix(options.input.empty() ? matrix_of_all(options.overrides, how, options.has_libraries)
                                       : matrix_of(options.input, options.overrides, how),
                 options, console);
  return how.control.is_interrupted() ? Exit::Inconclusive : Exit::Passed;
}

Exit run_learn(const Options& options, Console& console) {
  if (!options.site.empty()) {
    write_site(options);
  } else if (options.input.empty()) {
    std::cout << lesson_listing();
  } else {
    const Lesson lesson = prepare_lesson(options.input, false);
    std::cout << lesson_question(lesson, console.style());
    console.wait_for_reader();
    std::cout << lesson_answer(lesson, console.style());
  }
  return Exit::Passed;
}

}  // namespace locklab
