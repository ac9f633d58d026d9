#include "harness/worker/plugins.hpp"

#include "harness/model/error.hpp"
#include "harness/model/files.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/sdk/context.hpp"
#include "harness/sdk/registry.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/mpi.hpp>

#include <algorithm>
#include <csignal>
#include <cstring>

#include <boost/test/framework.hpp>
#include <boost/test/tree/test_unit.hpp>
#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

namespace utf = boost::unit_test;

/// Boost.Test's start-up function takes no argument.
struct Loading {
    std::vector<std::string> files;
    std::set<std::string> needed;
    std::map<std::string, std::string> file_of_plugin{{"harness", ""}};
    std::string crash_message;
    LoadedPlugins result;
} loading;

/// Every rank looks at every plugin, so only the pages up to the stamp are to be read.
class MappedFile : boost::noncopyable {
public:
    explicit MappedFile(const std::string& path)
    {
        const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
        if (!file)
            throw UsageError(errno == ENOENT ? "no such file" : std::strerror(errno));
        size_ = fs::is_regular_file(path) ? fs::file_size(path) : 0;
        if (size_ > 0 && (start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0)) == MAP_FAILED)
            throw UsageError(std::strerror(errno));
    }
    ~MappedFile()
    {
        if (start_)
            munmap(start_, size_);
    }

    std::string_view content() const { return {static_cast<const char*>(start_), size_}; }

private:
    void* start_ = nullptr;
    std::size_t size_ = 0;
};

/// The loader would map a cut file, and die of SIGBUS in it.
void require_whole_elf(std::string_view content)
{
    ElfW(Ehdr) header{};
    content.copy(reinterpret_cast<char*>(&header), sizeof header);
    if (!content.starts_with(ELFMAG))
        throw UsageError("it is no shared object");
    if (content.size() < sizeof header ||
        header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize > content.size())
        throw UsageError("the file is cut short");
}

/// The name in the stamp of MPITCHECK_PLUGIN, if the rest of it fits this worker.
std::string stamped_name(const std::string& file)
{
    const MappedFile mapped(file);
    const std::string_view content = mapped.content();
    require_whole_elf(content);
    const std::size_t start = content.find("\177mpitcheck plugin\n");
    if (start == std::string::npos)
        throw UsageError("it is no plugin: it has no MPITCHECK_PLUGIN(\"name\")");
    std::vector<std::string> stamp = split(content.substr(start, content.find('\0', start) - start), '\n');
    stamp.resize(4);
    if (stamp[1] != MPITCHECK_TEXT(MPITCHECK_SDK_VERSION))
        throw UsageError(fmt::format("it is built for SDK version {}, and this worker has version {}; rebuild it",
                                     stamp[1], MPITCHECK_SDK_VERSION));
    if (stamp[2] != MPITCHECK_BUILT_FOR)
        throw UsageError(
            fmt::format("it is built for another MPI, {}, and this worker for {}", stamp[2], MPITCHECK_BUILT_FOR));
    if (stamp[3].empty() || stamp[3].find_first_of("/*?[ ") != std::string::npos || printable(stamp[3]) != stamp[3])
        throw UsageError(fmt::format("its name '{}' is empty, or holds a space or one of / * ? [", stamp[3]));
    return stamp[3];
}

/// Whatever registers itself while `fill` runs goes into a suite of that name.
void add_plugin_suite(const std::string& name, const std::function<void()>& fill)
{
    auto* suite = new utf::test_suite(name, __FILE__, __LINE__);
    struct Current {
        ~Current() { utf::framework::current_auto_test_suite(nullptr, false); }
    } const current;
    utf::framework::current_auto_test_suite(suite);
    fill();
    suite->generate();
    suite->check_for_duplicate_test_cases();
    if (suite->size() == 0)
        throw UsageError("it registers no case");
    utf::framework::master_test_suite().add(suite);
}

void load(const std::string& file)
{
    const std::string name = stamped_name(file);
    if (const auto earlier = loading.file_of_plugin.find(name); earlier != loading.file_of_plugin.end())
        throw UsageError(fmt::format("a plugin named '{}' is already loaded {}", name, earlier->second));
    loading.crash_message = fmt::format("mpitcheck-worker: the plugin {} crashed while loading\n", file);
    // Another plugin's cases may depend on each other, or be renamed by Boost.Test.
    const bool whole = loading.needed.empty() || file != sdk::worker_config().target.plugin_file(name);
    sdk::filter_added_cases(
        [=](const std::string& path) { return whole || loading.needed.contains(name + "/" + path); });
    add_plugin_suite(name, [&] {
        if (!dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL))
            throw UsageError(dlerror());
    });
    loading.file_of_plugin[name] = file;
}

