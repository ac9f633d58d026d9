// What can be asked of a datatype, packing, and addresses.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

constexpr int one_int = sizeof(int);

void measure_type(Participant& self)
{
    // Two ints, at 2 and 5, between bounds at -1 and 9.
    ScopedType spread, type;
    CALL(MPI_Type_create_indexed_block(2, 1, Integers{2, 5}, MPI_INT, spread.out()));
    CALL(MPI_Type_create_resized(spread, -one_int, 10 * one_int, type.out()));
    const auto expect_bounds = [&](auto& ask, int first, int length) {
        Integers bound{unset}, extent{unset};
        self.called(ask.name(), ask(type, bound, extent));
        self.expect(bound.value() / one_int == first && extent.value() / one_int == length, "the bounds");
    };
    expect_bounds(MPI_Type_get_extent, -1, 10);
    expect_bounds(MPI_Type_get_extent_x, -1, 10);
    expect_bounds(MPI_Type_get_true_extent, 2, 4);
    expect_bounds(MPI_Type_get_true_extent_x, 2, 4);
    Integers size{unset}, wide{unset};
    CALL(MPI_Type_size(type, size));
    CALL(MPI_Type_size_x(type, wide));
    self.expect(size.value() == 2 * sizeof(int) && wide.value() == size.value(), "the size");
}

void decode(Participant& self)
{
    ScopedType type;
    // Arguments that are int* keep this the ordinary form, whose type the ordinary queries can decode.
    const std::array places{2, 5};
    CALL(MPI_Type_create_indexed_block(2, 3, places.data(), MPI_INT, type.out()));
    int ints = unset, addresses = unset, types = unset, combiner = unset;
    CALL(MPI_Type_get_envelope(type, &ints, &addresses, &types, &combiner));
    self.expect(ints == 4 && addresses == 0 && types == 1 && combiner == MPI_COMBINER_INDEXED_BLOCK, "the envelope");
    std::array<int, 4> arguments{};
    MPI_Aint no_address = 0;
    MPI_Datatype element = MPI_DATATYPE_NULL;
    CALL(MPI_Type_get_contents(type, 4, 0, 1, arguments.data(), &no_address, &element));
    self.expect(arguments == std::array{2, 3, 2, 5} && element == MPI_INT, "the contents");
}

void decode_beyond_int(Participant& self)
{
    constexpr MPI_Count many = (MPI_Count{1} << 32) + 5;
    ScopedType type;
    CALL(MPI_Type_contiguous_c(many, MPI_BYTE, type.out()));
    MPI_Count size = unset, ints = unset, addresses = unset, counts = unset, types = unset, count = unset;
    CALL(MPI_Type_size_c(type, &size));
    self.expect(size == many, "a size beyond an int");
    int combiner = unset, no_int = 0;
    CALL(MPI_Type_get_envelope_c(type, &ints, &addresses, &counts, &types, &combiner));
    self.expect(ints == 0 && addresses == 0 && counts == 1 && types == 1 && combiner == MPI_COMBINER_CONTIGUOUS,
                "the envelope");
    MPI_Aint no_address = 0;
    MPI_Datatype element = MPI_DATATYPE_NULL;
    CALL(MPI_Type_get_contents_c(type, 0, 0, 1, 1, &no_int, &no_address, &count, &element));
    self.expect(count == many && element == MPI_BYTE, "the contents");
}

void name_type(Participant& self)
{
    ScopedType type;
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = unset;
    CALL(MPI_Type_dup(MPI_INT, type.out()));
    CALL(MPI_Type_set_name(type, "mpitcheck"));
    CALL(MPI_Type_get_name(type, name.data(), &length));
    self.expect(name.data() == std::string("mpitcheck") && length == 9, "the name");
}

