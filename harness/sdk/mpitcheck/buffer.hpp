// Memory for the library to write or read, in which a step out of bounds shows.
#pragma once

#include <mpitcheck/check.hpp>

#include <cstddef>
#include <string_view>

namespace mpitcheck::sdk {

/// Filled with `filler`, with guard bytes on both sides and a guard page behind those.
class GuardedBuffer {
public:
    static constexpr char filler = '\xa5';

    /// Without `guard_bytes`, the guard page follows at once: for what the library only reads.
    explicit GuardedBuffer(std::size_t size, bool guard_bytes = true);
    /// A copy of `bytes`, for the library to read.
    static GuardedBuffer holding(std::string_view bytes);
    GuardedBuffer(GuardedBuffer&& other) noexcept;
    GuardedBuffer& operator=(GuardedBuffer&&) = delete;
    ~GuardedBuffer();

    char* data() const { return data_; }
    template <class T>
    T* as() const
    {
        return reinterpret_cast<T*>(data_);
    }
    std::size_t size() const { return size_; }
    std::string_view bytes() const { return {data_, size_}; }
    /// Up to the first null, or all of it.
    std::string_view text() const { return bytes().substr(0, bytes().find('\0')); }
    bool terminated() const { return text().size() < size_; }

    /// Whether the bytes from `offset` on still hold the filler.
    bool untouched(std::size_t offset = 0) const;
    bool intact() const;
    /// A check that the guard bytes are intact.
    bool expect_intact(Here here = {}) const;

private:
    char* mapping_;
    std::size_t mapped_; ///< without the guard page
    char* data_;
    std::size_t size_;
};

} // namespace mpitcheck::sdk
