// Built twice: to replace every function, and with MPITCHECK_FEW_FUNCTIONS only some.
#include "plugins/pmpi/interceptor.hpp"

#include "harness/caselib/common/wrapper.hpp"

#include <cstdint>
#include <map>
#include <mutex>

#include <boost/core/noncopyable.hpp>

#include <dlfcn.h>

#ifdef MPITCHECK_FEW_FUNCTIONS
#define WRAPPERS "few-wrapped-functions.hpp"
#else
#define WRAPPERS "wrapped-functions.hpp"
#endif

namespace mpitcheck {
namespace {

thread_local ThreadCalls thread_calls;

/// Never destroyed, since exit handlers may still call MPI.
std::map<std::string, Intercepted>& table()
{
#define WRAPPER(name, ...) #name,
    static constexpr const char* names[]{
#include WRAPPERS
        "MPI_Pcontrol"};
#undef WRAPPER
    static auto* const only = [] {
        auto* made = new std::map<std::string, Intercepted>;
        for (const char* name : names)
            (*made)[name].name = name;
        return made;
    }();
    return *only;
}

/// One wrapper, and where it passes its calls on to.
struct Forwarding {
    // A twin that is missing is a finding of its own, and must not spoil other calls.
    explicit Forwarding(const char* name)
        : entry(table().at(name)), twin(dlsym(RTLD_DEFAULT, (std::string("P") + name).c_str()))
    {
        if (!twin)
            twin = dlsym(RTLD_NEXT, name);
    }

    Intercepted& entry;
    void* twin;
};

/// The library may call other MPI functions inside one, so only the outermost call counts.
class Visit : boost::noncopyable {
public:
    Visit(Intercepted& entry, std::initializer_list<std::intptr_t> arguments) : outermost_(!thread_calls.inside)
    {
        static std::mutex lock;
        const std::scoped_lock held(lock);
        const std::size_t hash = std::hash<std::string_view>{}(
            {reinterpret_cast<const char*>(arguments.begin()), arguments.size() * sizeof(std::intptr_t)});
        if (outermost_) {
            ++entry.calls;
            entry.reentries = 0;
            thread_calls = {thread_calls.count + 1, &entry, true, hash};
        } else if (thread_calls.latest == &entry && thread_calls.arguments == hash) {
            // With other arguments it is a call of the library's own; with these, it may well go on for ever.
            endless_ = ++entry.reentries > 100;
        } else {
            thread_calls.latest->called_inside.insert(entry.name);
        }
    }
    ~Visit() { thread_calls.inside = !outermost_; }

    bool is_endless() const { return endless_; }

private:
    bool outermost_;
    bool endless_ = false;
};

template <class Argument>
std::intptr_t as_word(Argument argument)
{
    if constexpr (std::is_pointer_v<Argument>)
        return reinterpret_cast<std::intptr_t>(argument);
    else
        return static_cast<std::intptr_t>(argument);
}

template <class Returned, class Function, class... Arguments>
[[gnu::noinline]] Returned forward(const Forwarding& to, Arguments... arguments)
{
    const Visit visit(to.entry, {as_word(arguments)...});
    if (to.twin && !visit.is_endless())
        return reinterpret_cast<Function*>(to.twin)(arguments...);
    if constexpr (std::is_same_v<Returned, int>)
        return MPI_ERR_OTHER;
    else
        return {};
}

} // namespace
} // namespace mpitcheck

using namespace mpitcheck;

extern "C" {

Intercepted* mpitcheck_intercepted(const char* name)
{
    const auto found = table().find(name);
    return found == table().end() ? nullptr : &found->second;
}

ThreadCalls* mpitcheck_thread_calls()
{
    return &thread_calls;
}

#define WRAPPER(name, parameters, ...)                                                                                 \
    Result<decltype(name)> name parameters                                                                             \
    {                                                                                                                  \
        static const Forwarding to(#name);                                                                             \
        return forward<Result<decltype(name)>, decltype(name)>(to __VA_OPT__(, ) __VA_ARGS__);                         \
    }
#include WRAPPERS

int MPI_Pcontrol(const int level, ...)
{
    static const Forwarding to("MPI_Pcontrol");
    to.entry.argument = level;
    return forward<int, decltype(MPI_Pcontrol)>(to, level);
}

} // extern "C"
