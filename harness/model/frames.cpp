#include "harness/model/frames.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>

#include <link.h>
#include <unistd.h>

namespace mpitcheck {

Frame::Frame(const void* address, bool interrupted)
    : address_(reinterpret_cast<std::uintptr_t>(address)), interrupted_(interrupted)
{
    link_map* file = nullptr;
    if (dladdr1(address, &place_, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0)
        return;
    load_offset_ = file->l_addr;
    in_program_ = file->l_name[0] == '\0';
}

std::string_view Frame::file_name() const
{
    const std::string_view path = place_.dli_fname ? place_.dli_fname : "?";
    return path.substr(path.rfind('/') + 1);
}

void Frame::write_name(std::span<char> text) const
{
    const char* const file = file_name().data();
    if (symbol().empty())
        std::snprintf(text.data(), text.size(), "%s+0x%" PRIxPTR, file, address_ - load_offset_);
    else
        std::snprintf(text.data(), text.size(), "%.280s+0x%" PRIxPTR " (%s)", place_.dli_sname,
                      address_ - reinterpret_cast<std::uintptr_t>(place_.dli_saddr), file);
}

void Frame::write_address(std::span<char> text) const
{
    // The loader knows a program only by the name that it was started under.
    std::array<char, 501> program{};
    const bool has_path = in_program_ && readlink("/proc/self/exe", program.data(), program.size() - 1) > 0;
    text.front() = '\0';
    if (place_.dli_fname)
        std::snprintf(text.data(), text.size(), "%.500s+0x%" PRIxPTR, has_path ? program.data() : place_.dli_fname,
                      address_ - load_offset_ - (interrupted_ ? 0 : 1));
}

} // namespace mpitcheck
