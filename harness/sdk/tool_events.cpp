// The queries of event types and sources. Each gives the outputs that its caller does not ask for a place too, since a
// library may refuse null pointers. Info objects are not freed: whether they can be is for their own case to find.
#include <mpitcheck/inventory.hpp>

namespace mpitcheck::sdk {
namespace {

struct SpareText {
    std::array<char, 256> text{};
    int length = static_cast<int>(text.size());
};

/// Far more room than the call is told of, so that an overrun fails only the case that checks for overruns.
struct SpareElements {
    static constexpr int announced = 64;
    std::vector<MPI_Datatype> datatypes = std::vector<MPI_Datatype>(4096);
    std::vector<MPI_Aint> displacements = std::vector<MPI_Aint>(4096);
};
thread_local SpareElements spare_elements;

int event_info(int index, const Outputs& to)
{
    int* const num_elements = to.numbers[2];
    MPI_Info info = MPI_INFO_NULL;
    if (num_elements)
        *num_elements = to.further ? SpareElements::announced : 0;
    return MPI_T_event_get_info(
        index, to.name, to.name_length, to.numbers[0], to.further ? spare_elements.datatypes.data() : nullptr,
        to.further ? spare_elements.displacements.data() : nullptr, num_elements, to.enumeration,
        to.further ? &info : nullptr, to.description, to.description_length, to.numbers[1]);
}

int source_info(int index, const Outputs& to)
{
    SourceFacts facts;
    MPI_Info info = MPI_INFO_NULL;
    return MPI_T_source_get_info(index, to.name, to.name_length, to.description, to.description_length, &facts.ordering,
                                 &facts.rate, &facts.limit, to.further ? &info : nullptr);
}

int query_event(int index, MPI_Datatype* datatypes, MPI_Aint* displacements, int* count, MPI_Info* info)
{
    SpareText name, description;
    int verbosity = 0;
    int bind = 0;
    MPI_T_enum enumeration = MPI_T_ENUM_NULL;
    return MPI_T_event_get_info(index, name.text.data(), &name.length, &verbosity, datatypes, displacements, count,
                                &enumeration, info, description.text.data(), &description.length, &bind);
}

} // namespace

const Area& event_area()
{
    static const Area area{"event",
                           "MPI_T_event_get_info",
                           {"verbosity", "bind", "num_elements"},
                           false,
                           true,
                           [](int* count) { return MPI_T_event_get_num(count); },
                           event_info};
    return area;
}

const Area& source_area()
{
    static const Area area{
        "source",   "MPI_T_source_get_info", {}, false, false, [](int* count) { return MPI_T_source_get_num(count); },
        source_info};
    return area;
}

int query_elements(int index, MPI_Datatype* datatypes, MPI_Aint* displacements, int* count)
{
    MPI_Info info = MPI_INFO_NULL;
    return query_event(index, datatypes, displacements, count, &info);
}

int query_event_info(int index, MPI_Info* info)
{
    int count = SpareElements::announced;
    return query_event(index, spare_elements.datatypes.data(), spare_elements.displacements.data(), &count, info);
}

int query_source(int index, SourceFacts& facts, MPI_Info* info)
{
    SpareText name, description;
    MPI_Info spare_info = MPI_INFO_NULL;
    return MPI_T_source_get_info(index, name.text.data(), &name.length, description.text.data(), &description.length,
                                 &facts.ordering, &facts.rate, &facts.limit, info ? info : &spare_info);
}

} // namespace mpitcheck::sdk
