#include "harness/model/layout.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

constexpr const char* marker = ".mpitcheck-run";

/// `home` is the directory of the executable, which is `build` levels below the top of a build tree, or is what
/// became of `installed`.
Installation locate(const fs::path& home, const char* build, const fs::path& installed)
{
    const fs::path top = (home / build).lexically_normal();
    if (fs::exists(top / "source.path"))
        return {top / "targets", trim(read_file(top / "source.path"))};
    const auto moved = [&](const fs::path& path) {
        const fs::path beside = (home / path.lexically_relative(installed)).lexically_normal();
        return fs::exists(beside) ? beside : path;
    };
    return {moved(MPITCHECK_PKGLIBDIR), moved(MPITCHECK_PKGDATADIR)};
}

fs::path find_original_worker()
{
    const fs::path own = own_executable();
    if (fs::exists(own.parent_path() / "manifest"))
        return own.parent_path();
    const std::string program = read_file(own);
    for (const char* targets : {MPITCHECK_PKGLIBDIR, MPITCHECK_BUILT_TARGETS})
        for (const fs::path& home : files_in(targets, ""))
            if (const fs::path worker = home / "mpitcheck-worker"; fs::exists(worker) && read_file(worker) == program)
                return home;
    throw UsageError(
        fmt::format("{} is a copy of a worker whose installation this host does not see; install mpitcheck "
                    "where all hosts see it, or keep the launcher from copying programs",
                    own.string()));
}

bool written_by_a_run(const fs::path& relative)
{
    static const std::vector<std::string> patterns{marker,
                                                   stored::plan,
                                                   stored::results,
                                                   stored::junit,
                                                   "against.json*",
                                                   "run.json.part",
                                                   "results.json.part",
                                                   "junit.xml.part",
                                                   stored::launches,
                                                   "launches/*/[0-9][0-9][0-9][0-9]*",
                                                   "launches/*/source-lines.tsv*"};
    return relative.parent_path() == stored::launches || glob_match_any(patterns, relative.string());
}

/// Throws unless everything in `path` is from a run.
void refuse_foreign_files(const fs::path& path)
{
    const bool marked = fs::exists(path / marker) || fs::exists(path / stored::plan);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
        const fs::path relative = entry.path().lexically_relative(path);
        const bool stray = relative.parent_path() == stored::launches && !entry.is_directory() &&
                           relative.filename() != stored::complete;
        if (!marked || stray || !written_by_a_run(relative))
            throw UsageError(fmt::format("--out {}: holds '{}', which is not from a run of mpitcheck; name a new or "
                                         "empty directory",
                                         path.string(), relative.string()));
    }
    if (!fs::exists(path / marker) && fs::exists(path / stored::plan) && !fs::exists(path / stored::launches))
        throw UsageError(fmt::format("--out {}: its run.json is not from a run of mpitcheck; name a new or empty "
                                     "directory",
                                     path.string()));
}

} // namespace

fs::path own_executable()
{
    return fs::read_symlink("/proc/self/exe");
}

Installation installation_of_driver()
{
    return locate(own_executable().parent_path(), ".", MPITCHECK_BINDIR);
}

Installation installation_of_worker()
{
    return locate(home_of_worker(), "../..", fs::path(MPITCHECK_PKGLIBDIR) / "target");
}

const fs::path& home_of_worker(const fs::path& told)
{
    static const fs::path home = told.empty() ? find_original_worker() : fs::canonical(told);
    return home;
}

fs::path module_path(const fs::path& directory, const std::string& name)
{
    const fs::path file = directory / (name + ".so");
    const fs::path built = file.parent_path() / ".libs" / file.filename();
    return fs::exists(built) ? built : file;
}

fs::path stored::launch_directory(const std::string& target, int number)
{
    return fs::path(launches) / target / fmt::format("{:04}", number);
}

OutputDirectory::OutputDirectory(const fs::path& wanted)
{
    try {
        if (!wanted.empty() && !claim(wanted))
            throw UsageError(fmt::format("--out {}: another run is writing there", wanted.string()));
        for (int number = 1; path_.empty(); ++number)
            claim(number == 1 ? stored::default_directory : fmt::format("{}-{}", stored::default_directory, number));
    } catch (const fs::filesystem_error& error) {
        throw UsageError(fmt::format("--out {}: {}", error.path1().string(), error.code().message()));
    }
}

bool OutputDirectory::claim(const fs::path& path)
{
    fs::create_directories(path);
    Descriptor lock(open((path / marker).c_str(), O_RDWR | O_CLOEXEC));
    const auto in_use = [&] { return flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; };
    if (lock && in_use())
        return false;
    refuse_foreign_files(path);
    if (!lock) {
        lock = Descriptor(open((path / marker).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
        if (!lock)
            throw UsageError(fmt::format("--out {}: cannot write there: {}", path.string(), std::strerror(errno)));
        if (in_use())
            return false;
    }
    for (const char* name : {stored::results, stored::junit, stored::plan, stored::against, stored::launches})
        fs::remove_all(path / name);
    fs::create_directory(path / stored::launches);
    path_ = fs::absolute(path).lexically_normal();
    lock_ = std::move(lock);
    return true;
}

} // namespace mpitcheck
