// Performance variables: metadata, and what each class promises of its datatype.
#include "harness/caselib/common/phases.hpp"

#include <algorithm>
#include <set>

using namespace mpitcheck::sdk;

namespace {

bool is_unsigned(MPI_Datatype type)
{
    return type == MPI_UNSIGNED || type == MPI_UNSIGNED_LONG || type == MPI_UNSIGNED_LONG_LONG;
}

void check_class_datatype(const Pvar& pvar)
{
    const MPI_Datatype type = pvar.datatype;
    const auto expect_type = [&](const char* id, bool legal, const char* expected) {
        under(id, "MPI_T_pvar_get_info");
        const bool fixed_width = claims("4.0") && (type == MPI_UINT32_T || type == MPI_UINT64_T);
        EXPECT(legal, expected, "datatype " + datatype_name(type),
               fixed_width ? "the standard's lists by class omit the types added in 4.0, perhaps by oversight" : "");
    };
    if (pvar.var_class == MPI_T_PVAR_CLASS_STATE) {
        expect_type("pvar.class.state.datatype", type == MPI_INT, "MPI_INT");
        under("pvar.class.state.enum");
        EXPECT(pvar.has_enumeration(), "an enumeration", "none");
    } else if (pvar.var_class == MPI_T_PVAR_CLASS_PERCENTAGE) {
        expect_type("pvar.class.percentage.datatype", type == MPI_DOUBLE, "MPI_DOUBLE");
    } else if (pvar.var_class == MPI_T_PVAR_CLASS_COUNTER) {
        expect_type("pvar.class.counter.datatype", is_unsigned(type), "one of the three unsigned types");
    } else if (pvar.var_class != MPI_T_PVAR_CLASS_GENERIC && !pvar_class_name(pvar.var_class).empty()) {
        expect_type("pvar.class.numeric.datatype", is_unsigned(type) || type == MPI_DOUBLE,
                    "MPI_DOUBLE or one of the three unsigned types");
    }
    if (pvar.is_sum() && pvar.var_class != MPI_T_PVAR_CLASS_COUNTER) {
        under("pvar.class.wide-enough");
        EXPECT(datatype_size(type) > sizeof(std::uint32_t), "64 bits for an aggregate or a timer",
               "datatype " + datatype_name(type));
    }
}

} // namespace

CASE("pvar/metadata", every_phase(),
     rule("pvar.get-info.verbosity pvar.get-info.class pvar.get-info.bind pvar.get-info.flags"))
{
    sweep(some(pvars(), "pvar"), [](const Pvar& pvar) {
        under("pvar.get-info.verbosity", "MPI_T_pvar_get_info");
        expect_constant(pvar.verbosity, verbosity_name, "verbosity");
        under("pvar.get-info.class");
        expect_constant(pvar.var_class, pvar_class_name, "class");
        under("pvar.get-info.bind");
        expect_constant(pvar.bind, bind_name, "bind type");
        under("pvar.get-info.flags");
        const Entity::PvarNumbers given = pvar.as_pvar();
        for (const auto& [name, flag] :
             {std::pair{"readonly", given.readonly}, {"continuous", given.continuous}, {"atomic", given.atomic}})
            EXPECT(flag == 0 || flag == 1, "0 or 1", fmt::format("{} {}", name, flag));
    });
}

CASE("pvar/wrong_class", every_phase(), rule("pvar.get-index.wrong-class"))
{
    const std::vector<Pvar> all = some(pvars(), "pvar");
    std::set<std::pair<std::string, int>> known;
    for (const Pvar& pvar : all)
        known.emplace(pvar.name, pvar.var_class);
    sweep(all, [&](const Pvar& pvar) {
#define MPITCHECK_LISTED(constant) constant,
        for (const int other : {MPITCHECK_EACH_CLASS(MPITCHECK_LISTED)}) {
            int index = unwritten;
            if (known.contains({pvar.name, other}))
                continue;
            const int code = MPI_T_pvar_get_index(pvar.name.c_str(), other, &index);
            // It may have found a namesake that is inactive, or has come since.
            if (code != MPI_SUCCESS || std::ranges::count(all, index, &Pvar::index) > 0)
                EXPECT_CLASS(code, MPI_T_ERR_INVALID_NAME);
        }
    });
}

CASE("pvar/class_datatypes", every_phase(),
     rule("pvar.class.numeric.datatype pvar.class.counter.datatype pvar.class.percentage.datatype "
          "pvar.class.state.datatype pvar.class.state.enum pvar.class.wide-enough"))
{
    sweep(some(pvars(), "pvar"), check_class_datatype);
}
