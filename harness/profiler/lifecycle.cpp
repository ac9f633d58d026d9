// The profiler's life in a process: it is loaded, opens its books in MPI_Init, and writes them in MPI_Finalize.
// Whatever goes wrong is said on stderr, and the program goes on.
#include "harness/profiler/booking.hpp"
#include "harness/profiler/collect.hpp"
#include "harness/profiler/loader.hpp"
#include "harness/profiler/log_session.hpp"
#include "harness/profiler/monitoring.hpp"
#include "harness/traffic/log_files.hpp"
#include "harness/traffic/profile_files.hpp"
#include "harness/traffic/profiler_settings.hpp"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <string>

namespace mpitcheck::profiler {
namespace {

constexpr const char* another_mpi =
    "the program uses another MPI library than this profiler was built for, and runs unprofiled";

// Plain data only: a program may finalize MPI after this library's static objects are gone.
bool saw_init = false;
pid_t owes_profile = 0; // rank 0, until it has tried to write; not a child that it forks

std::string setting(const char* variable, const char* fallback)
{
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? value : fallback;
}

// Decided before MPI_Init, which is when monitoring has to be asked for.
struct Choice {
    bool monitoring = false;
    bool unseen_fortran = false;
    bool log = false;
};

class Run : boost::noncopyable {
public:
    explicit Run(Choice choice) : choice_(choice)
    {
        // Made first, so that monitoring does not count it, and early, while the program has no attributes to copy.
        require_success(PMPI_Comm_dup(MPI_COMM_WORLD, &comm_), "MPI_Comm_dup");
        PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
        PMPI_Comm_rank(comm_, &rank_);
        PMPI_Comm_size(comm_, &ranks_);
    }
    ~Run() { PMPI_Comm_free(&comm_); }

    void open()
    {
        directory_ = setting(directory_variable, ".");
        if (rank_ == 0 && directory_ != no_directory)
            attempt("the profile will be lost: ", [&] { claim_directory(); });
        books_.emplace(ranks_);
        if (choice_.log && directory_ != no_directory)
            log_.emplace(comm_, owes_profile != 0 ? directory_ : "", books_->peers);
        if (choice_.monitoring)
            monitoring_.emplace(ranks_);
        open_books = &*books_;
    }

    void close()
    {
        const bool counting = open_books.exchange(nullptr) != nullptr;
        owes_profile = 0;
        if (directory_ == no_directory)
            return;
        Census census;
        TrafficLine row;
        if (counting)
            attempt("cannot read the counts: ", [&] { row = read(*books_, census); });
        if (log_)
            log_->finish(census.by_wrappers);
        collect_profile(comm_, directory_, std::move(row), census);
    }

private:
    void claim_directory()
    {
        // Spawned processes inherit the settings, but are another world.
        MPI_Comm parent = MPI_COMM_NULL;
        PMPI_Comm_get_parent(&parent);
        if (parent != MPI_COMM_NULL)
            directory_ += "/spawned-" + std::to_string(getpid());
        directory_ = prepare_profile_directory(directory_);
        mpiuse::remove_recorded_log(directory_);
        owes_profile = getpid();
    }

    TrafficLine read(const Books& books, Census& census)
    {
        TrafficLine row = books.ledger.row();
        census.ranks_spoiled = books.ledger.spoiled();
        census.ranks_with_unseen_fortran = choice_.unseen_fortran;
        census.ranks_with_late_fortran = reroute_fortran_bindings().changed != 0;
        census.messages_outside_world = books.ledger.messages_outside_world();
        for (Channel channel : channels)
            census.by_wrappers[channel] = total(row, channel);
        if (!monitoring_)
            return row;

        row = monitoring_->row();
        census.ranks_using_monitoring = 1;
        for (Channel channel : channels) {
            census.ranks_without_pvars[channel] = !monitoring_->available(channel);
            census.by_monitoring[channel] = total(row, channel);
        }
        return row;
    }

