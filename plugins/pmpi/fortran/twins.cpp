// Every Fortran routine has a PMPI twin. The standard gives a twin no linker name, so the build has compiled a call of
// each, and the running library is asked for the symbols that those calls turned out to need.
#include "harness/caselib/common/phases.hpp"
#include "plugins/pmpi/fortran/probes.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include <dlfcn.h>

using namespace mpitcheck::sdk;

namespace {

struct Call {
    std::string symbols; ///< separated by spaces
    std::string error;   ///< empty if it compiles

    bool operator==(const Call&) const = default;
};

struct Routine {
    std::string name, since, need;
    Call plain, twin;
};

/// facts.awk describes the file.
std::vector<Routine> read_routines(const std::string& file)
{
    std::vector<Routine> routines;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        Routine& it = routines.emplace_back();
        std::istringstream fields(line);
        for (std::string* field :
             {&it.name, &it.since, &it.need, &it.plain.symbols, &it.plain.error, &it.twin.symbols, &it.twin.error})
            std::getline(fields, *field, '\t');
    }
    return routines;
}

/// Empty if the call links.
std::string missing_symbol(void* library, const Call& call)
{
    std::istringstream symbols(call.symbols);
    for (std::string symbol; symbols >> symbol;)
        if (!dlsym(library, symbol.c_str()))
            return symbol;
    return "";
}

/// `replaceable` holds the procedures behind the MPI names, which a tool defines itself.
void check_twin(void* library, const Routine& routine, const std::set<std::string>& replaceable)
{
    const bool required = routine.need == "required" && claims(routine.since);
    const auto report = [&](const char* actual, const std::string& detail) {
        const char* expected = "a call of the PMPI name that compiles and links";
        return required ? fail(expected, actual, detail) : warn(expected, actual, detail);
    };
    if (!routine.twin.error.empty() && routine.twin.symbols.empty())
        report("a call that does not compile", routine.twin.error);
    else if (const std::string symbol = missing_symbol(library, routine.twin); !symbol.empty())
        report("a call that does not link", "undefined: " + symbol);
    else if (replaceable.contains(routine.twin.symbols))
        report("a call of the procedure that a tool replaces", routine.twin.symbols);
    else
        ADVISE(routine.twin.error.empty(), "a twin that is declared like its MPI name",
               "a twin that its caller must declare", routine.twin.error);
}

/// The test fixture replaces parts of a real library, whose Fortran bindings would be judged in its name.
void skip_reference_provider()
{
    // Larger than any library's own limit, since a runtime may not be the header's.
    std::string description(1U << 16U, '\0');
    int length = 0;
    (MPI_Get_library_version)(description.data(), &length);
    if (description.starts_with("mpitcheck reference provider"))
        skip("the reference provider has no Fortran bindings of its own");
}

void check_twins_of(const std::string& method)
{
    skip_reference_provider();
    const FortranProbes probes(method);
    void* library = probes.load("routines");
    std::vector<Routine> offered;
    std::set<std::string> replaceable;
    std::string lacking;
    for (const Routine& routine : read_routines(probes.file("routines", "tsv"))) {
        if (!routine.plain.error.empty() || !missing_symbol(library, routine.plain).empty()) {
            if (routine.need == "required" && claims(routine.since))
                lacking += (lacking.empty() ? "" : " ") + routine.name;
            continue;
        }
        // Where two kinds of integer are the same, a large-count form is its plain form once more.
        const bool repeated = !routine.plain.symbols.empty() && !replaceable.insert(routine.plain.symbols).second;
        if (!repeated || std::ranges::none_of(offered, [&](const Routine& other) {
                return other.plain == routine.plain && other.twin == routine.twin;
            }))
            offered.push_back(routine);
    }
    if (replaceable.empty())
        cannot_judge("no Fortran routine was found in " + probes.file("routines", "tsv"));
    for (const Routine& routine : offered)
        with_subject(routine.name, [&] { check_twin(library, routine, replaceable); });
    record("routines", offered.size());
    // Without an MPI name there is no name to shift.
    record("not_offered", lacking);
}

const AtLoad twin_cases([] {
    for (const std::string method : fortran_methods)
        add_case("fortran/" + method + "_twins", {rule("pmpi.fortran.name-shift"), bare(), local(), probes_parameter()},
                 [method] { check_twins_of(method); });
});

} // namespace
