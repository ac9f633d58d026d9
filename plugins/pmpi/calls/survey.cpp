// Which names a tool replaces, and which of their relatives the library has and the tool does not.
#include "harness/caselib/common/phases.hpp"
#include "plugins/pmpi/calls/entry_points.hpp"
#include "plugins/pmpi/calls/tool_cases.hpp"
#include "plugins/pmpi/calls/trial.hpp"
#include "plugins/pmpi/fortran/probes.hpp"

#include <mpitcheck/header_facts.hpp>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include <dlfcn.h>

namespace mpitcheck::pmpi {
namespace {

using namespace sdk;
using Symbols = std::set<std::string>;

/// Only a library has it, and not even the watcher.
constexpr const char* library_mark = "PMPI_Get_processor_name";

/// The procedures that a Fortran call of the function can lead to. The standard names those with _f08 and _fts, and
/// puts _c before them for large counts; MPICH puts _large after them.
std::vector<std::string> fortran_procedures(const std::string& function)
{
    const std::string name = boost::to_lower_copy(function);
    if (!name.ends_with("_c"))
        return {name, name + "_fts", name + "_f08", name + "_f08ts", name + "_cptr"};
    const std::string ordinary = name.substr(0, name.size() - 2);
    return {name + "_f08", name + "_f08ts", ordinary + "_f08_large", ordinary + "_f08ts_large"};
}

/// The same operation in its other forms: blocking, nonblocking and persistent.
std::vector<std::string> other_forms(const std::string& function)
{
    if (function == "MPI_Init" || function == "MPI_Init_thread")
        return {"MPI_Init", "MPI_Init_thread"};
    const std::string prefix = function.starts_with("MPI_File_")   ? "MPI_File_"
                               : function.starts_with("MPI_Comm_") ? "MPI_Comm_"
                                                                   : "MPI_";
    const auto named = [&](std::string operation) {
        operation.front() = static_cast<char>(prefix == "MPI_" ? std::toupper(operation.front()) : operation.front());
        return prefix + operation;
    };
    std::string operation = boost::to_lower_copy(function.substr(prefix.size()));
    if (operation.ends_with("_init"))
        operation.resize(operation.size() - std::string_view("_init").size());
    // A one-sided call gets its request with an R, which for a send means the ready mode.
    const auto with_request = [](const std::string& blocking) {
        return (blocking.starts_with("get") || blocking == "put" || blocking == "accumulate" ? "r" : "i") + blocking;
    };
    if (const std::string rest = operation.substr(1); with_request(rest) == operation && is_function(named(rest)))
        operation = rest;
    return {named(operation), named(with_request(operation)), named(operation + "_init")};
}

/// The library's Fortran bindings, through the modules that the build has linked with them.
class FortranBindings {
public:
    FortranBindings()
    {
        // With --abi-library, they are those of another library.
        if (runtime_only())
            return;
        for (const char* method : fortran_methods) {
            const std::string module = target_module(fmt::format("plugins/pmpi/fortran/{}-plain", method));
            if (void* handle = dlopen(module.c_str(), RTLD_LAZY | RTLD_LOCAL))
                modules_[method] = handle;
        }
    }

    Symbols methods() const
    {
        Symbols names;
        for (const auto& [method, module] : modules_)
            names.insert(method);
        return names;
    }

    bool have(const std::string& symbol) const
    {
        return std::ranges::any_of(modules_,
                                   [&](const auto& it) { return dlsym(it.second, symbol.c_str()) != nullptr; });
    }

private:
    std::map<std::string, void*> modules_;
};

struct Survey {
    FortranBindings fortran;
    Symbols wrapped, wrapped_large, wrapped_fortran, wrapped_in_fortran, missed, missed_large, missed_fortran,
        missed_forms;

    /// One function with its large-count form. Nothing is missed where the tool replaces none of their names.
    void add(const std::string& ordinary)
    {
        const std::string large = ordinary + "_c";
        Symbols unwrapped_fortran;
        const std::size_t before = wrapped.size() + wrapped_large.size() + wrapped_fortran.size();
        for (const std::string& function : {ordinary, large}) {
            if (tool_replaces(function))
                (function == large ? wrapped_large : wrapped).insert(function);
            for (const std::string& procedure : fortran_procedures(function)) {
                for (const std::string& symbol :
                     {procedure + "_", procedure + "__", procedure, boost::to_upper_copy(procedure)})
                    if (tool_replaces(symbol) && wrapped_fortran.insert(symbol).second)
                        wrapped_in_fortran.insert(function);
                // Compilers for Linux append one underscore, unless they are told otherwise.
                if (!tool_replaces(procedure + "_") && fortran.have(procedure + "_"))
                    unwrapped_fortran.insert(procedure + "_");
            }
        }
        if (wrapped.size() + wrapped_large.size() + wrapped_fortran.size() == before)
            return;
        missed_fortran.merge(unwrapped_fortran);
        note_if_missed(ordinary, missed);
        note_if_missed(large, missed_large);
        for (const std::string& form : other_forms(ordinary))
            if (form != ordinary)
                note_if_missed(form, missed_forms);
    }

    static void note_if_missed(const std::string& function, Symbols& list)
    {
        if (is_function(function) && is_offered(function) && !tool_replaces(function))
            list.insert(function);
    }
};

/// The file of the MPI library that the tool itself is linked with; empty if it names none.
std::string mpi_of_tool()
{
    void* tool = dlopen(tool_file().c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!tool)
        skip("it does not stay in the process");
    return file_of(dlsym(tool, library_mark));
}

CASE("tool/survey", for_a_tool(), bare(), one_rank())
{
    // A tool's exit handlers may count on an MPI that has been started.
    leave_open();
    record("mpi_of_tool", mpi_of_tool());
    record("mpi_of_target", file_of(dlsym(RTLD_DEFAULT, library_mark)));
    Survey survey;
    for (const HeaderFunction& function : header_facts().functions)
        if (!std::string_view(function.name).ends_with("_c"))
            survey.add(function.name);
    record_functions("fortran_methods", survey.fortran.methods());
    record_functions("wraps.c", survey.wrapped);
    record_functions("wraps.large_count", survey.wrapped_large);
    record_functions("wraps.fortran", survey.wrapped_fortran);
    record_functions("wraps.in_fortran", survey.wrapped_in_fortran);
    record_functions("misses.c", survey.missed);
    record_functions("misses.large_count", survey.missed_large);
    record_functions("misses.fortran", survey.missed_fortran);
    record_functions("misses.other_forms", survey.missed_forms);
}

} // namespace
} // namespace mpitcheck::pmpi
