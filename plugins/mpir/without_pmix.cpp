// In place of pmix_cases.cpp, for a target whose PMIx configure did not find.
#include "plugins/mpir/cases.hpp"

#include <mpitcheck/check.hpp>

namespace mpitcheck::mpir {
namespace {

constexpr const char* reason =
    "this target has no PMIx for tools; use Open MPI 5 or later, and configure mpitcheck with "
    "the headers of PMIx installed (Debian: libpmix-dev)";

} // namespace

void launch_through_pmix()
{
    sdk::skip(reason);
}

void attach_through_pmix()
{
    sdk::skip(reason);
}

void come_and_go_through_pmix()
{
    sdk::skip(reason);
}

void attach_to_shapes_through_pmix(Shapes /*shapes*/)
{
    sdk::skip(reason);
}

} // namespace mpitcheck::mpir
