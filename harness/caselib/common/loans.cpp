#include "harness/caselib/common/loans.hpp"

#include <sys/mman.h>

namespace mpitcheck::sdk {

Loans::~Loans()
{
    // A new mapping in their place gives the pages back, and keeps the addresses taken.
    for (const auto& [address, size] : mappings_)
        if (mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
            munmap(address, size);
}

char* Loans::of_bytes(std::string_view bytes)
{
    const std::size_t size = bytes.size() + 1;
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        cannot_judge(fmt::format("cannot map a buffer of {} bytes", size));
    mappings_.emplace_back(memory, size);
    bytes.copy(static_cast<char*>(memory), bytes.size());
    return static_cast<char*>(memory);
}

void* Loans::of_object(const BoundObject& object)
{
    return object.address() ? of_bytes(object.bytes()) : nullptr;
}

} // namespace mpitcheck::sdk