// `find` gives a predefined type, of at least that many bytes.
Workload finding(const char* name, int least_size, int (*find)(MPI_Datatype*))
{
    return measured(name, [=](Participant& self) {
        MPI_Datatype type = MPI_DATATYPE_NULL;
        int size = unset;
        self.called(name, find(&type));
        CALL(MPI_Type_size(type, &size));
        self.expect(size >= least_size, "the datatype");
    });
}

void find_pair_type(Participant& self)
{
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    CALL(MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair));
    self.expect(pair == MPI_DOUBLE_INT, "the datatype");
}

constexpr std::array packed_ints{0x01020304, 7, -9};

void pack(Participant& self)
{
    constexpr int room = 256;
    std::array<char, room> packed{};
    std::array<int, 3> unpacked{};
    Integers bound{unset}, written{0}, read{0};
    CALL(MPI_Pack_size(3, MPI_INT, self.comm, bound));
    CALL(MPI_Pack(packed_ints.data(), 3, MPI_INT, packed.data(), room, written, self.comm));
    self.expect(written.value() > 0 && written.value() <= bound.value(), "the packed size");
    CALL(MPI_Unpack(packed.data(), room, read, unpacked.data(), 3, MPI_INT, self.comm));
    self.expect(unpacked == packed_ints && read.value() == written.value(), "the unpacked data");
}

// In external32 an int has four bytes, with the highest first.
void pack_external(Participant& self)
{
    constexpr int room = 12;
    std::array<char, room> packed{};
    std::array<int, 3> unpacked{};
    Integers size{unset}, written{0}, read{0};
    CALL(MPI_Pack_external_size("external32", 3, MPI_INT, size));
    CALL(MPI_Pack_external("external32", packed_ints.data(), 3, MPI_INT, packed.data(), room, written));
    self.expect(size.value() == room && written.value() == room, "the packed size");
    self.expect(packed[0] == 1 && packed[3] == 4, "the packed data");
    CALL(MPI_Unpack_external("external32", packed.data(), room, read, unpacked.data(), 3, MPI_INT));
    self.expect(unpacked == packed_ints && read.value() == room, "the unpacked data");
}

void take_addresses(Participant& self)
{
    MPI_Aint first = 0, last = 0;
    CALL(MPI_Get_address(&packed_ints.front(), &first));
    CALL(MPI_Get_address(&packed_ints.back(), &last));
    self.expect(last - first == 2 * sizeof(int), "the addresses");
}

void compute_addresses(Participant& self)
{
    const auto first = reinterpret_cast<MPI_Aint>(packed_ints.data());
    const MPI_Aint second = MPI_Aint_add(first, MPI_Aint{one_int});
    self.expect(second == first + one_int, "the sum");
    const MPI_Aint distance = MPI_Aint_diff(second, first);
    self.expect(distance == one_int, "the difference");
}

} // namespace

std::vector<Workload> datatype_queries()
{
    using Out = MPI_Datatype*;
    return {
        measured("MPI_Type_get_extent", measure_type),
        measured("MPI_Type_get_contents", decode),
        measured("MPI_Type_get_contents_c", decode_beyond_int),
        measured("MPI_Type_get_name", name_type),
        // Nine digits take four bytes; twelve take more.
        finding("MPI_Type_create_f90_integer", 4, [](Out t) { return MPI_Type_create_f90_integer(9, t); }),
        finding("MPI_Type_create_f90_real", 5, [](Out t) { return MPI_Type_create_f90_real(12, 30, t); }),
        finding("MPI_Type_create_f90_complex", 10, [](Out t) { return MPI_Type_create_f90_complex(12, 30, t); }),
        finding("MPI_Type_match_size", 8, [](Out t) { return MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, t); }),
        measured("MPI_Type_get_value_index", find_pair_type),
        measured("MPI_Pack", pack),
        measured("MPI_Pack_external", pack_external),
        measured("MPI_Get_address", take_addresses),
        measured("MPI_Aint_add", compute_addresses),
    };
}

} // namespace mpitcheck::workloads
