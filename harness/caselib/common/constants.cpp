#include "harness/caselib/common/constants.hpp"

#include <mpitcheck/check.hpp>

namespace mpitcheck::sdk {

const HeaderFacts& own_header()
{
    if (runtime_only())
        skip("the target was not built with this library's own mpi.h");
    return header_facts();
}

const HeaderConstant* find_constant(std::string_view name)
{
    for (const HeaderConstant& constant : header_facts().constants)
        if (constant.name == name && constant.defined)
            return &constant;
    return nullptr;
}

bool standard_abi()
{
    const HeaderConstant* version = find_constant("MPI_ABI_VERSION");
    return version && version->value == 1;
}

void need_standard_abi()
{
    if (!standard_abi())
        skip("this mpi.h is not that of the standard ABI");
}

bool header_claims(std::string_view version)
{
    return claims(version) &&
           fmt::format("{}.{}", find_constant("MPI_VERSION")->value, find_constant("MPI_SUBVERSION")->value) >= version;
}

std::vector<HeaderConstant> constants_of(std::string_view group)
{
    std::vector<HeaderConstant> found;
    for (const HeaderConstant& constant : header_facts().constants)
        if (constant.group == group && header_claims(constant.since))
            found.push_back(constant);
    return found;
}

void expect_distinct(const HeaderConstant& constant, const std::vector<HeaderConstant>& peers)
{
    with_subject(constant.name, [&] {
        if (!EXPECT(constant.defined, "a definition in mpi.h", "no definition"))
            return;
        for (const HeaderConstant& peer : peers)
            if (peer.defined && std::string_view(peer.name) != constant.name)
                EXPECT(peer.value != constant.value, "a value of its own", fmt::format("the value of {}", peer.name));
    });
}

void expect_ascending(std::string_view group)
{
    own_header();
    const HeaderConstant* before = nullptr;
    for (const std::vector<HeaderConstant> all = constants_of(group); const HeaderConstant& constant : all) {
        with_subject(constant.name, [&] {
            if (!EXPECT(constant.defined, "a definition in mpi.h", "no definition"))
                return;
            if (before)
                EXPECT(constant.value > before->value, fmt::format("a value above {}", before->name), "none above it");
            before = &constant;
        });
    }
}

} // namespace mpitcheck::sdk
