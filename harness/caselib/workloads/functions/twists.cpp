#include "harness/caselib/workloads/functions/twists.hpp"

#include "harness/model/signature.hpp"
#include "harness/model/text.hpp"

#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <utility>

namespace mpitcheck::workloads {
namespace {

// Where a datatype stands among the arguments, with the count and the buffers that it is for.
struct Places {
    std::size_t datatype, count;
    std::vector<std::size_t> buffers; // none for the target of a one-sided call, and two for a reduction
};

bool is_array(const std::string& type)
{
    return type.ends_with("[]");
}

std::vector<Places> places_of_data(const std::vector<std::string>& types)
{
    std::vector<Places> all;
    std::vector<std::size_t> buffers;
    for (std::size_t i = 0; i < types.size(); ++i) {
        if (types[i] == "buf" && (i == 0 || types[i - 1] != "buf"))
            buffers.clear();
        if (types[i] == "buf")
            buffers.push_back(i);
        // Displacements stand between the counts and their datatype.
        if (types[i].starts_with("datatype") && (!buffers.empty() || !all.empty()) && types[i - 1] != "buf")
            all.push_back({i, is_array(types[i - 2]) ? i - 2 : i - 1, std::exchange(buffers, {})});
    }
    return all;
}

bool fills_status(const Signature& function)
{
    const std::string& name = function.function;
    const bool reads_it =
        name.starts_with("MPI_Status_") || name.starts_with("MPI_Get_") || name == "MPI_Test_cancelled";
    return !reads_it &&
           std::ranges::any_of(function.types, [](const std::string& it) { return it.starts_with("status"); });
}

// A tool may forget an object before it knows that it is freed, and nothing says that a program can try again.
bool can_be_repeated(const Signature& function)
{
    const auto has = [&](const char* word) { return function.function.find(word) != std::string::npos; };
    return std::ranges::count(function.types, "err") > 0 &&
           std::ranges::none_of(std::array{"free", "Free", "close", "Close", "disconnect", "detach", "finalize"}, has);
}

// Libraries take minutes for so many elements, even empty ones, or divide by their size.
bool works_by_element(const std::string& function)
{
    return glob_match_any({"MPI_*educe_scatter*", "MPI_Pack*", "MPI_Unpack*"}, function);
}

// No topology of the workloads has more neighbors.
std::size_t most_peers()
{
    return std::max(sdk::rank_count(), 2);
}

void require(const char* function, int code)
{
    if (code != MPI_SUCCESS)
        throw CallFailed(function, code);
}

void leave_alone(void* /*left*/, void* /*right*/, MPI_Count* /*count*/, MPI_Datatype* /*type*/) {}

} // namespace

struct Twister::Data {
    const Places& places;
    const std::vector<std::string>& types;
    std::span<Argument> arguments;
};

const char* remark_on(Twist twist)
{
    constexpr std::array remarks{"",
                                 " at MPI_BOTTOM",
                                 " with counts of 0",
                                 " with statuses ignored",
                                 " beyond an int",
                                 " where the library fails"};
    return remarks.at(static_cast<std::size_t>(twist));
}

bool keeps_results(Twist twist)
{
    return twist == Twist::none || twist == Twist::bottom;
}

bool has_effect_on(Twist twist, const std::string& function)
{
    const Signature& signature = describe_function(function);
    const std::vector<Places> data = places_of_data(signature.types);
    switch (twist) {
    // A predefined operation takes no derived datatype.
    case Twist::bottom: return !data.empty() && data.front().buffers.size() == 1;
    case Twist::empty: return !data.empty();
    case Twist::ignored_status: return fills_status(signature);
    case Twist::beyond_int: return !data.empty() && function.ends_with("_c") && !works_by_element(function);
    case Twist::failing: return can_be_repeated(signature);
    default: return false;
    }
}

MPI_Datatype Twister::commit(int code, MPI_Datatype& datatype)
{
    require("the making of a datatype", code);
    require("MPI_Type_commit", MPI_Type_commit(&datatype));
    return datatypes_.emplace_back(datatype);
}

// Where a call takes a list of datatypes, the workloads pass the same one for all peers.
void Twister::set_datatype(const Data& data, MPI_Datatype datatype)
{
    Argument& argument = data.arguments[data.places.datatype];
    if (is_array(data.types[data.places.datatype]))
        argument.as<const MPI_Datatype*>() = datatype_lists_.emplace_back(most_peers(), datatype).data();
    else
        argument.as<MPI_Datatype>() = datatype;
}

// Only a count of 0 reads the same in every width.
void Twister::set_counts(const Data& data, MPI_Count count)
{
    Argument& argument = data.arguments[data.places.count];
    if (is_array(data.types[data.places.count]))
        argument.as<const void*>() = count_lists_.emplace_back(most_peers(), count).data();
    else if (argument.size == sizeof(int))
        argument.as<int>() = static_cast<int>(count);
    else
        argument.as<MPI_Count>() = count;
}

void Twister::move_to_bottom(const Data& data)
{
    if (data.places.buffers.empty())
        return;
    const void*& buffer = data.arguments[data.places.buffers.front()].as<const void*>();
    if (!buffer || buffer == MPI_IN_PLACE)
        return;
    Argument& given = data.arguments[data.places.datatype];
    MPI_Datatype element =
        is_array(data.types[data.places.datatype]) ? *given.as<const MPI_Datatype*>() : given.as<MPI_Datatype>();
    MPI_Datatype moved = MPI_DATATYPE_NULL;
    MPI_Aint address = 0;
    require("MPI_Get_address", MPI_Get_address(buffer, &address));
    const int one = 1;
    set_datatype(data, commit(MPI_Type_create_hindexed(1, &one, &address, element, &moved), moved));
    buffer = MPI_BOTTOM;
}

MPI_Op Twister::idle_operation()
{
    if (operation_ == MPI_OP_NULL)
        require("MPI_Op_create_c", MPI_Op_create_c(leave_alone, 1, &operation_));
    return operation_;
}

void Twister::rewrite(const char* function, std::span<Argument> arguments)
{
    const std::vector<std::string>& types = describe_function(function).types;
    // The end of a split collective names the buffer of its beginning.
    if (std::string_view(function).ends_with("_end") && (twist_ == Twist::bottom || twist_ == Twist::empty))
        arguments[1].as<const void*>() = MPI_BOTTOM;
    if (!has_effect_on(twist_, function))
        return;
    for (std::size_t i = 0; twist_ == Twist::ignored_status && i < arguments.size(); ++i)
        if (types[i].starts_with("status"))
            // NOLINTNEXTLINE(bugprone-branch-clone): a library need not give both the same value
            arguments[i].as<MPI_Status*>() = is_array(types[i]) ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE;
    for (const Places& places : places_of_data(types)) {
        const Data data{places, types, arguments};
        if (twist_ == Twist::bottom) {
            move_to_bottom(data);
        } else if (twist_ == Twist::empty) {
            set_counts(data, 0);
            for (const std::size_t buffer : places.buffers)
                arguments[buffer].as<const void*>() = nullptr;
        } else if (twist_ == Twist::beyond_int) {
            // Cut to an int, it is negative.
            set_counts(data, (MPI_Count{1} << 31) + 5);
            MPI_Datatype nothing = MPI_DATATYPE_NULL;
            set_datatype(data, commit(MPI_Type_contiguous(0, MPI_INT, &nothing), nothing));
            if (places.buffers.size() == 2)
                arguments[places.datatype + 1].as<MPI_Op>() = idle_operation();
        }
    }
}

void Twister::free_objects()
{
    for (MPI_Datatype& datatype : datatypes_)
        MPI_Type_free(&datatype);
    if (operation_ != MPI_OP_NULL)
        MPI_Op_free(&operation_);
}

} // namespace mpitcheck::workloads
