#include "harness/sdk/trail.hpp"

#include "harness/model/signature.hpp"

#include <mpitcheck/inventory.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace mpitcheck::sdk {

/// Never freed, since a trail may still point to it.
struct NamedEntity {
    std::string name, var_class;
    const char* datatype;
    int bind;
};

namespace {

constexpr std::array<std::string_view, 5> area_names{"cvar", "pvar", "category", "event", "source"};
constexpr std::size_t longest_name = 200, longest_value = 4096;
std::array<std::array<std::atomic<const NamedEntity*>, 16384>, area_names.size()> entities_by_index;

struct SizedBuffer {
    const void* data;
    std::size_t size;
};
constinit thread_local std::array<SizedBuffer, 16> latest_buffers{};
constinit thread_local std::size_t buffers_seen = 0;

std::atomic<const NamedEntity*>* slot_of(std::string_view area, std::intptr_t index)
{
    auto& slots = entities_by_index[std::ranges::find(area_names, area) - area_names.begin()];
    return index >= 0 && index < std::ssize(slots) ? &slots[index] : nullptr;
}

std::intptr_t size_of_buffer(std::intptr_t address)
{
    for (std::size_t back = 1; back <= latest_buffers.size(); ++back)
        if (const auto [data, size] = latest_buffers[(buffers_seen - back) % latest_buffers.size()];
            reinterpret_cast<std::intptr_t>(data) == address)
            return static_cast<std::intptr_t>(size);
    return -1;
}

template <class Handle>
std::intptr_t load(std::intptr_t address)
{
    Handle handle{};
    std::memcpy(&handle, reinterpret_cast<const void*>(address), sizeof handle);
    return detail::argument(handle).value;
}

std::intptr_t load_handle(Sort sort, std::intptr_t address)
{
    switch (sort) {
    case Sort::session: return load<MPI_T_pvar_session>(address);
    case Sort::cvar_handle: return load<MPI_T_cvar_handle>(address);
    case Sort::pvar_handle: return load<MPI_T_pvar_handle>(address);
    case Sort::enumeration: return load<MPI_T_enum>(address);
    case Sort::registration: return load<MPI_T_event_registration>(address);
    case Sort::comm: return load<MPI_Comm>(address);
    case Sort::datatype: return load<MPI_Datatype>(address);
    case Sort::errhandler: return load<MPI_Errhandler>(address);
    case Sort::file: return load<MPI_File>(address);
    case Sort::group: return load<MPI_Group>(address);
    case Sort::op: return load<MPI_Op>(address);
    case Sort::request: return load<MPI_Request>(address);
    case Sort::window: return load<MPI_Win>(address);
    case Sort::message: return load<MPI_Message>(address);
    case Sort::info: return load<MPI_Info>(address);
    case Sort::mpi_session: return load<MPI_Session>(address);
    default: return 0;
    }
}

/// Sort::memory unless the variable binds to an object.
Sort bound_sort(const NamedEntity* entity)
{
    constexpr std::array<std::pair<int, Sort>, 11> sorts{{{MPI_T_BIND_MPI_COMM, Sort::comm},
                                                          {MPI_T_BIND_MPI_DATATYPE, Sort::datatype},
                                                          {MPI_T_BIND_MPI_ERRHANDLER, Sort::errhandler},
                                                          {MPI_T_BIND_MPI_FILE, Sort::file},
                                                          {MPI_T_BIND_MPI_GROUP, Sort::group},
                                                          {MPI_T_BIND_MPI_OP, Sort::op},
                                                          {MPI_T_BIND_MPI_REQUEST, Sort::request},
                                                          {MPI_T_BIND_MPI_WIN, Sort::window},
                                                          {MPI_T_BIND_MPI_MESSAGE, Sort::message},
                                                          {MPI_T_BIND_MPI_INFO, Sort::info},
                                                          {MPI_T_BIND_MPI_SESSION, Sort::mpi_session}}};
    for (const auto& [bind, sort] : sorts)
        if (entity && entity->bind == bind)
            return sort;
    return Sort::memory;
}

#define MPITCHECK_NAMED(constant)                                                                                      \
    if (value == detail::argument(constant).value)                                                                     \
        return #constant;
#define MPITCHECK_NAMED_IN(kind, constant)                                                                             \
    if (sort == Sort::kind && value == detail::argument(constant).value)                                               \
        return #constant;

const char* name_of_handle(Sort sort, std::intptr_t value)
{
    MPITCHECK_NAMED_IN(session, MPI_T_PVAR_SESSION_NULL)
    MPITCHECK_NAMED_IN(cvar_handle, MPI_T_CVAR_HANDLE_NULL)
    MPITCHECK_NAMED_IN(pvar_handle, MPI_T_PVAR_HANDLE_NULL)
    MPITCHECK_NAMED_IN(pvar_handle, MPI_T_PVAR_ALL_HANDLES)
    MPITCHECK_NAMED_IN(enumeration, MPI_T_ENUM_NULL)
    MPITCHECK_NAMED_IN(comm, MPI_COMM_WORLD)
    MPITCHECK_NAMED_IN(comm, MPI_COMM_SELF)
    MPITCHECK_NAMED_IN(comm, MPI_COMM_NULL)
    MPITCHECK_NAMED_IN(errhandler, MPI_ERRORS_RETURN)
    MPITCHECK_NAMED_IN(errhandler, MPI_ERRORS_ARE_FATAL)
    MPITCHECK_NAMED_IN(op, MPI_SUM)
    MPITCHECK_NAMED_IN(op, MPI_MAX)
    MPITCHECK_NAMED_IN(op, MPI_MIN)
    MPITCHECK_NAMED_IN(request, MPI_REQUEST_NULL)
    MPITCHECK_NAMED_IN(info, MPI_INFO_NULL)
    // A datatype is an int in some libraries and a pointer in others
    const char* datatype = sort == Sort::datatype ? name_of_datatype((MPI_Datatype)value) : nullptr;
    return datatype ? datatype : value == 0 ? "NULL" : nullptr;
}

const char* name_of_constant(std::string_view group, std::intptr_t value)
{
    if (group == "level") {
        MPITCHECK_EACH_THREAD(MPITCHECK_NAMED)
    } else if (group == "class") {
        MPITCHECK_EACH_CLASS(MPITCHECK_NAMED)
    } else if (group == "safety") {
        MPITCHECK_EACH_SAFETY(MPITCHECK_NAMED)
    } else {
        MPITCHECK_NAMED(MPI_ANY_SOURCE)
        MPITCHECK_NAMED(MPI_PROC_NULL)
    }
    return nullptr;
}

class LineWriter {
public:
    explicit LineWriter(std::span<char> room) : room_(room) {}

