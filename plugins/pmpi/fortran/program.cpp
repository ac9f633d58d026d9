// Runs program.F90 by both names under a C tool, and records which of its calls that tool sees. The standard allows
// Fortran to pass through the C functions or to bypass them, so only the results of the twins are judged.
#include "plugins/pmpi/fortran/program.hpp"
#include "harness/caselib/common/phases.hpp"
#include "harness/model/text.hpp"
#include "plugins/pmpi/interceptor.hpp"

#include <set>

#include <dlfcn.h>

using namespace mpitcheck::sdk;

namespace {

/// Routines, by the names of their C functions. Those that the tool does not wrap are neither seen nor unseen.
struct Routines {
    std::set<std::string> called, wrong, seen, unseen;
};

class Observer : public FortranListener {
public:
    void calls(const char* routine) override
    {
        if (wrapper_)
            (wrapper_->calls > calls_before_ ? routines.seen : routines.unseen).insert(name_);
        wrapper_ = *routine == '\0' ? nullptr : intercepted(routine);
        if (*routine == '\0')
            return;
        name_ = routine;
        routines.called.insert(name_);
        calls_before_ = wrapper_ ? wrapper_->calls : 0;
    }

    void gives_wrong_result(const char* /*what*/) override { routines.wrong.insert(name_); }

    decltype(&mpitcheck_intercepted) intercepted = nullptr;
    Routines routines;

private:
    std::string name_;
    const mpitcheck::Intercepted* wrapper_ = nullptr;
    long long calls_before_ = 0;
};

Routines run_program(void* program)
{
    Observer observer;
    observer.intercepted =
        reinterpret_cast<decltype(&mpitcheck_intercepted)>(dlsym(RTLD_DEFAULT, "mpitcheck_intercepted"));
    if (!observer.intercepted)
        cannot_judge("the interceptor is not preloaded");
    const Calling calling("the Fortran program");
    for (int part = first_fortran_part; part < std::ssize(fortran_parts); ++part)
        run_fortran_part(program, part, observer);
    return observer.routines;
}

void record_names(const std::string& value, const std::set<std::string>& names)
{
    record(value, mpitcheck::join({names.begin(), names.end()}, " "));
}

void check_method(const std::string& method)
{
    const FortranProbes probes(method);
    if (!probes.has("program"))
        skip("the library lacks a routine of the Fortran program: " + probes.first_error("program"));
    Routines plain;
    step("workload.plain", [&] {
        plain = run_program(probes.load("program"));
        return MPI_SUCCESS;
    });
    record_names("seen_by_c_tool", plain.seen);
    record_names("unseen_by_c_tool", plain.unseen);
    if (!probes.has("twin_program"))
        skip(fmt::format("a twin that it calls is missing; see pmpi/fortran/{}_twins", method));
    const Routines twins = run_program(probes.load("twin_program"));
    // A tool that wraps both languages counts these twice.
    record_names("twins_seen_by_c_tool", twins.seen);
    for (const std::string& name : twins.called)
        if (!plain.wrong.contains(name))
            with_subject(name, [&] {
                EXPECT(!twins.wrong.contains(name), "the result that the MPI name gives", "a wrong result");
            });
}

const AtLoad methods([] {
    for (const std::string method : fortran_methods)
        add_case("fortran/" + method + "_program",
                 {rule("pmpi.fortran.name-shift"), ranks({2}), preload("plugins/pmpi/interceptor"), probes_parameter()},
                 [method] { check_method(method); });
});

} // namespace

void mpitcheck::sdk::run_fortran_part(void* program, int part, FortranListener& listener)
{
    // The program reports through plain functions, which can carry no state of their own.
    static FortranListener* current = nullptr;
    current = &listener;
    using Report = void (*)(const char*);
    reinterpret_cast<void (*)(int, Report, Report)>(dlsym(program, "mpitcheck_fortran_program"))(
        part, [](const char* routine) { current->calls(routine); },
        [](const char* what) { current->gives_wrong_result(what); });
}
