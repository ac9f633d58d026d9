#include <mpitcheck/handles.hpp>

#include "harness/model/environment.hpp"
#include "harness/sdk/reply.hpp"

#include <cstring>
#include <utility>

namespace mpitcheck::sdk {
namespace {

constexpr int max_count = 1 << 24;

/// Calls `visit` with a value of the C type of `datatype`, if that is a number.
template <class Visitor>
void with_number_type(MPI_Datatype datatype, const Visitor& visit)
{
    if (datatype == MPI_INT || datatype == MPI_INT32_T)
        visit(std::int32_t{});
    else if (datatype == MPI_UNSIGNED || datatype == MPI_UINT32_T)
        visit(std::uint32_t{});
    else if (datatype == MPI_UNSIGNED_LONG)
        visit(0UL);
    else if (datatype == MPI_LONG)
        visit(0L);
    else if (datatype == MPI_UNSIGNED_LONG_LONG || datatype == MPI_UINT64_T)
        visit(0ULL);
    else if (datatype == MPI_INT64_T || datatype == MPI_LONG_LONG)
        visit(0LL);
    else if (datatype == MPI_COUNT)
        visit(MPI_Count{});
    else if (datatype == MPI_DOUBLE)
        visit(0.0);
    else if (datatype == MPI_C_BOOL)
        visit(std::uint8_t{});
}

/// Freeing is a step like any other, but a destructor must not throw.
void free_quietly(const char* rule, const std::function<int()>& call)
{
    const Aside aside;
    under(rule);
    call();
}

/// How many bytes of `value` the read has left alone. A true byte may equal the filler, so those that do are read again
/// over other fillers.
std::size_t unwritten_bytes(const GuardedBuffer& value, const std::function<int(void*)>& read)
{
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < value.size(); ++place)
        if (value.data()[place] == GuardedBuffer::filler)
            places.push_back(place);
    const Aside aside;
    for (const char filler : {'\x5a', '\x3c', '\x69', '\x17'}) {
        if (places.empty())
            break;
        const GuardedBuffer again(value.size());
        std::memset(again.data(), filler, again.size());
        if (read(again.data()) != MPI_SUCCESS)
            return 0;
        std::erase_if(places, [&](std::size_t place) { return again.data()[place] != filler; });
    }
    return places.size();
}

} // namespace

std::vector<long double> Reading::numbers() const
{
    std::vector<long double> found;
    with_number_type(datatype, [&](auto number) {
        for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
            std::memcpy(&number, bytes.data() + i * sizeof number, sizeof number);
            found.push_back(number);
        }
    });
    return found;
}

std::string Reading::text() const
{
    std::string shown = datatype == MPI_CHAR ? bytes.substr(0, bytes.find('\0')) : "";
    for (const long double number : numbers())
        shown += (shown.empty() ? "" : ",") + (datatype == MPI_DOUBLE ? fmt::format("{}", static_cast<double>(number))
                                                                      : fmt::format("{:.0f}", number));
    return shown;
}

bool Reading::same_as(const Reading& other) const
{
    return datatype == MPI_CHAR ? text() == other.text()
                                : bytes == other.bytes || (datatype == MPI_DOUBLE && numbers() == other.numbers());
}

Reading Reading::filled_with(long long number) const
{
    Reading filled = *this;
    with_number_type(datatype, [&](auto element) {
        element = static_cast<decltype(element)>(number);
        for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i)
            std::memcpy(filled.bytes.data() + i * sizeof element, &element, sizeof element);
    });
    return filled;
}

Binding::Binding(const Area& area, const Entity& variable, int bind)
    : area_(area), index_(variable.index), datatype_(variable.datatype), object_(bind)
{
}

GuardedBuffer Binding::buffer() const
{
    if (count_ < 0 || count_ > max_count)
        pass_over("their count is unusable");
    if (datatype_size(datatype_) == 0)
        pass_over("their datatype is unknown");
    return GuardedBuffer(count_ * datatype_size(datatype_));
}

Reading Binding::reading_of(const GuardedBuffer& filled) const
{
    return {datatype_, count_, std::string(filled.bytes())};
}

