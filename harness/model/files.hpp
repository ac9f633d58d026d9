// Whole-file reads and writes whose errors name the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mpitcheck {

namespace fs = std::filesystem;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
    Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept
    {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~Descriptor();

    int get() const { return descriptor_; }
    explicit operator bool() const { return descriptor_ >= 0; }

private:
    int descriptor_;
};

/// Throws UsageError when the file cannot be read or is longer than `limit`.
std::string read_file(const fs::path& path, std::size_t limit = 1024 * mebibyte);

/// Readers see the old file or the new one, never a part. Throws HarnessError.
void replace_file(const fs::path& path, std::string_view content);

/// Async-signal-safe. On failure, errno says why.
bool write_all(int descriptor, std::string_view bytes);

/// The entries of a directory with that extension, sorted; none if it does not exist.
std::vector<fs::path> files_in(const fs::path& directory, std::string_view extension);

} // namespace mpitcheck