void add_lifecycle_cases()
{
    for (const auto& [lifecycle, trait] : {std::pair{Lifecycle::world, sdk::world()},
                                           {Lifecycle::tool, sdk::tool()},
                                           {Lifecycle::bare, sdk::bare()},
                                           {Lifecycle::finalized, sdk::finalized()},
                                           {Lifecycle::workload, sdk::workload()}})
        sdk::add_case("lifecycle/" + name_of(lifecycle), {trait, sdk::auxiliary(), sdk::rule(teardown_rule)}, [] {
            // What is checked is that the worker gets here, and then ends cleanly.
            sdk::held();
        });
}

bool load_all()
{
    add_plugin_suite("harness", add_lifecycle_cases);
    struct sigaction crash {};
    crash.sa_flags = static_cast<int>(SA_RESETHAND);
    crash.sa_handler = [](int number) {
        write_all(STDERR_FILENO, loading.crash_message);
        raise(number);
    };
    std::map<int, struct sigaction> before{{SIGSEGV, {}}, {SIGABRT, {}}, {SIGBUS, {}}};
    for (auto& [number, action] : before)
        sigaction(number, &crash, &action);
    for (const std::string& file : loading.files) {
        try {
            load(file);
        } catch (const std::exception& error) {
            loading.result.refused[file] = printable(error.what());
        }
    }
    for (const auto& [number, action] : before)
        sigaction(number, &action, nullptr);
    return true;
}

class Collector : public utf::test_tree_visitor {
    bool test_suite_start(const utf::test_suite& suite) override
    {
        path_.push_back(suite.p_id == utf::framework::master_test_suite().p_id ? CaseInfo{} : descend(suite));
        return true;
    }

    void test_suite_finish(const utf::test_suite& /*suite*/) override { path_.pop_back(); }

    void visit(const utf::test_case& test) override
    {
        CaseInfo info = descend(test);
        if (info.rules.empty())
            info.rules = {default_rule};
        if (info.lifecycle == Lifecycle::tool || info.lifecycle == Lifecycle::finalized ||
            (info.lifecycle == Lifecycle::bare && info.local)) {
            info.ranks = {1};
            info.min_ranks = info.max_ranks = 1;
        }
        loading.result.units[info.id] = test.p_id;
        loading.result.cases.push_back(std::move(info));
    }

    CaseInfo descend(const utf::test_unit& unit) const
    {
        CaseInfo info = path_.back();
        if (info.id.empty())
            info.file = loading.file_of_plugin[unit.p_name];
        info.id += (info.id.empty() ? "" : "/") + printable(unit.p_name.get());
        // Boost.Test's own timeout would jump out of the library from a signal handler.
        if (unit.p_timeout > 0)
            info.timeout = std::exchange(utf::framework::get(unit.p_id, unit.p_type).p_timeout.value, 0);
        sdk::apply_traits(unit.p_id, info);
        return info;
    }

    std::vector<CaseInfo> path_;
};

} // namespace

LoadedPlugins load_plugins(const std::vector<std::string>& files, const std::set<std::string>& needed)
{
    loading.needed = needed;
    for (const std::string& file : files)
        if (!file.empty() && std::ranges::find(loading.files, file) == loading.files.end())
            loading.files.push_back(file);
    // A filter meant for some other test program would silently disable cases.
    unsetenv("BOOST_TEST_RUN_FILTERS");
    static std::array words{"mpitcheck-worker", "--catch_system_errors=no", "--report_level=no", "--log_level=warning"};
    utf::framework::init(load_all, words.size(), const_cast<char**>(words.data()));
    utf::framework::finalize_setup_phase();
    Collector collector;
    utf::traverse_test_tree(utf::framework::master_test_suite(), collector, true);
    sdk::worker_config().catalogue.learn(own_rules_of(loading.result.cases));
    return std::move(loading.result);
}

} // namespace mpitcheck
