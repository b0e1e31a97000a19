#include <iostream>
#include "cli/commands.hpp"
#include "reports/export.hpp"
#include "reports/sheet/sheet.hpp"
#include "results/files.hpp"
#include "studies/which.hpp"

namespace locklab {
namespace {

LoadOptions load_options(const Options& options, Console& console) {
  refuse_to_replace_input(options);
  return {options.seed, options.runs, console.control(options), options.is_live, options.live.server_program};
}

template <class Figures>
Exit present_figures(const Figures& figures, const Options& options, const LoadOptions& how, Console& console) {
  console.clear_progress();
  for (const std::string& file : options.out) write_file(file, exported(figures, format_of(file)));
  std::cout << (options.json ? exported(figures, Format::Data)
                             : terminal_sheet(sheet_of(figures), console.style()));
  return how.control.is_interrupted() ? Exit::Inconclusive : Exit::Passed;
}

}  // namespace

Exit run_load(const Options& options, Console& console) {
  const LoadOptions how = load_options(options, console);
  Load load = measure_load(load_document(options.input, options.overrides), options.vary, how);
  load.repeat = options.as_typed;
  return present_figures(load, options, how, console);
}

Exit run_which(const Options& options, Console& console) {
  const LoadOptions how = load_options(options, console);
  Survey survey = survey_locks(options.input, options.overrides, how);
  survey.load.repeat = options.as_typed;
  return present_figures(survey, options, how, console);
}

}  // namespace locklab
