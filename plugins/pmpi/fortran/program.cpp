// Runs program.F90 by both names under a C tool, and records which of its calls that tool sees. The standard allows
// Fortran to pass through the C functions or to bypass them, so only the results of the twins are judged.
#include "harness/caselib/common/phases.hpp"
#include "harness/model/text.hpp"
#include "plugins/pmpi/fortran/probes.hpp"
#include "plugins/pmpi/interceptor.hpp"

#include <set>

#include <dlfcn.h>

using namespace mpitcheck::sdk;

namespace {

/// Routines, by the names of their C functions. Those that the tool does not wrap are neither seen nor unseen.
struct Routines {
    std::set<std::string> called, wrong, seen, unseen;
};

/// The program reports through plain functions, which can carry no state of their own.
struct Running {
    decltype(&mpitcheck_intercepted) intercepted = nullptr;
    Routines routines;
    std::string name;
    const mpitcheck::Intercepted* wrapper = nullptr;
    long long calls_before = 0;
} running;

/// Ends the call before, too. The name is empty after the last.
void on_call(const char* name)
{
    if (running.wrapper)
        (running.wrapper->calls > running.calls_before ? running.routines.seen : running.routines.unseen)
            .insert(running.name);
    if (*name == '\0')
        return;
    running.name = name;
    running.routines.called.insert(name);
    running.wrapper = running.intercepted(name);
    running.calls_before = running.wrapper ? running.wrapper->calls : 0;
}

void on_wrong_result()
{
    running.routines.wrong.insert(running.name);
}

Routines run_program(void* library)
{
    running = {reinterpret_cast<decltype(&mpitcheck_intercepted)>(dlsym(RTLD_DEFAULT, "mpitcheck_intercepted"))};
    if (!running.intercepted)
        cannot_judge("the interceptor is not preloaded");
    const Calling calling("the Fortran program");
    using Program = void(void (*)(const char*), void (*)());
    reinterpret_cast<Program*>(dlsym(library, "mpitcheck_fortran_program"))(on_call, on_wrong_result);
    return running.routines;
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
