#include "harness/caselib/activity/listener.hpp"
#include "harness/sdk/reply.hpp"

#include <algorithm>
#include <deque>

namespace mpitcheck::sdk {

constexpr int functions = 5;

struct Listener::Notes {
    struct Tag {
        Notes* notes;
    };
    std::array<Tag, functions> tags;
    std::array<Heard, room> heard;
    std::atomic<std::size_t> taken = 0;
    Probe probe;
    Heard::Kind probed = Heard::event;
    std::atomic<bool> probing = false;
    std::atomic<bool> noting = true;
};

namespace {

decltype(&MPI_T_event_get_source) get_source;
decltype(&MPI_T_event_get_timestamp) get_timestamp;

/// The notes that a callback belongs to. Its arguments are under test, so none is trusted as a pointer.
struct Directory {
    struct Line {
        std::atomic<Listener::Notes*> notes;
        std::atomic<MPI_T_event_registration> registration;
    };
    std::array<Line, 256> lines;
    std::atomic<std::size_t> next;

    Listener::Notes* find(MPI_T_event_registration registration, const void* user_data) const
    {
        Listener::Notes* by_handle = nullptr;
        for (std::size_t back = 1; back <= lines.size(); ++back) {
            const Line& line = lines[(next - back) % lines.size()];
            Listener::Notes* notes = line.notes;
            if (notes && std::ranges::any_of(notes->tags, [&](const auto& tag) { return &tag == user_data; }))
                return notes;
            if (!by_handle && notes && line.registration == registration)
                by_handle = notes;
        }
        return by_handle;
    }
} directory;

std::atomic<std::size_t> turns;

void take_note(Heard::Kind kind, int function, MPI_T_event_registration registration, MPI_T_cb_safety safety,
               void* user_data, MPI_T_event_instance instance = {}, int source = unwritten, MPI_Count losses = 0)
{
    Listener::Notes* notes = directory.find(registration, user_data);
    const std::size_t place = notes ? notes->taken++ : 0;
    if (!notes || !notes->noting || place >= notes->heard.size())
        return;
    Heard& note = notes->heard[place];
    note.turn = turns++;
    note.kind = kind, note.function = function, note.registration = registration;
    note.safety = safety, note.user_data = user_data, note.source = source, note.losses = losses;
    if (kind == Heard::event) {
        note.timestamp = unwritten;
        note.source_code = get_source(instance, &note.source);
        note.timestamp_code = get_timestamp(instance, &note.timestamp);
    }
    if (notes->probing && kind == notes->probed && notes->probing.exchange(false))
        notes->probe(instance, note);
    note.complete = true;
}

template <int function>
void on_event(MPI_T_event_instance instance, MPI_T_event_registration registration, MPI_T_cb_safety safety,
              void* user_data)
{
    take_note(Heard::event, function, registration, safety, user_data, instance);
}

template <int function>
void on_loss(MPI_Count count, MPI_T_event_registration registration, int source, MPI_T_cb_safety safety,
             void* user_data)
{
    take_note(Heard::dropped, function, registration, safety, user_data, {}, source, count);
}

void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void* user_data)
{
    take_note(Heard::freed, 0, registration, safety, user_data);
}

} // namespace

