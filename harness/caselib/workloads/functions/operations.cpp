// Reduction operations of the program's own.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <algorithm>
#include <array>

namespace mpitcheck::workloads {
namespace {

bool got_other_datatype = false;

// Keeps the left operand, so it does not commute.
template <class Count>
void keep_first(void* left, void* right, Count* count, MPI_Datatype* type)
{
    got_other_datatype = got_other_datatype || *type != MPI_INT;
    std::copy_n(static_cast<const int*>(left), *count, static_cast<int*>(right));
}

void use_and_free(Participant& self, MPI_Op op)
{
    got_other_datatype = false;
    int commutes = unset;
    CALL(MPI_Op_commutative(op, &commutes));
    self.expect(commutes == 0, "whether it commutes");
    const std::array mine{int_of(self.rank, 0), int_of(self.rank, 1)};
    std::array result{unset, unset};
    CALL(MPI_Reduce_local(mine.data(), result.data(), 2, MPI_INT, op));
    self.expect(result == mine, "the local result");
    CALL(MPI_Allreduce(mine.data(), result.data(), 2, MPI_INT, op, self.comm));
    self.expect(result == std::array{int_of(0, 0), int_of(0, 1)}, "the result");
    self.expect(!got_other_datatype, "the datatype that the function got");
    CALL(MPI_Op_free(&op));
    self.expect(op == MPI_OP_NULL, "the freed handle");
}

void with_int_counts(Participant& self)
{
    MPI_Op op = MPI_OP_NULL;
    CALL(MPI_Op_create(keep_first<int>, 0, &op));
    use_and_free(self, op);
}

void with_large_counts(Participant& self)
{
    MPI_Op op = MPI_OP_NULL;
    CALL(MPI_Op_create_c(keep_first<MPI_Count>, 0, &op));
    use_and_free(self, op);
}

} // namespace

std::vector<Workload> reduction_operations()
{
    return {measured("MPI_Op_create", with_int_counts), measured("MPI_Op_create_c", with_large_counts)};
}

} // namespace mpitcheck::workloads
