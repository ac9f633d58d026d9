// Gathers the findings of a run by cause, and words them. Every report says the same thing through these.
#pragma once

#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

/// Findings of one bug that differ only in their case and subject.
struct Cause {
    const Finding* finding = nullptr; ///< the first
    std::vector<const CaseResult*> cases;
    std::vector<std::string> subjects;
    std::set<std::string> transports; ///< of its findings, with an empty one for those that name none
};

/// "under the transport ucx", if each of its findings names one; else empty.
std::string transports_of(const Cause& cause);

/// In the order of their first case. They point into `cases`.
std::vector<Cause> causes_of(const std::vector<const CaseResult*>& cases);
std::vector<Cause> causes_of(const Run& run);

/// "openmpi 4.1.4", and never a plain library name for the reference provider.
std::string title_of(const Library& library);
/// The id, with whatever tells this result from others of the same case.
std::string title_of(const CaseResult& result, const Run& run);
/// "must, MPI-3.1 14.3.7".
std::string standing_of(const Finding& finding, const Run& run, const Catalogue& catalogue);
/// "MPI_T_pvar_write returned X, expected Y".
std::string sentence_of(const Finding& finding);
/// "NAME and 2 more"; the cause must have a subject.
std::string subjects_of(const Cause& cause);
/// Why an unconfirmed finding only warns, as a sentence.
std::string doubt_of(const Finding& finding);
/// Its parameters, and for a generated program what it avoided, since another baseline would make that another program.
Settings params_to_repeat(const CaseResult& result);
/// The command that runs this case alone with `options`, and writes to `out` unless that would overwrite `run`.
std::string rerun_command(const CaseResult& result, const Run& run, const RunOptions& options, const std::string& out);
/// The same with the run's own options, and the default directory.
std::string rerun_command(const CaseResult& result, const Run& run);

/// The command that explains this cause, and as few others as it can.
std::string explain_command(const Cause& cause, const Run& run, const Results& results);

/// The lines under a heading: rule, outcome, place, evidence. They are printable.
std::vector<std::string> describe(const Cause& cause, const Catalogue& catalogue);

} // namespace mpitcheck
