#include "plugins/workloads/stage.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

constexpr int tag = 7;

struct SendCalls {
    const char *blocking_name, *nonblocking_name, *persistent_name;
    decltype(&MPI_Send) blocking;
    decltype(&MPI_Isend) nonblocking, persistent;
};

SendCalls calls_for(Mode mode)
{
    switch (mode) {
    case Mode::synchronous: return {"MPI_Ssend", "MPI_Issend", "MPI_Ssend_init", MPI_Ssend, MPI_Issend, MPI_Ssend_init};
    case Mode::buffered: return {"MPI_Bsend", "MPI_Ibsend", "MPI_Bsend_init", MPI_Bsend, MPI_Ibsend, MPI_Bsend_init};
    case Mode::ready: return {"MPI_Rsend", "MPI_Irsend", "MPI_Rsend_init", MPI_Rsend, MPI_Irsend, MPI_Rsend_init};
    case Mode::standard: break;
    }
    return {"MPI_Send", "MPI_Isend", "MPI_Send_init", MPI_Send, MPI_Isend, MPI_Send_init};
}

void send_one(Stage& stage, const Transfer& plan, const char* data, MPI_Request& request)
{
    const SendCalls calls = calls_for(plan.mode);
    if (plan.mode == Mode::ready)
        CALL(MPI_Recv(nullptr, 0, MPI_BYTE, 1, tag, stage.comm, MPI_STATUS_IGNORE));
    if (plan.form == Form::blocking)
        stage.called(calls.blocking_name, calls.blocking(data, plan.bytes, MPI_BYTE, 1, tag, stage.comm));
    else if (plan.form == Form::nonblocking)
        stage.called(calls.nonblocking_name,
                     calls.nonblocking(data, plan.bytes, MPI_BYTE, 1, tag, stage.comm, &request));
    else
        CALL(MPI_Start(&request));
    if (plan.form != Form::blocking)
        CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    stage.sends(1, plan.bytes);
}

void send_all(Stage& stage, const Transfer& plan)
{
    const SendCalls calls = calls_for(plan.mode);
    const std::vector<char> data(plan.bytes + 1);
    std::vector<char> space(plan.mode == Mode::buffered ? (data.size() + MPI_BSEND_OVERHEAD) * (plan.messages + 1) : 0);
    int space_size = static_cast<int>(space.size());
    MPI_Request request = MPI_REQUEST_NULL;

    if (plan.mode == Mode::buffered)
        CALL(MPI_Buffer_attach(space.data(), space_size));
    if (plan.form == Form::persistent)
        stage.called(calls.persistent_name,
                     calls.persistent(data.data(), plan.bytes, MPI_BYTE, 1, tag, stage.comm, &request));
    for (int message = 0; message < plan.messages; ++message)
        send_one(stage, plan, data.data(), request);
    if (plan.form == Form::persistent)
        CALL(MPI_Request_free(&request));
    // Only this makes sure that buffered messages have left.
    if (void* detached = nullptr; plan.mode == Mode::buffered)
        CALL(MPI_Buffer_detach(&detached, &space_size));
}

void receive_all(Stage& stage, const Transfer& plan)
{
    // Room to spare shows a counter that books the buffer instead of the message.
    const int room = plan.bytes + 16;
    std::vector<char> data(room);
    const int source = plan.any_source ? MPI_ANY_SOURCE : 0, wanted = plan.any_tag ? MPI_ANY_TAG : tag;
    const bool blocking = plan.form == Form::blocking && plan.mode != Mode::ready;
    MPI_Request request = MPI_REQUEST_NULL;

    if (plan.form == Form::persistent)
        CALL(MPI_Recv_init(data.data(), room, MPI_BYTE, source, wanted, stage.comm, &request));
    for (int message = 0; message < plan.messages; ++message) {
        if (blocking)
            CALL(MPI_Recv(data.data(), room, MPI_BYTE, source, wanted, stage.comm, MPI_STATUS_IGNORE));
        else if (plan.form == Form::persistent)
            CALL(MPI_Start(&request));
        else
            CALL(MPI_Irecv(data.data(), room, MPI_BYTE, source, wanted, stage.comm, &request));
        if (plan.mode == Mode::ready) {
            CALL(MPI_Send(nullptr, 0, MPI_BYTE, 0, tag, stage.comm));
            stage.sends(0, 0);
        }
        if (!blocking)
            CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        stage.receives(plan.bytes);
    }
    if (plan.form == Form::persistent)
        CALL(MPI_Request_free(&request));
}