Reading Binding::read_by(const std::function<int(void*)>& call) const
{
    const std::string rule = area_.name + ".read.value";
    const GuardedBuffer value = buffer();
    const int code = step(rule, [&] { return call(value.data()); });
    if (is_tool_error(code)) {
        CallState state;
        {
            const Aside aside;
            Entity now;
            state.mpi_is_active = mpi_active();
            state.variable.may_be_inactive = state.mpi_is_active && query(area_, index_, now) != MPI_SUCCESS;
        }
        const Answers answers = answers_for("MPI_T_" + area_.name + "_read", state);
        const Legality legality = answers.judge(class_name(code)).legality;
        if (legality == Legality::excused || (legality == Legality::discouraged && owns(rule)))
            expect_answer(answers, code);
        if (legality != Legality::wrong)
            pass_over(legality == Legality::excused ? "they are inactive" : "they cannot be read");
    }
    NEED(rule, code);
    if (owns(rule)) {
        under(rule);
        value.expect_intact();
        // A string ends at its null.
        const bool is_begun_string = datatype_ == MPI_CHAR && !value.untouched();
        const std::size_t left = is_begun_string ? 0 : unwritten_bytes(value, call);
        EXPECT(left == 0, "the value in the buffer",
               left == value.size() ? "an untouched buffer" : "a buffer that is written only in part",
               fmt::format("{} of its {} bytes are left as they were", left, value.size()));
        ADVISE(!value.bytes().starts_with(std::string(sizeof(int), static_cast<char>(~perturbing_byte))),
               "a value that has been set", "memory that the library has not initialized");
    }
    return reading_of(value);
}

CvarHandle::CvarHandle(const Cvar& cvar) : Binding(cvar_area(), cvar, cvar.bind)
{
    NEED("cvar.handle-alloc.succeeds", MPI_T_cvar_handle_alloc(cvar.index, object_.address(), &handle_, &count_));
    if (handle_ == MPI_T_CVAR_HANDLE_NULL && !owns("cvar.handle-alloc.succeeds"))
        pass_over("their handle is null");
}

CvarHandle::~CvarHandle()
{
    if (handle_ != MPI_T_CVAR_HANDLE_NULL)
        free_quietly("cvar.handle-free.nulls", [this] { return MPI_T_cvar_handle_free(&handle_); });
}

Reading CvarHandle::read() const
{
    return read_by([this](void* value) { return MPI_T_cvar_read(handle_, value); });
}

MPI_T_cvar_handle CvarHandle::release()
{
    return std::exchange(handle_, MPI_T_CVAR_HANDLE_NULL);
}

PvarSession::PvarSession()
{
    NEED("pvar.session.create", MPI_T_pvar_session_create(&session_));
}

PvarSession::~PvarSession()
{
    if (session_ != MPI_T_PVAR_SESSION_NULL)
        free_quietly("pvar.session.free-nulls", [this] { return MPI_T_pvar_session_free(&session_); });
}

MPI_T_pvar_session PvarSession::release()
{
    return std::exchange(session_, MPI_T_PVAR_SESSION_NULL);
}

PvarHandle::PvarHandle(const PvarSession& session, const Pvar& pvar)
    : Binding(pvar_area(), pvar, pvar.bind), session_(session), continuous_(pvar.continuous)
{
    NEED("pvar.handle-alloc.succeeds",
         MPI_T_pvar_handle_alloc(session, pvar.index, object_.address(), &handle_, &count_));
    if ((handle_ == MPI_T_PVAR_HANDLE_NULL || handle_ == MPI_T_PVAR_ALL_HANDLES) && !owns("pvar.handle-alloc.succeeds"))
        pass_over("their handle is a special one");
}

PvarHandle::~PvarHandle()
{
    if (handle_ != MPI_T_PVAR_HANDLE_NULL && handle_ != MPI_T_PVAR_ALL_HANDLES)
        free_quietly("pvar.handle-free.nulls", [this] { return MPI_T_pvar_handle_free(session_, &handle_); });
}

Reading PvarHandle::read() const
{
    return read_by([this](void* value) {
        const int code = MPI_T_pvar_read(session_, handle_, value);
        if (continuous_ || !is_tool_error(code) || code == MPI_T_ERR_INVALID_INDEX)
            return code;
        // That refusal is for the case of pvar.read.before-start to judge.
        const auto start_once = [this] {
            const Aside aside;
            return MPI_T_pvar_start(session_, handle_) == MPI_SUCCESS &&
                   MPI_T_pvar_stop(session_, handle_) == MPI_SUCCESS;
        };
        return step("pvar.start-stop.succeed", start_once) != 0 ? MPI_T_pvar_read(session_, handle_, value) : code;
    });
}

void PvarHandle::start() const
{
    if (!continuous_)
        NEED("pvar.start-stop.succeed", MPI_T_pvar_start(session_, handle_));
}

void PvarHandle::stop() const
{
    if (!continuous_)
        NEED("pvar.start-stop.succeed", MPI_T_pvar_stop(session_, handle_));
}

MPI_T_pvar_handle PvarHandle::release()
{
    return std::exchange(handle_, MPI_T_PVAR_HANDLE_NULL);
}

} // namespace mpitcheck::sdk
