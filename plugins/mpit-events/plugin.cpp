// Event types and sources, as the queries of MPI 4 describe them.
#include "harness/caselib/activity/listener.hpp"
#include "harness/caselib/common/area_cases.hpp"
#include "harness/caselib/common/constants.hpp"
#include "harness/caselib/common/misuse.hpp"
#include "harness/model/stopwatch.hpp"
#include "harness/sdk/reply.hpp"

#include <mpitcheck/stamp.hpp>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

MPITCHECK_PLUGIN("mpit-events");

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

int get_layout(int index, void* datatypes, void* displacements, int* count)
{
    const int code =
        query_elements(index, static_cast<MPI_Datatype*>(datatypes), static_cast<MPI_Aint*>(displacements), count);
    if (code == MPI_T_ERR_INVALID_INDEX)
        pass_over("they are not on offer");
    return code;
}

void check_capacity(const EventType& type, int room)
{
    const int full = static_cast<int>(type.datatypes.size());
    const GuardedBuffer datatypes(room * sizeof(MPI_Datatype));
    const GuardedBuffer displacements(room * sizeof(MPI_Aint));
    int count = room;
    under(room < full ? "event.get-info.arrays-truncated" : "event.get-info.num-elements");
    if (!EXPECT_CLASS(get_layout(type.index, datatypes.data(), displacements.data(), &count), MPI_SUCCESS))
        return;
    if (const int given = std::min(room, full); datatypes.expect_intact() && displacements.expect_intact())
        EXPECT(std::equal(datatypes.as<MPI_Datatype>(), datatypes.as<MPI_Datatype>() + given, type.datatypes.begin()) &&
                   std::equal(displacements.as<MPI_Aint>(), displacements.as<MPI_Aint>() + given,
                              type.displacements.begin()),
               "the start of the full lists", "other entries");
    under("event.get-info.num-elements");
    EXPECT(count == type.as_event().num_elements && count >= 0, "the full count, whatever the room", "another count",
           fmt::format("{} with room for {}", count, room));
}

void check_displacements(const EventType& type)
{
    for (std::size_t i = 0; i < type.displacements.size(); ++i) {
        under("event.get-info.displacements", "MPI_T_event_get_info");
        const MPI_Aint here = type.displacements[i];
        if (i == 0) {
            EXPECT(here == 0, "a first displacement of 0", "another one");
            continue;
        }
        const auto end = type.displacements[i - 1] + static_cast<MPI_Aint>(datatype_size(type.datatypes[i - 1]));
        if (!EXPECT(here >= type.displacements[i - 1], "ascending displacements", "a lower one") ||
            !ADVISE(here >= end, "elements that lie apart", "an overlap"))
            continue;
        under("event.copy.compact");
        if (datatype_size(type.datatypes[i - 1]) > 0)
            EXPECT(here - end < static_cast<MPI_Aint>(alignof(std::max_align_t)),
                   "no more padding than alignment needs", "a larger gap");
    }
}

void check_basic(MPI_Datatype datatype)
{
    under("event.get-info.datatypes-basic", "MPI_T_event_get_info");
    if (datatype_size(datatype) == 0) {
        // Only MPI can tell a rare predefined type from a derived one.
        if (!mpi_active())
            return;
        int combiner = MPI_COMBINER_DUP;
        int ignored = 0;
        if (const Aside aside; datatype != MPI_DATATYPE_NULL)
            MPI_Type_get_envelope(datatype, &ignored, &ignored, &ignored, &combiner);
        if (!EXPECT(combiner == MPI_COMBINER_NAMED, "a predefined datatype", "another one"))
            return;
    }
    ADVISE(is_tool_datatype(datatype), "a datatype of the tool interface", "datatype " + datatype_name(datatype));
}

/// `get` is to give a new info object.
void expect_info(const std::function<int(MPI_Info*)>& get)
{
    MPI_Info info;
    std::memset(&info, GuardedBuffer::filler, sizeof info);
    const MPI_Info untouched = info;
    const int code = get(&info);
    if (code != MPI_T_ERR_INVALID_INDEX && EXPECT_CLASS(code, MPI_SUCCESS) &&
        EXPECT(info != untouched, "an info object", "no output") &&
        ADVISE(info != MPI_INFO_NULL, "an info object, if only an empty one", "MPI_INFO_NULL"))
        EXPECT_CLASS(MPI_Info_free(&info), MPI_SUCCESS);
}

