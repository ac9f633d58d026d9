// What makes a shared object a plugin.
#pragma once

#include <mpitcheck/mpi.hpp>

/// Once in each plugin; `name` is the first part of its case ids. The worker reads this stamp from the file, so it
/// refuses a plugin of another MPI or SDK version without running any of its code.
#define MPITCHECK_PLUGIN(name)                                                                                         \
    extern "C" __attribute__((visibility("default"), used)) const char mpitcheck_stamp[] =                             \
        "\177mpitcheck plugin\n" MPITCHECK_TEXT(MPITCHECK_SDK_VERSION) "\n" MPITCHECK_BUILT_FOR "\n" name
