#include "plugins/mpit-explore/model.hpp"

#include <algorithm>

namespace mpitcheck::explore {

int Described::bind() const
{
    return area == &pvar_area() ? as_pvar().bind : area == &cvar_area() ? as_cvar().bind : as_event().bind;
}

Model& model()
{
    // Never destroyed: a program that ends early leaves objects which can no longer be freed.
    static auto* const only = new Model;
    return *only;
}

int attempt(const std::string& rule, std::string_view text, const std::function<int()>& call)
{
    if (is_avoided(rule, text.substr(0, text.find('('))))
        return avoided;
    under(rule);
    return call();
}

bool declined(int code)
{
    // The last is what a function gives that the library lacks.
    return code == avoided || code == MPI_T_ERR_MEMORY || code == MPI_T_ERR_NOT_ACCESSIBLE ||
           code == MPI_ERR_UNSUPPORTED_OPERATION;
}

bool answered(int code, const std::vector<int>& accepted, Here here)
{
    if (declined(code))
        return false;
    if (code == MPI_T_ERR_NOT_INITIALIZED && model().depth > 0)
        under(model().inner_closing ? "init.finalize.refcount" : lifecycle_rule());
    return expect_class(code, accepted, here) && code == MPI_SUCCESS;
}

bool may_be_inactive(int code, const Described& variable)
{
    if (!is_tool_error(code) || code == MPI_T_ERR_NOT_INITIALIZED)
        return false;
    if (code == MPI_T_ERR_INVALID_INDEX || model().phase == Phase::after)
        return true;
    const Aside aside;
    Entity now;
    return query(*variable.area, variable.index, now) != MPI_SUCCESS;
}

bool has_read(int code, const Described& variable, const GuardedBuffer& value)
{
    const std::int64_t call = last_call();
    if (declined(code) || may_be_inactive(code, variable) ||
        (is_tool_error(code) && code != MPI_T_ERR_NOT_INITIALIZED && model().phase != Phase::active))
        return false;
    if (code == MPI_T_ERR_INVALID || code == MPI_T_ERR_NOT_SUPPORTED)
        return warn("MPI_SUCCESS", class_name(code));
    if (!answered(code))
        return false;
    if (!value.intact())
        holds_in_c(fmt::format("((unsigned char *){})[{}] == filler",
                               traced(call, variable.area == &pvar_area() ? 2 : 1), value.size()));
    return value.expect_intact();
}

const char* lifecycle_rule()
{
    const Model& now = model();
    if (now.spans_mpi)
        return "init.survives-mpi-lifecycle";
    if (now.openings > 1)
        return "init.reinit";
    return now.phase == Phase::after    ? "init.after-mpi-finalize"
           : now.phase == Phase::active ? "init.independent-of-mpi"
                                        : "init.before-mpi-init";
}

void about(const Described& variable, const std::function<void()>& body)
{
    with_subject(variable.subject, [&] {
        variable.name_datatype_in_findings();
        body();
    });
}

} // namespace mpitcheck::explore
