#include "harness/caselib/workloads/participant.hpp"

#include <algorithm>
#include <array>

namespace mpitcheck::workloads {
namespace {

constexpr int tag = 7;

const char* name_of_send(const Transfer& plan)
{
    constexpr std::array<std::array<const char*, 3>, 4> by_mode_and_form{{
        {"MPI_Send", "MPI_Isend", "MPI_Send_init"},
        {"MPI_Ssend", "MPI_Issend", "MPI_Ssend_init"},
        {"MPI_Bsend", "MPI_Ibsend", "MPI_Bsend_init"},
        {"MPI_Rsend", "MPI_Irsend", "MPI_Rsend_init"},
    }};
    return by_mode_and_form.at(static_cast<std::size_t>(plan.mode)).at(static_cast<std::size_t>(plan.form));
}

// The call that name_of_send names.
void call_send(Participant& self, const Transfer& plan, const char* data, MPI_Request& request)
{
    const auto one_of = [&](auto& blocking, auto& nonblocking, auto& persistent) {
        if (plan.form == Form::blocking)
            return blocking(data, plan.bytes, MPI_BYTE, 1, tag, self.comm);
        return (plan.form == Form::nonblocking ? nonblocking : persistent)(data, plan.bytes, MPI_BYTE, 1, tag,
                                                                           self.comm, &request);
    };
    self.called(name_of_send(plan), plan.mode == Mode::standard      ? one_of(MPI_Send, MPI_Isend, MPI_Send_init)
                                    : plan.mode == Mode::synchronous ? one_of(MPI_Ssend, MPI_Issend, MPI_Ssend_init)
                                    : plan.mode == Mode::buffered    ? one_of(MPI_Bsend, MPI_Ibsend, MPI_Bsend_init)
                                                                     : one_of(MPI_Rsend, MPI_Irsend, MPI_Rsend_init));
}

void send_one(Participant& self, const Transfer& plan, const char* data, MPI_Request& request)
{
    if (plan.mode == Mode::ready)
        CALL(MPI_Recv(nullptr, 0, MPI_BYTE, 1, tag, self.comm, MPI_STATUS_IGNORE));
    if (plan.form == Form::persistent) {
        CALL(MPI_Start(&request));
        CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    } else {
        call_send(self, plan, data, request);
    }
    if (plan.form == Form::nonblocking)
        complete(self, request);
    self.sends(1, plan.bytes);
}

void send_all(Participant& self, const Transfer& plan)
{
    const std::vector<char> data = bytes_of(tag, plan.bytes + 1);
    const int room = (plan.bytes + 1 + MPI_BSEND_OVERHEAD) * (plan.messages + 1);
    // It stays attached if a call fails.
    static std::vector<char> space;
    MPI_Request request = MPI_REQUEST_NULL;

    if (plan.mode == Mode::buffered) {
        space.resize(room);
        CALL(MPI_Buffer_attach(space.data(), room));
    }
    if (plan.form == Form::persistent)
        call_send(self, plan, data.data(), request);
    for (int message = 0; message < plan.messages; ++message)
        send_one(self, plan, data.data(), request);
    if (plan.form == Form::persistent)
        CALL(MPI_Request_free(&request));
    self.expect(request == MPI_REQUEST_NULL, "the freed request");
    // Only this makes sure that buffered messages have left.
    if (void* detached = nullptr; plan.mode == Mode::buffered) {
        Integers size{unset};
        CALL(MPI_Buffer_detach(&detached, size));
        self.expect(detached == space.data() && size.value() == room, "the detached buffer");
    }
}

void receive_all(Participant& self, const Transfer& plan)
{
    // Room to spare shows a counter that books the buffer instead of the message.
    const int room = plan.bytes + 16;
    std::vector<char> data(room), sent = bytes_of(tag, plan.bytes);
    sent.resize(room);
    const int source = plan.any_source ? MPI_ANY_SOURCE : 0, wanted = plan.any_tag ? MPI_ANY_TAG : tag;
    const bool blocking = plan.form == Form::blocking && plan.mode != Mode::ready;
    MPI_Request request = MPI_REQUEST_NULL;

    if (plan.form == Form::persistent)
        CALL(MPI_Recv_init(data.data(), room, MPI_BYTE, source, wanted, self.comm, &request));
    for (int message = 0; message < plan.messages; ++message) {
        MPI_Status status{};
        std::ranges::fill(data, 0);
        if (blocking)
            CALL(MPI_Recv(data.data(), room, MPI_BYTE, source, wanted, self.comm, &status));
        else if (plan.form == Form::persistent)
            CALL(MPI_Start(&request));
        else
            CALL(MPI_Irecv(data.data(), room, MPI_BYTE, source, wanted, self.comm, &request));
        if (plan.mode == Mode::ready) {
            CALL(MPI_Send(nullptr, 0, MPI_BYTE, 0, tag, self.comm));
            self.sends(0, 0);
        }
        if (!blocking)
            CALL(MPI_Wait(&request, &status));
        self.expect(data == sent, "the received data");
        self.expect(status.MPI_SOURCE == 0 && status.MPI_TAG == tag, "the status");
        self.receives(plan.bytes);
    }
    if (plan.form == Form::persistent)
        CALL(MPI_Request_free(&request));
}

// Each rank sends each rank as many messages as `messages` says, in a size that no other pair has.
Workload pattern(std::string name, int (*messages)(int from, int to, int size))
{
    return measured(std::move(name), [messages](Participant& self) {
        const auto bytes = [](int from, int to) { return 1 + from % 15 * 16 + to % 16; };
        const std::array<char, 256> out{};
        std::array<char, 256> in{};
        std::vector<MPI_Request> requests;
        for (int peer = 0; peer < self.size; ++peer) {
            for (int left = messages(self.rank, peer, self.size); left > 0; --left) {
                CALL(MPI_Isend(out.data(), bytes(self.rank, peer), MPI_BYTE, peer, tag, self.comm,
                               &requests.emplace_back()));
                self.sends(peer, bytes(self.rank, peer));
            }
        }
        for (int peer = 0; peer < self.size; ++peer) {
            for (int left = messages(peer, self.rank, self.size); left > 0; --left) {
                CALL(MPI_Recv(in.data(), in.size(), MPI_BYTE, peer, tag, self.comm, MPI_STATUS_IGNORE));
                self.receives(bytes(peer, self.rank));
            }
        }
        CALL(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
    });
}

} // namespace

Workload transfer(const Transfer& plan)
{
    std::string name = name_of_send(plan);
    name += " of " + std::to_string(plan.bytes) + " bytes";
    name += std::string(plan.any_source ? ", MPI_ANY_SOURCE" : "") + (plan.any_tag ? ", MPI_ANY_TAG" : "");
    return measured(name, [plan](Participant& self) {
        if (self.rank == 0)
            send_all(self, plan);
        else if (self.rank == 1)
            receive_all(self, plan);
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
    return measured("MPI_PROC_NULL", [](Participant& self) {
        int out = int_of(self.rank, 0), in = unset;
        CALL(MPI_Send(&out, 1, MPI_INT, MPI_PROC_NULL, tag, self.comm));
        // An open chain, so that a counter which never moves does not pass.
        const bool first = self.rank == 0, last = self.rank == self.size - 1;
        CALL(MPI_Sendrecv(&out, 1, MPI_INT, last ? MPI_PROC_NULL : self.right(), tag, &in, 1, MPI_INT,
                          first ? MPI_PROC_NULL : self.left(), tag, self.comm, MPI_STATUS_IGNORE));
        self.expect(in == (first ? unset : int_of(self.left(), 0)), "the received data");
        if (!last)
            self.sends(self.right(), sizeof out);
        if (!first)
            self.receives(sizeof in);
    });
}

Workload derived_datatype()
{
    return measured("derived datatype", [](Participant& self) {
        // Two elements of three pairs of ints, with gaps that do not travel.
        constexpr std::size_t bytes = sizeof(int) * 2 * 3 * 2;
        ScopedType strided;
        CALL(MPI_Type_vector(3, 2, 5, MPI_INT, strided.out()));
        CALL(MPI_Type_commit(strided.out()));
        std::array<int, 32> out{}, in{};
        out.fill(int_of(self.rank, 0));
        CALL(MPI_Sendrecv(out.data(), 2, strided, self.right(), tag, in.data(), 2, strided, self.left(), tag, self.comm,
                          MPI_STATUS_IGNORE));
        self.expect(std::ranges::count(in, int_of(self.left(), 0)) * sizeof(int) == bytes, "the received data");
        self.sends(self.right(), bytes);
        self.receives(bytes);
    });
}

Workload mixed(int bytes)
{
    return measured("MPI_Send of " + std::to_string(bytes) + " bytes between broadcasts", [bytes](Participant& self) {
        const int more = bytes + 40;
        std::vector<char> data(more);
        for (int round = 0; round < 3; ++round) {
            CALL(MPI_Bcast(data.data(), more, MPI_BYTE, 0, self.comm));
            if (self.rank == 0) {
                for (int peer = 1; peer < self.size; ++peer)
                    self.books(Channel::coll, peer, more);
                CALL(MPI_Send(data.data(), bytes, MPI_BYTE, 1, tag, self.comm));
                self.sends(1, bytes);
            } else if (self.rank == 1) {
                CALL(MPI_Recv(data.data(), bytes, MPI_BYTE, 0, tag, self.comm, MPI_STATUS_IGNORE));
                self.receives(bytes);
            }
        }
    });
}

std::vector<Workload> combined_sends()
{
    const auto shift = [](const char* name, bool replace) {
        return measured(name, [replace](Participant& self) {
            const std::vector<char> out = bytes_of(self.rank, 60);
            std::vector<char> in = replace ? out : std::vector<char>(out.size());
            MPI_Status status{};
            if (replace)
                CALL(MPI_Sendrecv_replace(in.data(), in.size(), MPI_BYTE, self.right(), tag, self.left(), tag,
                                          self.comm, &status));
            else
                CALL(MPI_Sendrecv(out.data(), out.size(), MPI_BYTE, self.right(), tag, in.data(), in.size(), MPI_BYTE,
                                  self.left(), tag, self.comm, &status));
            self.expect(in == bytes_of(self.left(), in.size()), "the received data");
            self.expect(status.MPI_SOURCE == self.left() && status.MPI_TAG == tag, "the status");
            self.sends(self.right(), out.size());
            self.receives(in.size());
        });
    };
    return {shift("MPI_Sendrecv", false), shift("MPI_Sendrecv_replace", true)};
}

} // namespace mpitcheck::workloads
