#include "harness/profiler/communicators.hpp"

#include "harness/traffic/spool.hpp"

#include <new>
#include <span>
#include <string_view>

namespace mpitcheck::profiler {
namespace {

using Attribute = std::shared_ptr<Communicator>;

template <class Number>
std::uint64_t hash_of(std::span<const Number> numbers)
{
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
}

std::uint64_t hash_of(std::initializer_list<std::uint64_t> numbers)
{
    return hash_of(std::span(numbers.begin(), numbers.size()));
}

// Collective calls on one communicator never overlap, so nothing else counts its copies meanwhile.
int copy_attribute(MPI_Comm /*parent*/, int /*key*/, void* /*state*/, void* original, void* copy, int* copied)
{
    Communicator& parent = **static_cast<Attribute*>(original);
    try {
        const Communicator child{hash_of({parent.id, ++parent.copies}), parent.world_ranks};
        *static_cast<void**>(copy) = new Attribute(std::make_shared<Communicator>(child));
        *copied = 1;
    } catch (const std::bad_alloc&) {
        *copied = 0;
    }
    return MPI_SUCCESS;
}

int delete_attribute(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/)
{
    delete static_cast<Attribute*>(attribute);
    return MPI_SUCCESS;
}

} // namespace

CommunicatorNumbers::CommunicatorNumbers(PeerDirectory& peers) : peers_(peers)
{
    require_success(PMPI_Comm_create_keyval(copy_attribute, delete_attribute, &key_, nullptr),
                    "MPI_Comm_create_keyval");
    world_ = attach(MPI_COMM_WORLD, mpiuse::world_id);
    self_ = attach(MPI_COMM_SELF, mpiuse::world_id + 1);
}

CommunicatorNumbers::~CommunicatorNumbers()
{
    PMPI_Comm_free_keyval(&key_);
}

std::shared_ptr<Communicator> CommunicatorNumbers::of(MPI_Comm comm)
{
    // MPI_COMM_SELF loses its attributes while the program may still send on it.
    if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF)
        return comm == MPI_COMM_WORLD ? world_ : self_;
    const std::lock_guard lock(mutex_);
    void* attribute = nullptr;
    int found = 0;
    require_success(PMPI_Comm_get_attr(comm, key_, &attribute, &found), "MPI_Comm_get_attr");
    return found != 0 ? *static_cast<Attribute*>(attribute) : attach(comm, hash_of_members(comm));
}

void CommunicatorNumbers::note_creation(MPI_Comm parent, MPI_Comm child)
{
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<Communicator> origin = of(parent);
    const std::uint64_t members = hash_of_members(child);
    attach(child, hash_of({origin->id, members, ++origin->children[members]}));
}

// A sum, so that it is the same on both sides of an intercommunicator.
std::uint64_t CommunicatorNumbers::hash_of_members(MPI_Comm comm)
{
    const Peers& peers = peers_.of_comm(comm);
    return hash_of<int>(peers.world_ranks) + (peers.inter() ? hash_of<int>(local_world_ranks(comm)) : 0);
}

std::shared_ptr<Communicator> CommunicatorNumbers::attach(MPI_Comm comm, std::uint64_t id)
{
    auto attribute =
        std::make_unique<Attribute>(std::make_shared<Communicator>(Communicator{id, peers_.of_comm(comm).world_ranks}));
    require_success(PMPI_Comm_set_attr(comm, key_, attribute.get()), "MPI_Comm_set_attr");
    return *attribute.release();
}

} // namespace mpitcheck::profiler
