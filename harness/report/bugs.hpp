// The findings of a run as bugs, worst first, and the words that every report has for them. judge/same_bug.hpp says
// which findings are one bug.
#pragma once

#include "harness/report/causes.hpp"

namespace mpitcheck {

enum class Weight { failure, warning, invalid_argument };
enum class Harm { death, wrong_data, wrong_code, header };

struct Bug {
    std::vector<Cause> causes; ///< the one that stands for the bug comes first
    Weight weight = Weight::failure;
    Harm harm = Harm::death;

    const Cause& lead() const { return causes.front(); }
    const Finding& finding() const { return *lead().finding; }
};

/// Each cause that is an invalid argument stays by itself.
std::vector<Bug> bugs_of(const std::vector<Cause>& causes, const Catalogue& catalogue);
std::vector<Bug> bugs_of(const Run& run, const Catalogue& catalogue);

/// "MPI_T_cvar_read crashed with SIGSEGV, on btl_ofi_verbose and 11 more": what happened and where, without what
/// varies.
std::string title_of(const Cause& cause);
/// "Crash", "Hang", "Wrong data", "Wrong code" or "Header".
std::string kind_of(const Bug& bug);
/// "MPI_T_init_thread, MPI_Init": the openings and closings before the call that failed.
std::string calls_before(const Finding& finding);

/// What a baseline says of why it happens, as sentences; empty if none does.
std::string reason_of(const Bug& bug);
/// "Fixed upstream in 4.2.0.", or "openmpi 5.0 has it too.", or both or neither.
std::string history_of(const Finding& finding);

/// The outcome of an invalid argument with its case, which names the argument.
std::string invalid_argument_line(const Bug& bug);
/// The headings of the two folded lists.
std::string about_warnings(std::size_t count);
std::string about_invalid_arguments(std::size_t count);

/// "18 bugs: 7 crashing or hanging in legal use, 11 with wrong data". Empty if there is no failure.
std::string count_of_bugs(const std::vector<Bug>& bugs);
/// How many of them a neighbouring version has too. Empty where a baseline is shipped for this one.
std::string comparison_with_neighbours(const std::vector<Bug>& bugs, const Run& run);

} // namespace mpitcheck
