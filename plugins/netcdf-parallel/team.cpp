#include "plugins/netcdf-parallel/team.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <array>
#include <exception>

namespace mpitcheck::io {

using namespace sdk;

Team::Team(Communicator kind)
{
    if (kind == Communicator::cartesian) {
        std::array<int, 2> edges{};
        const std::array periodic{1, 0};
        NEED("io.round-trip", MPI_Dims_create(rank_count(), 2, edges.data()));
        NEED("io.round-trip", MPI_Cart_create(MPI_COMM_WORLD, 2, edges.data(), periodic.data(), 1, &comm));
    } else if (kind != Communicator::world) {
        const bool stays_out = kind == Communicator::subset && sdk::rank() == 0 && rank_count() > 1;
        NEED("io.round-trip", MPI_Comm_split(MPI_COMM_WORLD, stays_out ? MPI_UNDEFINED : 0, -sdk::rank(), &comm));
    }
    if (present()) {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
    }
}

Team::~Team()
{
    const Unjudged unjudged;
    if (present() && comm != MPI_COMM_WORLD && std::uncaught_exceptions() == 0)
        MPI_Comm_free(&comm);
}

} // namespace mpitcheck::io