// Each rank sends each rank as many messages as `messages` says, in a size that no other pair has.
Workload pattern(std::string name, int (*messages)(int from, int to, int size))
{
    return measured(std::move(name), [messages](Stage& stage) {
        const auto bytes = [](int from, int to) { return 1 + from % 15 * 16 + to % 16; };
        const std::array<char, 256> out{};
        std::array<char, 256> in{};
        std::vector<MPI_Request> requests;
        for (int peer = 0; peer < stage.size; ++peer) {
            for (int left = messages(stage.rank, peer, stage.size); left > 0; --left) {
                CALL(MPI_Isend(out.data(), bytes(stage.rank, peer), MPI_BYTE, peer, tag, stage.comm,
                               &requests.emplace_back()));
                stage.sends(peer, bytes(stage.rank, peer));
            }
        }
        for (int peer = 0; peer < stage.size; ++peer) {
            for (int left = messages(peer, stage.rank, stage.size); left > 0; --left) {
                CALL(MPI_Recv(in.data(), in.size(), MPI_BYTE, peer, tag, stage.comm, MPI_STATUS_IGNORE));
                stage.receives(bytes(peer, stage.rank));
            }
        }
        CALL(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
    });
}

// Rank 0 sends one int, which rank 1 takes as `receive` says.
Workload received_by(const char* name, std::function<void(Stage&, int& value)> receive)
{
    return measured(name, [receive = std::move(receive)](Stage& stage) {
        int value = 0;
        if (stage.rank == 0) {
            CALL(MPI_Send(&value, 1, MPI_INT, 1, tag, stage.comm));
            stage.sends(1, sizeof value);
        } else if (stage.rank == 1) {
            receive(stage, value);
            stage.receives(sizeof value);
        }
    });
}

// The same with a nonblocking receive, which `complete` is asked to complete until it has.
Workload completed_by(const char* name, int (*complete)(MPI_Request*, int* out))
{
    return received_by(name, [=](Stage& stage, int& value) {
        MPI_Request request = MPI_REQUEST_NULL;
        std::array<int, 2> out{};
        CALL(MPI_Irecv(&value, 1, MPI_INT, 0, tag, stage.comm, &request));
        while (request != MPI_REQUEST_NULL)
            stage.called(name, complete(&request, out.data()));
    });
}

} // namespace

Workload transfer(const Transfer& plan)
{
    const SendCalls calls = calls_for(plan.mode);
    std::string name = plan.form == Form::blocking      ? calls.blocking_name
                       : plan.form == Form::nonblocking ? calls.nonblocking_name
                                                        : calls.persistent_name;
    name += " of " + std::to_string(plan.bytes) + " bytes";
    name += std::string(plan.any_source ? ", MPI_ANY_SOURCE" : "") + (plan.any_tag ? ", MPI_ANY_TAG" : "");
    return measured(name, [plan](Stage& stage) {
        if (stage.rank == 0)
            send_all(stage, plan);
        else if (stage.rank == 1)
            receive_all(stage, plan);
    });
}

std::vector<Workload> transfers(Form form, int bytes)
{
    std::vector<Workload> all;
    for (Mode mode : {Mode::standard, Mode::synchronous, Mode::buffered, Mode::ready})
        all.push_back(transfer({.bytes = bytes, .mode = mode, .form = form}));
    return all;
}

Workload one_way()
{
    return pattern("one way", [](int from, int to, int size) { return from == 0 && to == size - 1 ? 1 : 0; });
}

Workload ring()
{
    return pattern("ring", [](int from, int to, int size) { return to == (from + 1) % size ? from + 2 : 0; });
}

Workload all_to_all()
{
    return pattern("all to all", [](int from, int to, int) { return from == to ? 0 : 1 + (from + 2 * to) % 3; });
}

Workload self_sends()
{
    return pattern("self-sends", [](int from, int to, int) { return from == to ? from + 1 : 0; });
}

Workload null_peer()
{
    return measured("MPI_PROC_NULL", [](Stage& stage) {
        int out = 0, in = 0;
        CALL(MPI_Send(&out, 1, MPI_INT, MPI_PROC_NULL, tag, stage.comm));
        // An open chain, so that a counter which never moves does not pass.
        const bool first = stage.rank == 0, last = stage.rank == stage.size - 1;
        CALL(MPI_Sendrecv(&out, 1, MPI_INT, last ? MPI_PROC_NULL : stage.right(), tag, &in, 1, MPI_INT,
                          first ? MPI_PROC_NULL : stage.left(), tag, stage.comm, MPI_STATUS_IGNORE));
        if (!last)
            stage.sends(stage.right(), sizeof out);
        if (!first)
            stage.receives(sizeof in);
    });
}

Workload derived_datatype()
{
    return measured("derived datatype", [](Stage& stage) {
        // Two elements of three pairs of ints, with gaps that do not travel.
        constexpr std::size_t bytes = sizeof(int) * 2 * 3 * 2;
        Scoped<MPI_Datatype, MPI_Type_free> strided;
        CALL(MPI_Type_vector(3, 2, 5, MPI_INT, strided.out()));
        CALL(MPI_Type_commit(strided.out()));
        std::array<int, 32> out{}, in{};
        CALL(MPI_Sendrecv(out.data(), 2, strided, stage.right(), tag, in.data(), 2, strided, stage.left(), tag,
                          stage.comm, MPI_STATUS_IGNORE));
        stage.sends(stage.right(), bytes);
        stage.receives(bytes);
    });
}

