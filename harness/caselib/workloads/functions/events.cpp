// The functions of MPI_T for sources and events, each on the first thing that it can take. Whether a library gets
// every event type right is for the plugin mpit-events to say.
#include "harness/caselib/workloads/functions/tool_text.hpp"

#include <algorithm>
#include <atomic>

namespace mpitcheck::workloads {
namespace {

// A null info object only warns, and an info object belongs to the caller.
void release(Participant& self, MPI_Info info)
{
    if (info != MPI_INFO_NULL)
        CALL(MPI_Info_free(&info));
}

void ask_source(Participant& self)
{
    int count = unset;
    CALL(MPI_T_source_get_num(&count));
    self.expect(count >= 0, "the number of sources");
    if (count <= 0)
        return;
    ToolText name, description;
    MPI_T_source_order order{};
    MPI_Count ticks = unset, most = unset, now = unset;
    MPI_Info info = MPI_INFO_NULL;
    CALL(MPI_T_source_get_info(0, name.data(), name.room(), description.data(), description.room(), &order, &ticks,
                               &most, &info));
    self.expect(name.is_whole() && ticks > 0, "the source's description");
    release(self, info);
    const int code = MPI_T_source_get_timestamp(0, &now);
    self.expect(code == MPI_SUCCESS ? now != unset : code == MPI_T_ERR_NOT_SUPPORTED, "the timestamp");
}

struct EventType {
    int index = unset;
    ToolText name;
    int elements = 0;
};

// Those that are bound to no object.
std::vector<EventType> event_types(Participant& self)
{
    constexpr int most_elements = 64;
    int count = unset;
    CALL(MPI_T_event_get_num(&count));
    self.expect(count >= 0, "the number of event types");
    std::vector<EventType> found;
    for (int index = 0; index < count; ++index) {
        EventType type{.index = index, .elements = most_elements};
        ToolText description;
        std::array<MPI_Datatype, most_elements> types{};
        std::array<MPI_Aint, most_elements> places{};
        MPI_T_enum enumeration = MPI_T_ENUM_NULL;
        MPI_Info info = MPI_INFO_NULL;
        int verbosity = unset, bind = unset;
        if (MPI_T_event_get_info(index, type.name.data(), type.name.room(), &verbosity, types.data(), places.data(),
                                 &type.elements, &enumeration, &info, description.data(), description.room(),
                                 &bind) != MPI_SUCCESS)
            continue;
        self.expect(type.name.is_whole() && bind != unset, "the event type's description");
        release(self, info);
        if (bind == MPI_T_BIND_NO_OBJECT)
            found.push_back(type);
    }
    return found;
}

void look_up_events(Participant& self)
{
    for (EventType& type : event_types(self)) {
        int index = unset;
        CALL(MPI_T_event_get_index(type.name.data(), &index));
        self.expect(index == type.index, "the index");
    }
}

// A callback may come on any thread, and until its registration is gone.
std::atomic<int> events_heard, events_misread;

void on_event(MPI_T_event_instance event, MPI_T_event_registration /*registration*/, MPI_T_cb_safety /*safety*/,
              void* has_elements)
{
    if (events_heard++ > 0)
        return;
    static constexpr char unread = 0x5a;
    std::array<char, 4096> element, copy;
    element.fill(unread);
    copy = element;
    const auto was_filled = [](const auto& bytes) { return std::ranges::count(bytes, unread) < std::ssize(bytes); };
    int source = unset;
    MPI_Count time = unset;
    bool right = MPI_T_event_get_source(event, &source) == MPI_SUCCESS && source >= 0 &&
                 MPI_T_event_get_timestamp(event, &time) == MPI_SUCCESS && time != unset;
    if (has_elements)
        right = right && MPI_T_event_read(event, 0, element.data()) == MPI_SUCCESS && was_filled(element) &&
                MPI_T_event_copy(event, copy.data()) == MPI_SUCCESS && was_filled(copy);
    events_misread += right ? 0 : 1;
}

void on_loss(MPI_Count /*count*/, MPI_T_event_registration /*registration*/, int /*source*/, MPI_T_cb_safety /*safety*/,
             void* /*data*/)
{
}

void on_free(MPI_T_event_registration /*registration*/, MPI_T_cb_safety /*safety*/, void* /*data*/) {}

MPI_T_event_registration register_for(Participant& self, const EventType& type)
{
    MPI_T_event_registration registration{};
    CALL(MPI_T_event_handle_alloc(type.index, nullptr, MPI_INFO_NULL, &registration));
    CALL(MPI_T_event_register_callback(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL,
                                       type.elements > 0 ? &events_heard : nullptr, on_event));
    return registration;
}

// Nothing promises an event, so the first is checked if one comes.
void listen(Participant& self)
{
    events_heard = events_misread = 0;
    std::vector<MPI_T_event_registration> registrations;
    for (const EventType& type : event_types(self)) {
        registrations.push_back(register_for(self, type));
        CALL(MPI_T_event_set_dropped_handler(registrations.back(), on_loss));
    }
    if (registrations.empty())
        return;
    unexpected_messages(8).script(self);
    for (const MPI_T_event_registration registration : registrations)
        CALL(MPI_T_event_handle_free(registration, nullptr, on_free));
    if (events_heard > 0)
        self.expect(events_misread == 0, "what a callback was told of its event");
}

// A library is free to ignore hints, and one that uses none may give no info object.
Workload hinting(const char* name,
                 void (*set_and_get)(Participant&, MPI_T_event_registration, MPI_Info hints, MPI_Info* used))
{
    return measured(name, [=](Participant& self) {
        const std::vector<EventType> types = event_types(self);
        if (types.empty())
            return;
        const MPI_T_event_registration registration = register_for(self, types.front());
        ScopedInfo hints;
        make_info(self, "mpitcheck", "true", hints);
        MPI_Info used = MPI_INFO_ENV;
        set_and_get(self, registration, hints, &used);
        self.expect(used != MPI_INFO_ENV, "the info object");
        if (used != MPI_INFO_ENV)
            release(self, used);
        CALL(MPI_T_event_handle_free(registration, nullptr, on_free));
    });
}

void hint_registration(Participant& self, MPI_T_event_registration registration, MPI_Info hints, MPI_Info* used)
{
    CALL(MPI_T_event_handle_set_info(registration, hints));
    CALL(MPI_T_event_handle_get_info(registration, used));
}

void hint_callback(Participant& self, MPI_T_event_registration registration, MPI_Info hints, MPI_Info* used)
{
    CALL(MPI_T_event_callback_set_info(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, hints));
    CALL(MPI_T_event_callback_get_info(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, used));
}

} // namespace

std::vector<Workload> event_calls()
{
    return {measured("MPI_T_source_get_info", ask_source),
            measured("MPI_T_event_get_index", look_up_events),
            {"MPI_T_event_register_callback", listen},
            hinting("MPI_T_event_handle_set_info", hint_registration),
            hinting("MPI_T_event_callback_set_info", hint_callback)};
}

} // namespace mpitcheck::workloads
