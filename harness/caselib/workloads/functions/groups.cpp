// Groups, and the communicators that traffic does not make.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace mpitcheck::workloads {
namespace {

void ask_group(Participant& self)
{
    MPI_Group all = MPI_GROUP_NULL;
    int rank = unset, same = unset, other = unset;
    CALL(MPI_Comm_group(self.comm, &all));
    CALL(MPI_Group_rank(all, &rank));
    self.expect(rank == self.rank, "the rank");
    CALL(MPI_Group_compare(all, all, &same));
    CALL(MPI_Group_compare(all, MPI_GROUP_EMPTY, &other));
    self.expect(same == MPI_IDENT && other == MPI_UNEQUAL, "the comparison");
    CALL(MPI_Group_free(&all));
    self.expect(all == MPI_GROUP_NULL, "the freed handle");
}

void pick_ranks(Participant& self)
{
    const int last = self.size - 1;
    const std::vector<int> others = first_numbers(last);
    int range[1][3] = {{last, last, 1}};
    ScopedGroup all, included, excluded, in_range, outside_range;
    CALL(MPI_Comm_group(self.comm, all.out()));
    CALL(MPI_Group_incl(all, 1, &last, included.out()));
    expect_members(self, included, {last});
    CALL(MPI_Group_excl(all, 1, &last, excluded.out()));
    expect_members(self, excluded, others);
    CALL(MPI_Group_range_incl(all, 1, range, in_range.out()));
    expect_members(self, in_range, {last});
    CALL(MPI_Group_range_excl(all, 1, range, outside_range.out()));
    expect_members(self, outside_range, others);
}

void combine_groups(Participant& self)
{
    const int last = self.size - 1;
    std::vector<int> last_first = first_numbers(last);
    last_first.insert(last_first.begin(), last);
    ScopedGroup all, one, either, both, rest;
    CALL(MPI_Comm_group(self.comm, all.out()));
    CALL(MPI_Group_incl(all, 1, &last, one.out()));
    CALL(MPI_Group_union(one, all, either.out()));
    expect_members(self, either, last_first);
    CALL(MPI_Group_intersection(all, one, both.out()));
    expect_members(self, both, {last});
    CALL(MPI_Group_difference(all, one, rest.out()));
    expect_members(self, rest, first_numbers(last));
}

void ask_communicator(Participant& self)
{
    MPI_Comm copy = MPI_COMM_NULL, parent = self.comm;
    int relation = unset, inter = unset, length = unset;
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    CALL(MPI_Comm_dup(self.comm, &copy));
    CALL(MPI_Comm_compare(self.comm, copy, &relation));
    self.expect(relation == MPI_CONGRUENT, "the comparison");
    CALL(MPI_Comm_test_inter(copy, &inter));
    self.expect(inter == 0, "the kind of communicator");
    CALL(MPI_Comm_set_name(copy, "mpitcheck"));
    CALL(MPI_Comm_get_name(copy, name.data(), &length));
    self.expect(name.data() == std::string("mpitcheck") && length == 9, "the name");
    CALL(MPI_Comm_get_parent(&parent));
    self.expect(parent == MPI_COMM_NULL, "the parent");
    CALL(MPI_Comm_free(&copy));
    self.expect(copy == MPI_COMM_NULL, "the freed handle");
}

// A library is free to ignore the hint.
constexpr const char* hint = "mpi_assert_no_any_tag";

void duplicate_with_hints(Participant& self)
{
    ScopedInfo hints;
    ScopedComm copy;
    make_info(self, hint, "true", hints);
    CALL(MPI_Comm_dup_with_info(self.comm, hints, copy.out()));
    expect_place(self, copy, self.rank, self.size);
    CALL(MPI_Comm_set_info(copy, hints));
    MPI_Info used = MPI_INFO_NULL;
    CALL(MPI_Comm_get_info(copy, &used));
    expect_info(self, used);
}

void duplicate_with_hints_without_blocking(Participant& self)
{
    ScopedInfo hints;
    ScopedComm copy;
    MPI_Request request = MPI_REQUEST_NULL;
    make_info(self, hint, "true", hints);
    CALL(MPI_Comm_idup_with_info(self.comm, hints, copy.out(), &request));
    complete(self, request);
    expect_place(self, copy, self.rank, self.size);
}

void create_for_group(Participant& self)
{
    std::vector<int> reversed = first_numbers(self.size);
    std::reverse(reversed.begin(), reversed.end());
    ScopedGroup all, members;
    ScopedComm comm;
    CALL(MPI_Comm_group(self.comm, all.out()));
    CALL(MPI_Group_incl(all, self.size, reversed.data(), members.out()));
    CALL(MPI_Comm_create_group(self.comm, members, 5, comm.out()));
    expect_place(self, comm, reversed[self.rank], self.size);
}

// Between the last rank and all the others.
void connect_sides(Participant& self)
{
    const int last = self.size - 1;
    const bool alone = self.rank == last;
    ScopedComm bridge, merged;
    connect_to_last_rank(self, bridge);
    int inter = 0, size = unset;
    CALL(MPI_Comm_test_inter(bridge, &inter));
    CALL(MPI_Comm_remote_size(bridge, &size));
    self.expect(inter != 0 && size == (alone ? last : 1), "the other side");
    ScopedGroup remote;
    CALL(MPI_Comm_remote_group(bridge, remote.out()));
    expect_members(self, remote, alone ? first_numbers(last) : std::vector{last});
    CALL(MPI_Intercomm_merge(bridge, alone ? 0 : 1, merged.out()));
    expect_place(self, merged, self.right(), self.size);
}

void disconnect(Participant& self)
{
    MPI_Comm copy = MPI_COMM_NULL;
    CALL(MPI_Comm_dup(self.comm, &copy));
    CALL(MPI_Comm_disconnect(&copy));
    self.expect(copy == MPI_COMM_NULL, "the freed handle");
}

} // namespace

std::vector<int> first_numbers(int count)
{
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

void expect_members(Participant& self, MPI_Group group, const std::vector<int>& ranks)
{
    int size = unset;
    CALL(MPI_Group_size(group, &size));
    self.expect(size == std::ssize(ranks), "the group's size");
    if (size != std::ssize(ranks) || size == 0)
        return;
    ScopedGroup all;
    std::vector<int> members(size, unset);
    CALL(MPI_Comm_group(self.comm, all.out()));
    CALL(MPI_Group_translate_ranks(group, size, first_numbers(size).data(), all, members.data()));
    self.expect(members == ranks, "the group's members");
}

std::vector<Workload> group_calls()
{
    return {measured("MPI_Group_compare", ask_group), measured("MPI_Group_incl", pick_ranks),
            measured("MPI_Group_union", combine_groups)};
}

std::vector<Workload> communicator_calls()
{
    return {measured("MPI_Comm_compare", ask_communicator),
            measured("MPI_Comm_dup_with_info", duplicate_with_hints),
            measured("MPI_Comm_idup_with_info", duplicate_with_hints_without_blocking),
            measured("MPI_Comm_create_group", create_for_group),
            measured("MPI_Intercomm_create", connect_sides),
            measured("MPI_Comm_disconnect", disconnect)};
}

} // namespace mpitcheck::workloads
