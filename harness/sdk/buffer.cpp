#include <mpitcheck/buffer.hpp>

#include "harness/sdk/trail.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

namespace mpitcheck::sdk {
namespace {

constexpr std::size_t guard = 64;

std::size_t page_size()
{
    static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return size;
}

/// Mappings of the least size, kept for reuse: sweeps take hundreds of thousands of buffers.
struct Spares {
    std::vector<char*> mappings;
    ~Spares()
    {
        for (char* mapping : mappings)
            munmap(mapping, least() + page_size());
    }
    static std::size_t least() { return 4 * page_size(); }
};
thread_local Spares spares;

char* map_with_guard_page(std::size_t size)
{
    if (size == Spares::least() && !spares.mappings.empty()) {
        char* mapping = spares.mappings.back();
        spares.mappings.pop_back();
        return mapping;
    }
    void* memory = mmap(nullptr, size + page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(static_cast<char*>(memory) + size, page_size(), PROT_NONE) != 0)
        cannot_judge(fmt::format("cannot map a buffer of {} bytes", size));
    return static_cast<char*>(memory);
}

std::size_t round_up(std::size_t size, std::size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

bool holds_filler(const char* first, const char* last)
{
    return first >= last || (*first == GuardedBuffer::filler && std::memcmp(first, first + 1, last - first - 1) == 0);
}

} // namespace

GuardedBuffer::GuardedBuffer(std::size_t size, bool guard_bytes) : size_(size)
{
    // An array of any type that ends at the page boundary is aligned for that type.
    const std::size_t to_page = guard_bytes ? round_up(size + guard, alignof(std::max_align_t)) : size;
    mapped_ = std::max(Spares::least(), round_up(guard + to_page, page_size()));
    mapping_ = map_with_guard_page(mapped_);
    data_ = mapping_ + mapped_ - to_page;
    std::memset(data_ - guard, filler, guard + to_page);
    remember_buffer(data_, size);
}

GuardedBuffer GuardedBuffer::holding(std::string_view bytes)
{
    GuardedBuffer buffer(bytes.size(), false);
    std::ranges::copy(bytes, buffer.data());
    return buffer;
}

GuardedBuffer::GuardedBuffer(GuardedBuffer&& other) noexcept
    : mapping_(std::exchange(other.mapping_, nullptr)), mapped_(other.mapped_), data_(other.data_), size_(other.size_)
{
}

GuardedBuffer::~GuardedBuffer()
{
    if (mapping_ && mapped_ == Spares::least())
        spares.mappings.push_back(mapping_);
    else if (mapping_)
        munmap(mapping_, mapped_ + page_size());
}

bool GuardedBuffer::untouched(std::size_t offset) const
{
    return holds_filler(data_ + std::min(offset, size_), data_ + size_);
}

bool GuardedBuffer::intact() const
{
    return holds_filler(data_ - guard, data_) && holds_filler(data_ + size_, mapping_ + mapped_);
}

bool GuardedBuffer::expect_intact(Here here) const
{
    if (intact())
        return held();
    const char* end = mapping_ + mapped_;
    while (end > data_ + size_ && end[-1] == filler)
        --end;
    const std::ptrdiff_t beyond = end - (data_ + size_);
    return fail(
        "no write outside the buffer", beyond > 0 ? "a write past the buffer" : "a write ahead of the buffer",
        fmt::format("it has {} bytes{}", size_, beyond > 0 ? fmt::format("; {} more were written", beyond) : ""), here);
}

} // namespace mpitcheck::sdk
