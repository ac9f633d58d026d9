#include "plugins/netcdf-parallel/workspace.hpp"

#include <mpitcheck/mpi.hpp>
#include <mpitcheck/ranks.hpp>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace mpitcheck::io {
namespace {

using namespace sdk;
namespace fs = std::filesystem;

/// For the metadata of a format.
constexpr std::uint64_t headroom = 64 << 10;

} // namespace

Workspace::Workspace(std::uint64_t bytes)
    : parent_(text_param("directory").empty() ? launch_directory() : fs::absolute(text_param("directory")).string())
{
    std::string trouble;
    if (rank() == 0) {
        path_ = parent_ + "/mpitcheck-io.XXXXXX";
        if (mkdtemp(path_.data())) {
            remove_afterwards(path_);
            trouble = obstacle(bytes + headroom);
        } else {
            trouble = std::strerror(errno);
        }
    }
    path_ = gather_all(path_).front();
    if (rank() != 0 && access(path_.c_str(), W_OK) != 0)
        trouble = fmt::format("{} on rank {}; do all hosts share it?", std::strerror(errno), rank());
    for (const std::string& cause : gather_all(trouble)) {
        if (cause.empty())
            continue;
        if (rank() == 0)
            rmdir(path_.c_str());
        cannot_judge(complaint(cause));
    }
}

void Workspace::blame_if_unfit() const
{
    if (const std::string cause = obstacle(headroom); !cause.empty())
        cannot_judge(complaint(cause));
}

void Workspace::must(int code, Here here) const
{
    if (code == MPI_SUCCESS)
        return;
    blame_if_unfit();
    expect_class(code, {MPI_SUCCESS}, here);
    abandon();
}

void Workspace::next_file()
{
    rendezvous();
    if (rank() == 0)
        unlink(data_file().c_str());
    ++files_;
}

void Workspace::remove() const
{
    rendezvous();
    if (std::error_code ignored; rank() == 0)
        fs::remove_all(path_, ignored);
}

std::string Workspace::obstacle(std::uint64_t bytes) const
{
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
        return fmt::format("ulimit -f allows {} bytes, and the case needs {}", limit.rlim_cur, bytes);
    if (struct statvfs disk{}; statvfs(path_.c_str(), &disk) == 0 && disk.f_blocks > 0 &&
                               (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize < bytes)
        return fmt::format("{}; the case needs {} bytes", std::strerror(ENOSPC), bytes);

    // A quota shows only when it is tried.
    const std::string name = file(fmt::format("probe.{}", rank()));
    const auto close = [](std::FILE* open) { std::fclose(open); };
    const std::unique_ptr<std::FILE, decltype(close)> probe(std::fopen(name.c_str(), "w"), close);
    const bool fits = probe && std::fputc('.', probe.get()) != EOF && std::fflush(probe.get()) == 0 &&
                      (fallocate(fileno(probe.get()), 0, 0, static_cast<off_t>(bytes)) == 0 ||
                       (errno != ENOSPC && errno != EDQUOT && errno != EFBIG));
    std::string cause = fits ? "" : std::strerror(errno);
    unlink(name.c_str());
    return cause;
}

std::string Workspace::complaint(const std::string& cause) const
{
    return fmt::format("cannot write in the directory {}: {}", parent_, cause);
}

} // namespace mpitcheck::io
