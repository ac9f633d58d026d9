// Control variables, performance variables and categories, with the initialization and conventions they rest on.
#include "harness/caselib/common/area_cases.hpp"

#include <mpitcheck/stamp.hpp>

MPITCHECK_PLUGIN("mpit-vars");

using namespace mpitcheck::sdk;

static const AtLoad common_cases([] {
    for (const Area* area : {&cvar_area(), &pvar_area(), &category_area()})
        add_area_cases(*area);
});
