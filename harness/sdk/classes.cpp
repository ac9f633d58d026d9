// The names of return codes, and the header facts that some of them come from.
#include "harness/sdk/trail.hpp"

#include <mpitcheck/header_facts.hpp>

#include <cstring>

#include <dlfcn.h>

namespace mpitcheck::sdk {

const char* tool_code_name(int code)
{
    if (code == MPI_SUCCESS)
        return "MPI_SUCCESS";
#define MPITCHECK_NAME_IF_EQUAL(constant)                                                                              \
    if (code == (constant))                                                                                            \
        return #constant;
    MPITCHECK_EACH_CODE(MPITCHECK_NAME_IF_EQUAL)
#undef MPITCHECK_NAME_IF_EQUAL
    return nullptr;
}

bool is_tool_error(int code)
{
    return code != MPI_SUCCESS && tool_code_name(code) != nullptr;
}

std::string class_name(int code)
{
    if (const char* name = tool_code_name(code))
        return name;
    // Asking for the class of what a tool call returned, which may be no error code at all, can be fatal.
    int error_class = code;
    int started = 0;
    int ended = 0;
    if (!std::string_view(context().call).starts_with("MPI_T_") && code > 0 &&
        PMPI_Initialized(&started) == MPI_SUCCESS && PMPI_Finalized(&ended) == MPI_SUCCESS && started != 0 &&
        ended == 0)
        PMPI_Error_class(code, &error_class);
    for (const HeaderConstant& constant : header_facts().constants)
        if (constant.value == error_class && std::strcmp(constant.group, "error") == 0)
            return constant.name;
    return fmt::format("code {}", code);
}

const HeaderFacts& header_facts()
{
    static const HeaderFacts* const facts = [] {
        void* getter = dlsym(RTLD_DEFAULT, "mpitcheck_header_facts");
        void* module = getter ? nullptr : dlopen(target_module("header-facts").c_str(), RTLD_LAZY);
        getter = module ? dlsym(module, "mpitcheck_header_facts") : getter;
        if (!getter)
            cannot_judge("cannot load " + target_module("header-facts"));
        return reinterpret_cast<const HeaderFacts* (*)()>(getter)();
    }();
    return *facts;
}

} // namespace mpitcheck::sdk
