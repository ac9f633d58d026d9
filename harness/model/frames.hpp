// The frames of a backtrace, as records spell them. Allocates nothing, so that a signal handler can use it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <dlfcn.h>

namespace mpitcheck {

class Frame {
public:
    Frame() = default;
    /// `interrupted` is for the frame that got a signal; the address of any other is the one after its call.
    explicit Frame(const void* address, bool interrupted = false);

    bool shares_file_with(const Frame& other) const { return place_.dli_fbase == other.place_.dli_fbase; }
    /// Without its directory.
    std::string_view file_name() const;
    /// Empty unless its file exports the function.
    std::string_view symbol() const { return place_.dli_sname ? place_.dli_sname : ""; }

    /// "MPI_Send+0x1f (libmpi.so)", or without a symbol "libmpi.so+0x4711f".
    void write_name(std::span<char> text) const;
    /// "/lib/libmpi.so+0x4711e", for addr2line; empty if no file holds it.
    void write_address(std::span<char> text) const;

private:
    Dl_info place_{};
    std::uintptr_t address_ = 0;
    std::uintptr_t load_offset_ = 0; ///< how far the loader has moved its file
    bool interrupted_ = false, in_program_ = false;
};

} // namespace mpitcheck