    LineWriter& raw(std::string_view text)
    {
        length_ += text.copy(room_.data() + length_, room_.size() - length_);
        return *this;
    }

    LineWriter& escaped(std::string_view text)
    {
        constexpr std::string_view digits = "0123456789abcdef";
        for (const char& letter : text) {
            const auto byte = static_cast<unsigned char>(letter);
            if (byte < ' ' || byte >= 0x7f || std::strchr("|,%\\", letter))
                raw("%").raw(digits.substr(byte / 16, 1)).raw(digits.substr(byte % 16, 1));
            else
                raw({&letter, 1});
        }
        return *this;
    }

    template <class Number>
    LineWriter& number(Number value, int base = 10)
    {
        std::array<char, 24> digits{};
        return raw({digits.data(), std::to_chars(digits.begin(), digits.end(), value, base).ptr});
    }

    LineWriter& named(const char* name, std::intptr_t value) { return name ? raw(name) : number(value); }

    LineWriter& handle(Sort sort, std::intptr_t value)
    {
        const char* name = name_of_handle(sort, value);
        return name ? raw(name) : raw("#").number(static_cast<std::uintptr_t>(value), 16);
    }

    std::string_view text() const { return {room_.data(), length_}; }

private:
    std::span<char> room_;
    std::size_t length_ = 0;
};

void write_text(LineWriter& line, const TracedCall& call, int position, bool memory)
{
    const auto* const whole = reinterpret_cast<const char*>(call.arguments[position].value);
    const bool first = std::none_of(call.arguments.begin(), call.arguments.begin() + position,
                                    [](const detail::Argument& it) { return it.kind == detail::Argument::text; });
    const std::string_view text = memory  ? std::string_view(whole, strnlen(whole, 2 * longest_value))
                                  : first ? call.text.data()
                                          : "";
    const bool cut = memory ? text.size() == 2 * longest_value : !first || text.size() + 1 == call.text.size();
    line.raw("\"").escaped(text).raw(cut ? ",cut" : "");
}

void write_pointer(LineWriter& line, const TracedCall& call, int position, bool memory)
{
    const Formal& formal = call.signature->formals[position];
    const std::intptr_t address = call.arguments[position].value;
    const std::intptr_t held = call.held[position];
    const Sort bound = bound_sort(call.entity);
    if (formal.role == Role::freed || (formal.role == Role::created && call.returned && call.code == MPI_SUCCESS)) {
        line.handle(formal.sort, held);
    } else if (formal.role == Role::object && bound != Sort::memory) {
        line.handle(bound, held).raw(",").raw(info_of(bound).stem);
    } else if (formal.role == Role::length) {
        line.number(held);
    } else if ((formal.role == Role::value_in || formal.role == Role::value_out) && held >= 0) {
        line.raw("&,").number(held);
        const auto size = static_cast<std::size_t>(held);
        if (formal.role == Role::value_in && size < (memory ? longest_value : call.text.size()))
            line.raw(",").escaped({memory ? reinterpret_cast<const char*>(address) : call.text.data(), size});
    } else {
        line.raw("&");
        for (int i = 0; formal.role == Role::requests && memory && i < call.arguments[0].value; ++i)
            line.raw(",").handle(Sort::request, detail::argument(reinterpret_cast<MPI_Request*>(address)[i]).value);
    }
}

void write_argument(LineWriter& line, const TracedCall& call, int position, bool memory)
{
    const auto [kind, value] = call.arguments[position];
    const Formal* formal = call.signature ? &call.signature->formals[position] : nullptr;
    const Role role = formal ? formal->role : Role::number;
    if (role == Role::handle || role == Role::released) {
        line.handle(formal->sort, value);
    } else if (role == Role::constant || role == Role::peer) {
        line.named(name_of_constant(formal->name, value), value);
    } else if (role == Role::index) {
        line.number(value);
        if (const NamedEntity* entity = call.entity)
            line.raw(",").escaped(entity->name).raw(",").raw(entity->datatype).raw(",").raw(entity->var_class);
    } else if (kind == detail::Argument::number) {
        line.number(value);
    } else if (value == 0 || (role == Role::data && value == detail::argument(MPI_IN_PLACE).value)) {
        line.raw(value == 0 ? "NULL" : "MPI_IN_PLACE");
    } else if (kind == detail::Argument::text) {
        write_text(line, call, position, memory);
    } else if (formal) {
        write_pointer(line, call, position, memory);
    } else {
        line.handle(Sort::memory, value);
    }
}

} // namespace