    Choice choice_;
    MPI_Comm comm_ = MPI_COMM_NULL;
    int rank_ = 0, ranks_ = 0;
    std::string directory_;
    std::optional<MonitoringCounters> monitoring_;
    std::optional<Books> books_;
    std::optional<LogSession> log_;
};

Choice choose_source()
{
    const std::string source = setting(source_variable, "auto");
    const bool known = source == "auto" || source == "monitoring" || source == "pmpi";
    if (!known)
        say("the source must be auto, monitoring or pmpi; using auto instead of ", source.c_str());
    const std::string log = setting(log_variable, "0");
    if (log != "0" && log != "1")
        say("no log is written: its variable must be 0 or 1, not ", log.c_str());
    Choice choice{.log = log == "1"};
    choice.unseen_fortran = reroute_fortran_bindings().failed != 0;
    if (choice.log && choice.unseen_fortran)
        say("the log lacks the messages of Fortran calls, since their bindings go around the wrappers");
    choice.monitoring = source == "monitoring" || (source != "pmpi" && choice.unseen_fortran);
    if (choice.monitoring)
        request_monitoring();
    return choice;
}

int on_finalize(MPI_Comm /*self*/, int /*key*/, void* attribute, void* /*state*/)
{
    const std::unique_ptr<Run> run(static_cast<Run*>(attribute));
    attempt("no profile was written: ", [&] { run->close(); });
    return MPI_SUCCESS;
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the oldest last. Closing the books there, and not
// in a wrapper, counts what the program's own libraries send while they clean up the same way.
void begin_run(Choice choice)
{
    auto run = std::make_unique<Run>(choice);
    int key = MPI_KEYVAL_INVALID;
    require_success(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr),
                    "MPI_Comm_create_keyval");
    require_success(PMPI_Comm_set_attr(MPI_COMM_SELF, key, run.get()), "MPI_Comm_set_attr");
    PMPI_Comm_free_keyval(&key);
    run.release()->open();
}

// `name` is that of the wrapper which `caller` has called, and `twin` does its work.
template <class... Arguments>
int initialize(const void* caller, const char* name, int (*twin)(Arguments...), Arguments... arguments)
{
    if (saw_init)
        return twin(arguments...);
    saw_init = true;
    void* of_another_mpi = nullptr;
    attempt("cannot inspect the program: ", [&] { of_another_mpi = yield_to_late_mpi(caller, name); });
    if (of_another_mpi != nullptr) {
        say(another_mpi);
        return reinterpret_cast<decltype(twin)>(of_another_mpi)(arguments...);
    }
    Choice choice;
    attempt("cannot choose a source: ", [&] { choice = choose_source(); });
    const int result = twin(arguments...);
    if (result == MPI_SUCCESS)
        attempt("cannot count: ", [&] { begin_run(choice); });
    return result;
}

// The C library passes the program's arguments to constructors.
[[gnu::constructor]] void on_load(int /*count*/, char** arguments)
{
    attempt("cannot inspect the program: ", [&] {
        // Handles of one MPI mean nothing to another, and may not even fit through the wrappers' parameters.
        if (program_uses_another_mpi()) {
            say(another_mpi);
            restart_without_profiler(arguments);
        }
        note_objects_at_start();
        reroute_fortran_bindings();
    });
}

[[gnu::destructor]] void on_unload()
{
    int initialized = 0;
    if (owes_profile == getpid())
        say("no profile was written: the program ended without MPI_Finalize");
    else if (!saw_init && PMPI_Initialized(&initialized) == MPI_SUCCESS && initialized != 0)
        say("no profile was written: the program initialized MPI by a way that goes around the wrappers");
}

} // namespace
} // namespace mpitcheck::profiler

extern "C" int MPI_Init(int* argc, char*** argv)
{
    return mpitcheck::profiler::initialize(__builtin_return_address(0), "MPI_Init", PMPI_Init, argc, argv);
}

extern "C" int MPI_Init_thread(int* argc, char*** argv, int required, int* provided)
{
    return mpitcheck::profiler::initialize(__builtin_return_address(0), "MPI_Init_thread", PMPI_Init_thread, argc, argv,
                                           required, provided);
}

extern "C" mpitcheck::profiler::ReadFunction mpitcheck_profiler_read;
extern "C" bool mpitcheck_profiler_read(mpitcheck::Cell* row, int ranks)
{
    const mpitcheck::profiler::Books* books = mpitcheck::profiler::open_books;
    if (books == nullptr || books->ledger.spoiled())
        return false;
    const mpitcheck::TrafficLine counts = books->ledger.row();
    if (std::ssize(counts) != ranks)
        return false;
    std::copy(counts.begin(), counts.end(), row);
    return true;
}
