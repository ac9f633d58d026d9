// Records the variables that the parameter `names` lists, so that a suite file can pin what its library promises.
#include "harness/caselib/common/phases.hpp"

#include <algorithm>
#include <sstream>

using namespace mpitcheck::sdk;

namespace {

/// Records NAME.present for each name, and calls `describe` on those that are.
template <class Variable>
void for_named(const std::vector<Variable>& variables, const std::function<void(const Variable&)>& describe)
{
    if (text_param("names").empty())
        skip("the parameter 'names' lists no variable");
    std::istringstream list(text_param("names"));
    for (std::string name; std::getline(list >> std::ws, name, ',');) {
        const auto found = std::ranges::find(variables, name, &Variable::name);
        record(name + ".present", found != variables.end());
        held();
        if (found == variables.end())
            continue;
        record(name + ".datatype", datatype_name(found->datatype));
        record(name + ".verbosity", verbosity_name(found->verbosity));
        record(name + ".bind", bind_name(found->bind));
        with_subject(name, [&] { describe(*found); });
    }
}

void record_value(const std::string& name, const Reading& value)
{
    record(name + ".count", value.count);
    const std::vector<long double> numbers = value.numbers();
    if (numbers.size() != 1)
        record(name + ".value", value.text());
    else if (value.datatype == MPI_DOUBLE)
        record(name + ".value", static_cast<double>(numbers.front()));
    else if (numbers.front() < 0)
        record(name + ".value", static_cast<std::int64_t>(numbers.front()));
    else
        record(name + ".value", static_cast<std::uint64_t>(numbers.front()));
}

/// Any class will do here; it is the suite file that says which is right.
void record_class(const std::string& name, int code)
{
    record(name, class_name(code));
    expect_class(code, {code});
}

} // namespace

CASE("named/cvars", rule("named.recorded"), alone(), parameter("names", ""))
{
    for_named<Cvar>(cvars(), [](const Cvar& cvar) {
        record(cvar.name + ".scope", scope_name(cvar.scope));
        const CvarHandle handle(cvar);
        record_class(cvar.name + ".read", MPI_T_cvar_read(handle, handle.buffer().data()));
        const Reading value = handle.read();
        record_value(cvar.name, value);
        record_class(cvar.name + ".write", MPI_T_cvar_write(handle, value.input().data()));
    });
}

CASE("named/pvars", rule("named.recorded"), parameter("names", ""))
{
    for_named<Pvar>(pvars(), [](const Pvar& pvar) {
        record(pvar.name + ".class", pvar_class_name(pvar.var_class));
        const PvarSession session;
        const PvarHandle handle(session, pvar);
        record_class(pvar.name + ".start", MPI_T_pvar_start(session, handle));
        record_class(pvar.name + ".read", MPI_T_pvar_read(session, handle, handle.buffer().data()));
        const Reading value = handle.read();
        record_value(pvar.name, value);
        record_class(pvar.name + ".stop", MPI_T_pvar_stop(session, handle));
        record_class(pvar.name + ".write", MPI_T_pvar_write(session, handle, value.input().data()));
        record_class(pvar.name + ".reset", MPI_T_pvar_reset(session, handle));
    });
}
