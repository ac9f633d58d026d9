// Runs program.F90 through a tool's Fortran wrappers, from Fortran's own MPI_Init to its MPI_Finalize.
#include "harness/caselib/common/phases.hpp"
#include "plugins/pmpi/calls/culprits.hpp"
#include "plugins/pmpi/calls/tool_cases.hpp"
#include "plugins/pmpi/fortran/program.hpp"

namespace mpitcheck::pmpi {
namespace {

using namespace sdk;

/// A wrong result is put down to the latest call that has gone through the tool.
class Suspects : public FortranListener {
public:
    void calls(const char* routine) override
    {
        calling_.reset();
        if (*routine == '\0')
            return;
        // The record of a crash points to the name.
        const std::string& name = *called.insert(routine).first;
        calling_.emplace(name.c_str());
        if (wrapped.empty() || wrapped.contains(name))
            latest_ = name;
    }

    void gives_wrong_result(const char* what) override
    {
        if (!latest_.empty())
            wrong.try_emplace(latest_, what);
    }

    std::set<std::string> wrapped, called;
    std::map<std::string, std::string> wrong;

private:
    std::optional<Calling> calling_;
    std::string latest_;
};

void run_part(void* program, int part, const std::string& method, Suspects& suspects)
{
    const std::string subject = fmt::format("{} in Fortran, with {}", fortran_parts.at(part), method);
    const bool has_run = with_subject(subject, [&] { run_fortran_part(program, part, suspects); });
    if (!has_run && part == fortran_start)
        abandon();
    for (const auto& [routine, what] : std::exchange(suspects.wrong, {})) {
        with_subject(routine, [&, &what = what] {
            under(tool_rule, "");
            fail("what it gives without the tool", "a wrong result: " + what, "in " + subject);
        });
    }
    held();
}

void check_method(const std::string& method)
{
    const FortranProbes probes(method);
    if (!probes.has("program"))
        skip("the library lacks a routine of the Fortran program: " + probes.first_error("program"));
    void* const program = probes.load("program");
    Suspects suspects;
    suspects.wrapped = wrapped_functions();
    run_part(program, fortran_start, method, suspects);
    for (int part = first_fortran_part; part < std::ssize(fortran_parts); ++part)
        run_part(program, part, method, suspects);
    suspects.called.insert("MPI_Finalize");
    record_functions("called_from_fortran", suspects.called);
    run_part(program, fortran_end, method, suspects);
}

const AtLoad methods([] {
    for (const std::string method : fortran_methods) {
        // A tool may look for the bindings as it is loaded, and in a Fortran program they are there by then.
        const Trait bindings = preload("plugins/pmpi/fortran/" + method + "-program");
        add_case("tool/fortran_" + method,
                 {for_a_tool(), rule(tool_rule), bare(), ranks({2}), time_limit(30), probes_parameter(), bindings},
                 [method] { check_method(method); });
    }
});

} // namespace
} // namespace mpitcheck::pmpi