void remember_entity(const Area& area, const Entity& entity)
{
    std::atomic<const NamedEntity*>* slot = slot_of(area.name, entity.index);
    const NamedEntity* known = slot ? slot->load() : nullptr;
    const std::string_view name = entity.name.size() > longest_name ? std::string_view() : entity.name;
    if (!slot || (known && known->name == name))
        return;
    const char* datatype = name_of_datatype(entity.datatype);
    const auto bind = std::ranges::find(area.numbers, "bind");
    *slot = new NamedEntity{std::string(name), area.name == "pvar" ? pvar_class_name(entity.as_pvar().var_class) : "",
                            datatype ? datatype : "",
                            bind == area.numbers.end() ? unwritten : entity.numbers[bind - area.numbers.begin()]};
}

void remember_buffer(const void* data, std::size_t size)
{
    latest_buffers[buffers_seen++ % latest_buffers.size()] = {data, size};
}

std::intptr_t size_of_buffer_ending_before(const void* address)
{
    // Farther into the guard page, it is more likely a stale pointer into what was mapped there before.
    constexpr std::uintptr_t near = 256;
    for (std::size_t back = 1; back <= latest_buffers.size(); ++back) {
        const auto [data, size] = latest_buffers[(buffers_seen - back) % latest_buffers.size()];
        const std::uintptr_t end = reinterpret_cast<std::uintptr_t>(data) + size;
        if (data && reinterpret_cast<std::uintptr_t>(address) - end < near)
            return static_cast<std::intptr_t>(size);
    }
    return -1;
}

void capture_inputs(TracedCall& call, const detail::Argument* arguments)
{
    call.text[0] = '\0';
    call.entity = nullptr;
    bool has_text = false;
    for (int i = 0; i < call.count; ++i) {
        const auto [kind, value] = call.arguments[i] = arguments[i];
        if (kind == detail::Argument::text && value != 0 && !std::exchange(has_text, true))
            std::strncpy(call.text.data(), reinterpret_cast<const char*>(value), call.text.size() - 1);
        const Formal* formal = call.signature ? &call.signature->formals[i] : nullptr;
        if (const auto* slot = formal && formal->role == Role::index ? slot_of(formal->name, value) : nullptr)
            call.entity = *slot;
        if (!formal || kind == detail::Argument::number || value == 0)
            continue;
        if (formal->role == Role::freed || formal->role == Role::object)
            call.held[i] = load_handle(formal->role == Role::freed ? formal->sort : bound_sort(call.entity), value);
        else if (formal->role == Role::length)
            call.held[i] = load<int>(value);
        else if (formal->role == Role::value_in || formal->role == Role::value_out)
            call.held[i] = size_of_buffer(value);
        if (formal->role == Role::value_in && call.held[i] > 0 && call.held[i] < std::ssize(call.text))
            std::memcpy(call.text.data(), reinterpret_cast<const void*>(value), call.held[i]);
    }
}

void capture_outputs(TracedCall& call)
{
    for (int i = 0; call.signature && call.code == MPI_SUCCESS && i < call.count; ++i)
        if (const Formal& formal = call.signature->formals[i];
            formal.role == Role::created && call.arguments[i].value != 0)
            call.held[i] = load_handle(formal.sort, call.arguments[i].value);
}

std::string_view format_call(const TracedCall& call, std::span<char> room, bool memory)
{
    LineWriter line(room);
    line.number(call.serial).raw("|").number(call.depth).raw("|").raw(call.name).raw("|");
    if (call.returned)
        line.named(tool_code_name(call.code), call.code);
    for (int i = 0; i < call.count; ++i)
        write_argument(line.raw("|"), call, i, memory);
    return line.text();
}

} // namespace mpitcheck::sdk
