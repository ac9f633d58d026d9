// Each constructor of datatypes, checked by the ints that a message of its type picks from 0, 1, 2 and so on.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

constexpr int one = sizeof(int);

// Two elements are sent, so that the extent counts too: the second one is `extent` ints further on.
Workload picking(const char* name, const std::vector<int>& ints, int extent, int (*make)(MPI_Datatype*))
{
    return measured(name, [=](Participant& self) {
        MPI_Datatype type = MPI_DATATYPE_NULL;
        self.called(name, make(&type));
        CALL(MPI_Type_commit(&type));
        const std::vector<int> all = first_numbers(256);
        std::vector<int> wanted = ints, picked(2 * ints.size(), unset);
        for (const int first : ints)
            wanted.push_back(first + extent);
        CALL(MPI_Sendrecv(all.data(), 2, type, self.rank, 0, picked.data(), static_cast<int>(picked.size()), MPI_INT,
                          self.rank, 0, self.comm, MPI_STATUS_IGNORE));
        self.expect(picked == wanted, "the layout of the datatype");
        CALL(MPI_Type_free(&type));
        self.expect(type == MPI_DATATYPE_NULL, "the freed handle");
    });
}

int make_struct(MPI_Datatype* type)
{
    const std::array<MPI_Datatype, 2> types{MPI_INT, MPI_2INT};
    return MPI_Type_create_struct(2, Integers{2, 1}, Integers{one, 5 * one}, types.data(), type);
}

// The second of two blocks of rows of a 4 by 3 array.
int make_distributed(MPI_Datatype* type)
{
    const std::array<int, 2> ways{MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_NONE};
    const std::array<int, 2> blocks{MPI_DISTRIBUTE_DFLT_DARG, MPI_DISTRIBUTE_DFLT_DARG}, grid{2, 1};
    return MPI_Type_create_darray(2, 1, 2, Integers{4, 3}, ways.data(), blocks.data(), grid.data(), MPI_ORDER_C,
                                  MPI_INT, type);
}

} // namespace

// clang-format off
std::vector<Workload> datatype_constructors()
{
    using Out = MPI_Datatype*;
    return {
        picking("MPI_Type_contiguous", {0, 1, 2}, 3, [](Out t) { return MPI_Type_contiguous(3, MPI_INT, t); }),
        picking("MPI_Type_dup", {0, 1}, 2, [](Out t) { return MPI_Type_dup(MPI_2INT, t); }),
        picking("MPI_Type_vector", {0, 1, 5, 6, 10, 11}, 12,
                [](Out t) { return MPI_Type_vector(3, 2, 5, MPI_INT, t); }),
        picking("MPI_Type_create_hvector", {0, 1, 4, 5, 8, 9}, 10,
                [](Out t) { return MPI_Type_create_hvector(3, 2, 4 * one, MPI_INT, t); }),
        picking("MPI_Type_indexed", {3, 5, 6}, 4,
                [](Out t) { return MPI_Type_indexed(2, Integers{1, 2}, Integers{3, 5}, MPI_INT, t); }),
        picking("MPI_Type_create_hindexed", {3, 6, 7}, 5,
                [](Out t) { return MPI_Type_create_hindexed(2, Integers{1, 2}, Integers{3 * one, 6 * one}, MPI_INT, t); }),
        picking("MPI_Type_create_indexed_block", {1, 2, 3, 7, 8, 9}, 9,
                [](Out t) { return MPI_Type_create_indexed_block(2, 3, Integers{1, 7}, MPI_INT, t); }),
        picking("MPI_Type_create_hindexed_block", {1, 2, 3, 6, 7, 8}, 8,
                [](Out t) { return MPI_Type_create_hindexed_block(2, 3, Integers{one, 6 * one}, MPI_INT, t); }),
        picking("MPI_Type_create_struct", {1, 2, 5, 6}, 6, make_struct),
        picking("MPI_Type_create_subarray", {6, 7, 8, 11, 12, 13}, 20, [](Out t) {
            return MPI_Type_create_subarray(2, Integers{4, 5}, Integers{2, 3}, Integers{1, 1}, MPI_ORDER_C, MPI_INT, t);
        }),
        picking("MPI_Type_create_darray", {6, 7, 8, 9, 10, 11}, 12, make_distributed),
        picking("MPI_Type_create_resized", {0}, 3,
                [](Out t) { return MPI_Type_create_resized(MPI_INT, 0, 3 * one, t); }),
    };
}
// clang-format on

} // namespace mpitcheck::workloads
