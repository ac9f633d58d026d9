#include "harness/report/causes.hpp"
#include "harness/report/report.hpp"
#include "harness/report/verdict_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

namespace mpitcheck {
namespace {

class Tap {
public:
    void point(bool ok, const std::string& name, const std::string& directive = "")
    {
        // In a name, a hash would start a directive.
        const std::string escaped = join(split(printable(name), '#'), "\\#");
        body_ += fmt::format("{} {} - {}{}\n", ok ? "ok" : "not ok", ++points_, escaped,
                             directive.empty() ? "" : " # " + printable(directive));
    }
    void comment(const std::string& text) { body_ += "# " + printable(text) + '\n'; }
    std::string text() const { return fmt::format("1..{}\n{}", points_, body_); }

private:
    std::string body_;
    int points_ = 0;
};

void add_case(Tap& tap, const CaseResult& result, const Run& run, bool strict, const Catalogue& catalogue)
{
    const std::string name = title_of(run.mpi) + " " + title_of(result, run);
    const bool bad = result.unexpected(strict) || result.status == Status::error;
    if (bad)
        tap.point(false, fmt::format("{} ({})", name, name_of(result.status)));
    else if (result.status == Status::skip)
        tap.point(true, name, "SKIP " + result.reason);
    else if (fails(result.status))
        tap.point(false, name, "TODO known " + name_of(result.status));
    else
        tap.point(true, name + (result.status == Status::warn ? " (warn)" : ""));
    if (bad && !result.reason.empty())
        tap.comment(result.reason);
    for (const Cause& cause : causes_of(std::vector{&result}))
        if (!cause.finding->known)
            for (const std::string& line : describe(cause, catalogue))
                tap.comment(line);
    if (bad)
        tap.comment("rerun: " + rerun_command(result, run));
}

} // namespace

std::string tap_report(const Results& results, const Catalogue& catalogue)
{
    Tap tap;
    for (const Run& run : results.runs) {
        for (const CaseResult& result : run.cases)
            add_case(tap, result, run, results.strict, catalogue);
        for (const Unmet& unmet : run.unmet)
            tap.point(false, fmt::format("{} {} ({}): {}", title_of(run.mpi), unmet.case_id, unmet.where, unmet.text));
        for (const KnownFinding& entry : run.fixed) {
            const std::string text =
                fmt::format("{}: the known finding at {} is fixed", title_of(run.mpi), entry.where);
            results.strict ? tap.point(false, text) : tap.comment(text);
        }
        tap.comment(title_of(run.mpi) + ": " + verdict_of(run));
        if (const std::string debuggers = debugger_verdict_of(run); !debuggers.empty())
            tap.comment(title_of(run.mpi) + ": " + debuggers);
    }
    for (const std::string& reason : results.incomplete)
        tap.point(false, "incomplete: " + reason);
    return tap.text();
}

} // namespace mpitcheck
