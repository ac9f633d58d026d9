// The MPI objects and the traffic that variables and events are tried on.
#include <mpitcheck/handles.hpp>
#include <mpitcheck/ranks.hpp>

#include <atomic>

#include <unistd.h>

namespace mpitcheck::sdk {
namespace {

/// Apart for each thread, since several may stir at once.
int own_tag()
{
    static std::atomic<int> threads = 0;
    thread_local const int tag = 20'000 + threads++ % 10'000;
    return tag;
}

/// Creating an object is not what is under test, so a library that cannot gets no finding.
int with_errors_returned(const std::function<int()>& create)
{
    MPI_Errhandler before = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(MPI_COMM_SELF, &before);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    const int code = create();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, before);
    MPI_Errhandler_free(&before);
    return code;
}

} // namespace

bool mpi_active()
{
    int started = 0;
    int ended = 0;
    PMPI_Initialized(&started);
    PMPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

void stir(int intensity, MPI_Comm comm)
{
    if (!mpi_active())
        return;
    constexpr int length = 64;
    int self = 0;
    int size = 0;
    MPI_Comm_rank(comm, &self);
    MPI_Comm_size(comm, &size);
    const int tag = own_tag();
    std::vector<std::array<int, length>> data(intensity + 1);
    std::vector<MPI_Request> requests(intensity);
    std::vector<MPI_Status> statuses(intensity);
    const int* sent = data.back().data();
    // Expected messages, then unexpected ones.
    for (int i = 0; i < intensity; ++i)
        MPI_Irecv(data[i].data(), length, MPI_INT, self, tag, comm, &requests[i]);
    for (int i = 0; i < intensity; ++i)
        MPI_Send(sent, length, MPI_INT, self, tag, comm);
    MPI_Waitall(intensity, requests.data(), statuses.data());
    for (int i = 0; i < intensity; ++i)
        MPI_Isend(sent, length, MPI_INT, self, tag, comm, &requests[i]);
    for (int i = 0; i < intensity; ++i)
        MPI_Recv(data[i].data(), length, MPI_INT, self, tag, comm, MPI_STATUS_IGNORE);
    MPI_Waitall(intensity, requests.data(), statuses.data());
    MPI_Sendrecv(sent, 1, MPI_INT, self, tag, data[0].data(), 1, MPI_INT, self, tag, comm, MPI_STATUS_IGNORE);
    if (size > 1)
        return;
    MPI_Barrier(comm);
    MPI_Bcast(data[0].data(), length, MPI_INT, 0, comm);
    MPI_Allreduce(sent, data[0].data(), length, MPI_INT, MPI_SUM, comm);
}

BoundObject::BoundObject(int bind) : bind_(bind)
{
    if (bind == MPI_T_BIND_NO_OBJECT)
        return;
    if (bind_name(bind).empty())
        pass_over("they bind to an unknown kind of object");
    if (!mpi_active())
        pass_over("they bind to objects, and MPI is not active");
    create();
}

void BoundObject::create()
{
    int code = MPI_SUCCESS;
    const auto made = [&](auto* handle, int result = MPI_SUCCESS) {
        address_ = handle;
        code = result;
        guarded_.emplace(GuardedBuffer::holding({reinterpret_cast<const char*>(handle), sizeof *handle}));
    };
    if (bind_ == MPI_T_BIND_MPI_COMM) {
        made(&comm_);
    } else if (bind_ == MPI_T_BIND_MPI_DATATYPE) {
        made(&datatype_);
    } else if (bind_ == MPI_T_BIND_MPI_ERRHANDLER) {
        made(&errhandler_);
    } else if (bind_ == MPI_T_BIND_MPI_OP) {
        made(&op_);
    } else if (bind_ == MPI_T_BIND_MPI_GROUP) {
        made(&group_, MPI_Comm_group(MPI_COMM_WORLD, &group_));
    } else if (bind_ == MPI_T_BIND_MPI_INFO) {
        made(&info_, MPI_Info_create(&info_));
    } else if (bind_ == MPI_T_BIND_MPI_REQUEST) {
        made(&request_, MPI_Recv_init(&payload_, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request_));
    } else if (bind_ == MPI_T_BIND_MPI_MESSAGE) {
        MPI_Isend(&payload_, 1, MPI_INT, 0, own_tag(), MPI_COMM_SELF, &request_);
        made(&message_, MPI_Mprobe(0, own_tag(), MPI_COMM_SELF, &message_, MPI_STATUS_IGNORE));
    } else if (bind_ == MPI_T_BIND_MPI_SESSION) {
        made(&session_, MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session_));
    } else if (bind_ == MPI_T_BIND_MPI_WIN) {
        void* memory = nullptr;
        made(&window_, with_errors_returned(
                           [&] { return MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_SELF, &memory, &window_); }));
    } else {
#ifdef MPITCHECK_HAS_MPI_IO
        static std::atomic<int> files = 0;
        const std::string path = fmt::format("{}/bound-{}-{}-{}", launch_directory(), rank(), getpid(), files++);
        constexpr int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
        made(&file_, MPI_File_open(MPI_COMM_SELF, path.c_str(), mode, MPI_INFO_NULL, &file_));
#else
        code = MPI_ERR_UNSUPPORTED_OPERATION;
#endif
    }
    if (code != MPI_SUCCESS)
        pass_over("no object could be made for " + bind_name(bind_));
}

BoundObject::~BoundObject()
{
    if (!address_ || !mpi_active())
        return;
    const Unjudged unjudged;
    if (int received = 0; address_ == &message_) {
        MPI_Mrecv(&received, 1, MPI_INT, &message_, MPI_STATUS_IGNORE);
        MPI_Wait(&request_, MPI_STATUS_IGNORE);
    } else if (address_ == &group_) {
        MPI_Group_free(&group_);
    } else if (address_ == &info_) {
        MPI_Info_free(&info_);
    } else if (address_ == &request_) {
        MPI_Request_free(&request_);
    } else if (address_ == &session_) {
        MPI_Session_finalize(&session_);
    } else if (address_ == &window_) {
        MPI_Win_free(&window_);
#ifdef MPITCHECK_HAS_MPI_IO
    } else if (address_ == &file_) {
        MPI_File_close(&file_);
#endif
    }
}

} // namespace mpitcheck::sdk