Workload mixed(int bytes)
{
    return measured("MPI_Send of " + std::to_string(bytes) + " bytes between broadcasts", [bytes](Stage& stage) {
        const int more = bytes + 40;
        std::vector<char> data(more);
        for (int round = 0; round < 3; ++round) {
            CALL(MPI_Bcast(data.data(), more, MPI_BYTE, 0, stage.comm));
            if (stage.rank == 0) {
                for (int peer = 1; peer < stage.size; ++peer)
                    stage.books(Channel::coll, peer, more);
                CALL(MPI_Send(data.data(), bytes, MPI_BYTE, 1, tag, stage.comm));
                stage.sends(1, bytes);
            } else if (stage.rank == 1) {
                CALL(MPI_Recv(data.data(), bytes, MPI_BYTE, 0, tag, stage.comm, MPI_STATUS_IGNORE));
                stage.receives(bytes);
            }
        }
    });
}

std::vector<Workload> combined_sends()
{
    const auto shift = [](const char* name, bool replace) {
        return measured(name, [replace](Stage& stage) {
            std::array<char, 60> out{}, in{};
            if (replace)
                CALL(MPI_Sendrecv_replace(in.data(), in.size(), MPI_BYTE, stage.right(), tag, stage.left(), tag,
                                          stage.comm, MPI_STATUS_IGNORE));
            else
                CALL(MPI_Sendrecv(out.data(), out.size(), MPI_BYTE, stage.right(), tag, in.data(), in.size(), MPI_BYTE,
                                  stage.left(), tag, stage.comm, MPI_STATUS_IGNORE));
            stage.sends(stage.right(), out.size());
            stage.receives(in.size());
        });
    };
    return {shift("MPI_Sendrecv", false), shift("MPI_Sendrecv_replace", true)};
}

std::vector<Workload> completions()
{
    using Request = MPI_Request*;
    return {
        completed_by("MPI_Wait", [](Request r, int*) { return MPI_Wait(r, MPI_STATUS_IGNORE); }),
        completed_by("MPI_Waitall", [](Request r, int*) { return MPI_Waitall(1, r, MPI_STATUSES_IGNORE); }),
        completed_by("MPI_Waitany", [](Request r, int* out) { return MPI_Waitany(1, r, out, MPI_STATUS_IGNORE); }),
        completed_by("MPI_Waitsome",
                     [](Request r, int* out) { return MPI_Waitsome(1, r, out, out + 1, MPI_STATUSES_IGNORE); }),
        completed_by("MPI_Test", [](Request r, int* out) { return MPI_Test(r, out, MPI_STATUS_IGNORE); }),
        completed_by("MPI_Testall", [](Request r, int* out) { return MPI_Testall(1, r, out, MPI_STATUSES_IGNORE); }),
        completed_by("MPI_Testany",
                     [](Request r, int* out) { return MPI_Testany(1, r, out, out + 1, MPI_STATUS_IGNORE); }),
        completed_by("MPI_Testsome",
                     [](Request r, int* out) { return MPI_Testsome(1, r, out, out + 1, MPI_STATUSES_IGNORE); }),
        received_by("MPI_Probe",
                    [](Stage& stage, int& value) {
                        CALL(MPI_Probe(0, tag, stage.comm, MPI_STATUS_IGNORE));
                        CALL(MPI_Recv(&value, 1, MPI_INT, 0, tag, stage.comm, MPI_STATUS_IGNORE));
                    }),
        received_by("MPI_Iprobe",
                    [](Stage& stage, int& value) {
                        for (int found = 0; found == 0;)
                            CALL(MPI_Iprobe(0, tag, stage.comm, &found, MPI_STATUS_IGNORE));
                        CALL(MPI_Recv(&value, 1, MPI_INT, 0, tag, stage.comm, MPI_STATUS_IGNORE));
                    }),
        received_by("MPI_Mrecv",
                    [](Stage& stage, int& value) {
                        MPI_Message message = MPI_MESSAGE_NULL;
                        CALL(MPI_Mprobe(0, tag, stage.comm, &message, MPI_STATUS_IGNORE));
                        CALL(MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE));
                    }),
        measured("MPI_Cancel",
                 [](Stage& stage) {
                     int value = 0;
                     MPI_Request request = MPI_REQUEST_NULL;
                     CALL(MPI_Irecv(&value, 1, MPI_INT, stage.left(), tag + 1, stage.comm, &request));
                     CALL(MPI_Cancel(&request));
                     CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
                 }),
        measured("MPI_Wtime",
                 [](Stage& stage) {
                     MPI_Wtime();
                     stage.called("MPI_Wtime", MPI_SUCCESS);
                 }),
    };
}

} // namespace mpitcheck::workloads
