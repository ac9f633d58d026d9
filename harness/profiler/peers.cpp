#include "harness/profiler/peers.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>

namespace mpitcheck::profiler {
namespace {

// Rises whenever an object that has an answer is freed, since its handle may come back as another object.
std::atomic<std::uint64_t> generation{1};

// Looking up an attribute takes a lock inside the library, so each thread keeps its last answer.
template <class Handle>
struct LastAnswer {
    Handle handle{};
    std::uint64_t generation = 0;
    const Peers* peers = nullptr;
};
thread_local LastAnswer<MPI_Comm> last_comm;
thread_local LastAnswer<MPI_Win> last_window;

template <class Handle>
int delete_peers(Handle /*object*/, int /*key*/, void* peers, void* /*state*/)
{
    ++generation;
    delete static_cast<Peers*>(peers);
    return MPI_SUCCESS;
}

struct Group : boost::noncopyable {
    MPI_Group handle = MPI_GROUP_NULL;
    ~Group()
    {
        if (handle != MPI_GROUP_NULL)
            PMPI_Group_free(&handle);
    }
};

std::vector<int> world_ranks_of(const Group& group)
{
    Group world;
    int size = 0;
    require_success(PMPI_Comm_group(MPI_COMM_WORLD, &world.handle), "MPI_Comm_group");
    require_success(PMPI_Group_size(group.handle, &size), "MPI_Group_size");
    std::vector<int> ranks(size), world_ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    require_success(PMPI_Group_translate_ranks(group.handle, size, ranks.data(), world.handle, world_ranks.data()),
                    "MPI_Group_translate_ranks");
    for (int& rank : world_ranks)
        if (rank == MPI_UNDEFINED)
            rank = -1;
    return world_ranks;
}

std::vector<int> neighbors_of(MPI_Comm comm, int self)
{
    int topology = MPI_UNDEFINED, count = 0;
    require_success(PMPI_Topo_test(comm, &topology), "MPI_Topo_test");
    std::vector<int> neighbors;
    if (topology == MPI_CART) {
        require_success(PMPI_Cartdim_get(comm, &count), "MPI_Cartdim_get");
        for (int dimension = 0; dimension < count; ++dimension) {
            int below = MPI_PROC_NULL, above = MPI_PROC_NULL;
            require_success(PMPI_Cart_shift(comm, dimension, 1, &below, &above), "MPI_Cart_shift");
            neighbors.insert(neighbors.end(), {below, above});
        }
    } else if (topology == MPI_GRAPH) {
        require_success(PMPI_Graph_neighbors_count(comm, self, &count), "MPI_Graph_neighbors_count");
        neighbors.resize(count + 1); // some libraries refuse a null array even for no neighbors
        require_success(PMPI_Graph_neighbors(comm, self, count, neighbors.data()), "MPI_Graph_neighbors");
        neighbors.pop_back();
    } else if (topology == MPI_DIST_GRAPH) {
        int in = 0, weighted = 0;
        require_success(PMPI_Dist_graph_neighbors_count(comm, &in, &count, &weighted),
                        "MPI_Dist_graph_neighbors_count");
        std::vector<int> sources(in + 1), in_weights(in + 1), out_weights(count + 1);
        neighbors.resize(count + 1);
        require_success(PMPI_Dist_graph_neighbors(comm, in, sources.data(), in_weights.data(), count, neighbors.data(),
                                                  out_weights.data()),
                        "MPI_Dist_graph_neighbors");
        neighbors.pop_back();
    }
    return neighbors;
}

Peers describe_comm(MPI_Comm comm)
{
    Peers peers;
    Group group;
    int inter = 0;
    require_success(PMPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
    require_success(PMPI_Comm_size(comm, &peers.local_size), "MPI_Comm_size");
    if (inter != 0) {
        require_success(PMPI_Comm_remote_group(comm, &group.handle), "MPI_Comm_remote_group");
    } else {
        require_success(PMPI_Comm_group(comm, &group.handle), "MPI_Comm_group");
        require_success(PMPI_Comm_rank(comm, &peers.self), "MPI_Comm_rank");
        peers.neighbors = neighbors_of(comm, peers.self);
    }
    peers.world_ranks = world_ranks_of(group);
    return peers;
}

Peers describe_window(MPI_Win window)
{
    Peers peers;
    Group group;
    require_success(PMPI_Win_get_group(window, &group.handle), "MPI_Win_get_group");
    require_success(PMPI_Group_rank(group.handle, &peers.self), "MPI_Group_rank");
    peers.world_ranks = world_ranks_of(group);
    peers.local_size = peers.size();
    return peers;
}

template <auto get_attribute, auto set_attribute, auto describe, class Handle>
const Peers& look_up(Handle handle, int key, LastAnswer<Handle>& last, std::mutex& mutex)
{
    const std::uint64_t now = generation;
    if (last.handle == handle && last.generation == now)
        return *last.peers;

    // Two threads must not both set the attribute: the second would delete the answer that the first is using.
    const std::lock_guard lock(mutex);
    void* attribute = nullptr;
    int found = 0;
    require_success(get_attribute(handle, key, &attribute, &found), "reading an attribute");
    if (found == 0) {
        auto peers = std::make_unique<Peers>(describe(handle));
        require_success(set_attribute(handle, key, peers.get()), "setting an attribute");
        attribute = peers.release();
    }
    last = {handle, now, static_cast<const Peers*>(attribute)};
    return *last.peers;
}

} // namespace

void require_success(int status, const char* call)
{
    if (status != MPI_SUCCESS)
        throw std::runtime_error(std::string(call) + " failed with code " + std::to_string(status));
}

std::vector<int> local_world_ranks(MPI_Comm comm)
{
    Group group;
    require_success(PMPI_Comm_group(comm, &group.handle), "MPI_Comm_group");
    return world_ranks_of(group);
}

PeerDirectory::PeerDirectory()
{
    // Translating the world into itself would take some libraries quadratic time.
    require_success(PMPI_Comm_size(MPI_COMM_WORLD, &world_.local_size), "MPI_Comm_size");
    require_success(PMPI_Comm_rank(MPI_COMM_WORLD, &world_.self), "MPI_Comm_rank");
    world_.world_ranks.resize(world_.local_size);
    std::iota(world_.world_ranks.begin(), world_.world_ranks.end(), 0);
    require_success(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_peers<MPI_Comm>, &comm_key_, nullptr),
                    "MPI_Comm_create_keyval");
    require_success(PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, delete_peers<MPI_Win>, &window_key_, nullptr),
                    "MPI_Win_create_keyval");
}

PeerDirectory::~PeerDirectory()
{
    PMPI_Comm_free_keyval(&comm_key_);
    PMPI_Win_free_keyval(&window_key_);
}

const Peers& PeerDirectory::of_other_comm(MPI_Comm comm)
{
    return look_up<PMPI_Comm_get_attr, PMPI_Comm_set_attr, describe_comm>(comm, comm_key_, last_comm, mutex_);
}

const Peers& PeerDirectory::of_window(MPI_Win window)
{
    return look_up<PMPI_Win_get_attr, PMPI_Win_set_attr, describe_window>(window, window_key_, last_window, mutex_);
}

} // namespace mpitcheck::profiler
