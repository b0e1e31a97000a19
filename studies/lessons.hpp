#pragma once

#include "results/lesson.hpp"

namespace locklab {

/// Names and titles, in the order of teaching.
std::vector<Heading> lesson_list();

/// The scenario of the lesson that gives its reader this lock to fix, if there is one.
std::optional<std::string> exercise_scenario(const std::string& lock);

/// Makes the lesson's runs, and puts their figures into its text. Throws BadInput with the nearest name.
Lesson prepare_lesson(const std::string& name, bool with_slider);

}  // namespace locklab
