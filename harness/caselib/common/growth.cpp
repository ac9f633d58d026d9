#include "harness/caselib/common/growth.hpp"

#include <mpitcheck/check.hpp>

#include <malloc.h>

namespace mpitcheck::sdk {
namespace {

std::int64_t heap_in_use()
{
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
#else
    const struct mallinfo heap = mallinfo();
#endif
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

} // namespace

void expect_no_growth(const char* calls, const std::function<bool()>& cycle)
{
    // Pools and caches fill up in the first rows. Each row is twice as long as the last, so that a table that doubles
    // also grows in each.
    constexpr int first_row = 256, last_row = 8192, least_bytes_a_cycle = 4;
    if (heap_in_use() == 0)
        skip("the process does not use the C library's heap");
    std::int64_t bytes_a_cycle = 0;
    for (int row = first_row; row <= last_row; row *= 2) {
        const Unjudged unjudged;
        const std::int64_t before = heap_in_use();
        for (int done = 0; done < row; ++done)
            if (!cycle())
                return;
        bytes_a_cycle = (heap_in_use() - before) / row;
        if (bytes_a_cycle < least_bytes_a_cycle)
            break;
    }
    under(growth_rule, calls);
    EXPECT(bytes_a_cycle < least_bytes_a_cycle, "no more memory than before", "memory that grows with each repetition",
           fmt::format("{} bytes each time, over {} times", bytes_a_cycle, last_row));
}

} // namespace mpitcheck::sdk
