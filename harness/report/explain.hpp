// A bug as a report that stands on its own.
#pragma once

#include "harness/report/programs.hpp"
#include "harness/report/sections.hpp"

namespace mpitcheck {

/// All of it but the title.
std::vector<Section> explanation(const Bug& bug, const Run& run, const Catalogue& catalogue, const Program& program);

/// The shipped program for the bug under its own name, if there is one.
Program untried_program(const Bug& bug, const Run& run, const std::vector<Reproducer>& reproducers);
/// The first line of a program's comment.
std::string about_program(const Cause& cause, const Run& run);

/// The rule's sentence, which leads to its section of the standard.
Line statement_of(const Rule& rule, const Run& run, const Catalogue& catalogue);

/// Sections to end with. The first offers that command of `explain` again, with --reproducers and with --bugs. The
/// second offers the commands that draft a baseline of the new findings as `file`, and judge the same cases with it.
std::string how_to_make_programs(const std::vector<std::string>& explain_words);
std::string how_to_accept(const Run& run, const std::string& file);

} // namespace mpitcheck