void check_clock(int index, const SourceFacts& source)
{
    const auto stamp = [&] {
        MPI_Count ticks = unwritten;
        under("source.get-timestamp.result");
        const int code = MPI_T_source_get_timestamp(index, &ticks);
        if (!expect_answer(answers_for("MPI_T_source_get_timestamp", {}), code) || code != MPI_SUCCESS ||
            !EXPECT(ticks != unwritten, "a timestamp", "none"))
            pass_over("they give no timestamp on demand");
        under("source.get-info.max-ticks");
        EXPECT(ticks <= source.limit, "a timestamp of at most max_ticks", "a larger one");
        return ticks;
    };
    // Each timestamp lies between two readings of our own clock, so a descheduled process widens the bounds.
    const Clock::time_point outer_start = Clock::now();
    const MPI_Count first = stamp();
    const Clock::time_point inner_start = Clock::now();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const std::chrono::duration<double> least = Clock::now() - inner_start;
    const MPI_Count second = stamp();
    const std::chrono::duration<double> most = Clock::now() - outer_start;
    const auto rate = static_cast<double>(source.rate);
    // A clock may advance in steps of a scheduler tick, and one that can wrap meanwhile shows nothing.
    constexpr double step_seconds = 0.01;
    if (rate * least.count() < 20 || second < first || 2 * rate * most.count() >= static_cast<double>(source.limit))
        return;
    const double measured = static_cast<double>(second - first) / rate;
    under("source.get-info.tick-rate");
    if (second == first)
        return note("a source's clock did not advance in 10 ms");
    EXPECT(measured >= least.count() / 2 - step_seconds / 4 && measured <= 2 * (most.count() + step_seconds),
           "a clock that runs at ticks_per_second", measured < least.count() ? "a slower clock" : "a faster clock",
           fmt::format("{:.4g} s in {:.4g} s", measured, most.count()));
}

