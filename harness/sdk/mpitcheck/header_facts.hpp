// What the target's mpi.h declares, as found when the target was built.
#pragma once

#include <span>

namespace mpitcheck::sdk {

struct HeaderConstant {
    const char* name;
    const char* group; ///< verbosity, bind, scope, class, safety, order, code, handle, thread, error or other
    const char* since;
    bool defined;
    long long value;
    long long abi_value; ///< -1 if the catalogue fixes none
};

struct HeaderName {
    bool declared, macro;
    double (*sample)(); ///< calls it from source, for the few functions that may be macros
};

struct HeaderFunction {
    const char* name;
    const char* since;
    bool optional;
    HeaderName plain, twin;
    bool same_signature;
};

struct HeaderFacts {
    std::span<const HeaderConstant> constants;
    std::span<const HeaderFunction> functions;
};

/// A preloaded library that defines mpitcheck_header_facts stands in for the target's own, which is how the tests
/// present altered headers.
const HeaderFacts& header_facts();

} // namespace mpitcheck::sdk