std::vector<EventType> listed_event_types()
{
    std::vector<EventType> types;
    sweep(claims("4.0") ? entities(event_area()) : std::vector<Entity>{}, [&](const Entity& entity) {
        int count = std::clamp(entity.as_event().num_elements, 0, 100'000);
        // One spare element, so that an overrun fails only the case that checks for overruns.
        EventType type{entity, entity.as_event().bind, std::vector<MPI_Datatype>(count + 1),
                       std::vector<MPI_Aint>(count + 1)};
        const int room = count;
        NEED("event.get-info.num-elements",
             query_elements(entity.index, type.datatypes.data(), type.displacements.data(), &count));
        type.datatypes.resize(room);
        type.displacements.resize(room);
        types.push_back(std::move(type));
    });
    return types;
}

std::vector<EventType> event_types()
{
    std::vector<EventType> types = listed_event_types();
    if (types.empty() && claims("4.0") && count_of(event_area()) > 0)
        skip("no event type is left to try");
    return some(std::move(types), "event type");
}

std::optional<EventSource> source_at(int index)
{
    SourceFacts facts;
    if (const Aside aside; index < 0 || index >= count_of(source_area()) || query_source(index, facts) != MPI_SUCCESS)
        return std::nullopt;
    return EventSource{facts.ordering == MPI_T_SOURCE_ORDERED, facts.rate, facts.limit};
}

const std::array<MPI_T_cb_safety, 4>& safety_levels()
{
    static const std::array levels{MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_MPI_RESTRICTED, MPI_T_CB_REQUIRE_THREAD_SAFE,
                                   MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE};
    return levels;
}

int rank_of(MPI_T_cb_safety level)
{
    const auto* const found = std::ranges::find(safety_levels(), level);
    return found == safety_levels().end() ? -1 : static_cast<int>(found - safety_levels().begin());
}

Listener::Listener(const EventType& type, MPI_Comm comm, MPI_Info hints) : type_(type), object_(type.bind), comm_(comm)
{
    static auto* const all_notes = new std::deque<Notes>;
    get_source = FUNCTION(MPI_T_event_get_source);
    get_timestamp = FUNCTION(MPI_T_event_get_timestamp);
    void* object = type.bind == MPI_T_BIND_MPI_COMM && comm != MPI_COMM_WORLD ? &comm_ : object_.address();
    NEED("event.handle-alloc.succeeds", MPI_T_event_handle_alloc(type.index, object, hints, &handle_));
    live_ = true;
    notes_ = &all_notes->emplace_back();
    notes_->tags.fill({notes_});
    Directory::Line& line = directory.lines[directory.next % directory.lines.size()];
    line.registration = handle_;
    line.notes = notes_;
    ++directory.next;
}

Listener::~Listener()
{
    notes_->probing = false;
    if (const Aside aside; live_)
        step("event.handle-free.succeeds", [this] { return free(false); });
}

int Listener::listen(int level, int function) const
{
    constexpr std::array callbacks{on_event<0>, on_event<1>, on_event<2>, on_event<3>, on_event<4>};
    return MPI_T_event_register_callback(handle_, safety_levels().at(level), MPI_INFO_NULL, user_data(function),
                                         callbacks.at(function));
}

void Listener::listen_at_every_level() const
{
    for (int level = 0; level < std::ssize(safety_levels()); ++level)
        NEED("event.register.each-level", listen(level, level));
}

int Listener::stop_listening(int level) const
{
    return MPI_T_event_register_callback(handle_, safety_levels().at(level), MPI_INFO_NULL, nullptr, nullptr);
}

int Listener::handle_losses(int function) const
{
    return MPI_T_event_set_dropped_handler(handle_, function < 0 ? nullptr : function == 0 ? on_loss<0> : on_loss<1>);
}

int Listener::free(bool with_callback)
{
    live_ = false;
    return MPI_T_event_handle_free(handle_, user_data(functions - 1), with_callback ? on_free : nullptr);
}

void Listener::set_probe(Probe probe, Heard::Kind kind) const
{
    notes_->probe = std::move(probe);
    notes_->probed = kind;
    notes_->probing = true;
}

void Listener::only_count() const
{
    notes_->noting = false;
}

std::size_t Listener::callbacks() const
{
    return notes_->taken;
}

void* Listener::user_data(int function) const
{
    return &notes_->tags.at(function);
}

std::vector<const Heard*> Listener::heard() const
{
    std::vector<const Heard*> notes;
    for (std::size_t i = 0; i < std::min<std::size_t>(notes_->taken, notes_->heard.size()) && notes_->heard[i].complete;
         ++i)
        notes.push_back(&notes_->heard[i]);
    return notes;
}

std::size_t Listener::count(Heard::Kind kind, int function) const
{
    return std::ranges::count_if(
        heard(), [&](const Heard* it) { return it->kind == kind && (function < 0 || it->function == function); });
}

bool Listener::overflowed() const
{
    return notes_->taken > notes_->heard.size();
}

void expect_own_arguments(const Listener& listener, const std::vector<const Heard*>& events, const std::string& when)
{
    under("event.callback.arguments", "");
    for (const Heard* heard : events) {
        EXPECT(heard->registration == listener.handle(), "the callback's own registration", "another registration",
               when);
        EXPECT(heard->user_data == listener.user_data(heard->function), "the user_data that it was registered with",
               "other user_data", when);
    }
}

bool expect_accessible(const char* call, int code)
{
    under("event.safety.always-accessible", call);
    return EXPECT(code != MPI_T_ERR_NOT_ACCESSIBLE, "any other code", class_name(code));
}

bool expect_in_callback(const char* call, int code)
{
    return expect_accessible(call, code) && !is_refusal(call, code) && EXPECT_CLASS(code, MPI_SUCCESS);
}

} // namespace mpitcheck::sdk