const AtLoad generated([] {
    add_area_cases(event_area());
    add_case("source/count", {every_phase(), rule("source.get-num.valid")}, [] { check_count(source_area()); });
    for (const Area* area : {&event_area(), &source_area()})
        add_case(area->name + "/across_lifecycle", {bare(), one_rank(), rule(area->name + ".index.stable")},
                 [area] { check_continuity(*area); });

    const char* const id = "event.bad-index-or-handle";
    const std::vector<int> refusals{MPI_T_ERR_INVALID_INDEX, MPI_T_ERR_INVALID_HANDLE, MPI_T_ERR_INVALID};
    static MPI_T_event_registration none{};
    static MPI_Info info = MPI_INFO_NULL;
    static int number = 0;
    add_misuse("bind_negative", id, refusals,
               [] { return MPI_T_event_handle_alloc(-1, nullptr, MPI_INFO_NULL, &none); });
    add_misuse("bind_too_large", id, refusals,
               [] { return MPI_T_event_handle_alloc(1'000'000'000, nullptr, MPI_INFO_NULL, &none); });
    add_misuse("get_hints_null", id, refusals, [] { return MPI_T_event_handle_get_info(none, &info); });
    add_misuse("set_hints_null", id, refusals, [] { return MPI_T_event_handle_set_info(none, info); });
    add_misuse("get_callback_hints_null", id, refusals,
               [] { return MPI_T_event_callback_get_info(none, MPI_T_CB_REQUIRE_NONE, &info); });
    add_misuse("set_callback_hints_null", id, refusals,
               [] { return MPI_T_event_callback_set_info(none, MPI_T_CB_REQUIRE_NONE, info); });
    add_misuse("register_null", id, refusals,
               [] { return MPI_T_event_register_callback(none, MPI_T_CB_REQUIRE_NONE, info, nullptr, nullptr); });
    add_misuse("dropped_handler_null", id, refusals, [] { return MPI_T_event_set_dropped_handler(none, nullptr); });
    add_misuse("category_events_negative", "category.bad-index event.bad-index-or-handle", {MPI_T_ERR_INVALID_INDEX},
               [] {
                   if (!claims("4.0"))
                       skip("needs MPI 4.0 or later");
                   return MPI_T_category_get_num_events(-1, &number);
               });
    add_misuse("source_info_negative", "source.get-info.null-outputs", {MPI_T_ERR_INVALID_INDEX}, [] {
        SourceFacts facts;
        return query_source(-1, facts);
    });
    add_misuse("source_info_null_outputs", "source.get-info.null-outputs", {MPI_SUCCESS, MPI_T_ERR_INVALID}, [] {
        const int index = some(entities(source_area()), "source").front().index;
        return MPI_T_source_get_info(index, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    });
});

std::vector<int> bad_indices(const Area& area)
{
    return {-1, count_of(area) + 1'000'000};
}

} // namespace

CASE("event/safety_constants", rule("event.safety.constants"), bare(), local())
{
    own_header();
    for (const std::vector<HeaderConstant> all = constants_of("safety"); const HeaderConstant& level : all)
        expect_distinct(level, all);
}

CASE("event/bad_index", every_phase(), rule("event.get-info.bad-index"), local())
{
    for (const int index : bad_indices(event_area())) {
        with_subject(index < 0 ? "index -1" : "an index far above the count", [&] {
            Entity entity;
            EXPECT_ANSWER_TO("MPI_T_event_get_info", query(event_area(), index, entity),
                             {.arguments = Arguments::bad_index});
        });
    }
}

// Listing the types tries their enumerations, and leaves out those that cannot be queried.
CASE("event/enumerations", every_phase(), rule("event.get-info.enum"), scout())
{
    sweep(event_types(), [](const EventType& type) {
        under("event.get-info.enum", "MPI_T_event_get_info");
        int items = 0;
        if (type.enumeration_works &&
            EXPECT(type.enumeration != unwritten_enumeration(), "MPI_T_ENUM_NULL or an enumeration", "no enumtype") &&
            type.has_enumeration() && EXPECT_CLASS(query_enumeration(type.enumeration, items), MPI_SUCCESS) &&
            items != type.as_event().num_elements)
            note(type.subject + " has another number of labels than of elements");
    });
}

CASE("event/metadata", every_phase(), rule("event.get-info.verbosity-bind event.get-info.info"))
{
    sweep(event_types(), [](const EventType& type) {
        under("event.get-info.verbosity-bind", "MPI_T_event_get_info");
        expect_constant(type.as_event().verbosity, verbosity_name, "verbosity");
        expect_constant(type.bind, bind_name, "bind type");
        under("event.get-info.info");
        expect_info([&](MPI_Info* info) { return query_event_info(type.index, info); });
    });
}

CASE("event/elements", every_phase(),
     rule("event.get-info.num-elements event.get-info.arrays-truncated event.get-info.null-num-elements"))
{
    sweep(event_types(), [](const EventType& type) {
        const int full = static_cast<int>(type.datatypes.size());
        for (const int room : {0, full / 2, std::max(full - 1, 0), full, full + 3})
            check_capacity(type, room);
        under("event.get-info.null-num-elements");
        const GuardedBuffer datatypes(full * sizeof(MPI_Datatype));
        const GuardedBuffer displacements(full * sizeof(MPI_Aint));
        if (EXPECT_CLASS(get_layout(type.index, datatypes.data(), displacements.data(), nullptr), MPI_SUCCESS))
            EXPECT(datatypes.untouched() && displacements.untouched(), "untouched arrays", "a write to them");
    });
}

CASE("event/layout", every_phase(),
     rule("event.get-info.displacements event.get-info.datatypes-basic event.copy.compact"))
{
    sweep(event_types(), [](const EventType& type) {
        check_displacements(type);
        std::ranges::for_each(type.datatypes, check_basic);
    });
}

CASE("source/metadata", every_phase(), rule("source.get-info.in-range source.get-info.info"))
{
    const int count = count_of(source_area());
    if (count == 0)
        skip("the library offers no source");
    for (int index = 0; index < count; ++index) {
        with_subject(fmt::format("source #{}", index), [&] {
            SourceFacts source;
            if (!EXPECT_CLASS(query_source(index, source), MPI_SUCCESS))
                return;
            EXPECT(source.ordering == MPI_T_SOURCE_ORDERED || source.ordering == MPI_T_SOURCE_UNORDERED,
                   "a defined ordering", "another value");
            under("source.get-info.info");
            expect_info([&](MPI_Info* info) { return query_source(index, source, info); });
        });
    }
}

CASE("source/clocks", every_phase(),
     rule("source.get-timestamp.result source.get-info.tick-rate source.get-info.max-ticks"))
{
    sweep(some(entities(source_area()), "source"), [](const Entity& entity) {
        SourceFacts source;
        NEED("source.get-info.in-range", query_source(entity.index, source));
        under("source.get-info.tick-rate");
        if (EXPECT(source.rate > 0, "a positive ticks_per_second", "0 or less"))
            check_clock(entity.index, source);
    });
}

CASE("source/bad_index", every_phase(), rule("source.get-timestamp.bad-index"), local())
{
    for (const int index : bad_indices(source_area())) {
        with_subject(index < 0 ? "index -1" : "an index far above the count", [&] {
            MPI_Count ticks = 0;
            EXPECT_ANSWER(MPI_T_source_get_timestamp(index, &ticks), {.arguments = Arguments::bad_index});
        });
    }
}
