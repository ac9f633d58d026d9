#include "harness/model/files.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace mpitcheck {

Descriptor::~Descriptor()
{
    if (descriptor_ >= 0)
        close(descriptor_);
}

std::string read_file(const fs::path& path, std::size_t limit)
{
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const auto too_large = [&] {
        return UsageError(fmt::format("{}: larger than the limit of {} MiB", path.string(), limit / mebibyte));
    };
    if (struct stat facts{}; file && fstat(file.get(), &facts) == 0 && std::cmp_greater(facts.st_size, limit))
        throw too_large();
    std::string content;
    std::array<char, 65536> block; // NOLINT: filled by read
    while (file) {
        const ssize_t got = read(file.get(), block.data(), block.size());
        if (got == 0)
            return content;
        if (got < 0 && errno != EINTR)
            break;
        content.append(block.data(), std::max<ssize_t>(got, 0));
        // A pipe has no size beforehand.
        if (content.size() > limit)
            throw too_large();
    }
    throw UsageError(fmt::format("{}: cannot read: {}", path.string(), std::strerror(errno)));
}

bool write_all(int descriptor, std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            return false;
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return true;
}

void replace_file(const fs::path& path, std::string_view content)
{
    const std::string draft = path.string() + ".part";
    const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int cause = file >= 0 && write_all(file, content) ? 0 : errno;
    // Network file systems report a full disk only on close.
    if (file >= 0 && close(file) != 0 && cause == 0)
        cause = errno;
    if (cause == 0 && rename(draft.c_str(), path.c_str()) != 0)
        cause = errno;
    if (cause != 0) {
        unlink(draft.c_str());
        throw HarnessError(fmt::format("{}: cannot write: {}", path.string(), std::strerror(cause)));
    }
}

std::vector<fs::path> files_in(const fs::path& directory, std::string_view extension)
{
    std::vector<fs::path> found;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, missing))
        if (entry.path().extension() == extension)
            found.push_back(entry.path());
    std::ranges::sort(found);
    return found;
}

} // namespace mpitcheck
