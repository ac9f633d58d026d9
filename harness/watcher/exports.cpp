// Every function that mpi.h declares, under both names.
#include "harness/caselib/common/wrapper.hpp"
#include "harness/watcher/call.hpp"

#include <array>

namespace mpitcheck::watch {
namespace {

template <class T>
Word to_word(T argument)
{
    if constexpr (std::is_pointer_v<T>)
        return reinterpret_cast<std::intptr_t>(argument);
    else
        return static_cast<Word>(argument);
}

template <class T>
T from_word(Word word)
{
    if constexpr (std::is_pointer_v<T>)
        return reinterpret_cast<T>(static_cast<std::intptr_t>(word));
    else
        return static_cast<T>(word);
}

/// In some libraries a handle is itself a pointer, to a structure.
template <class T>
constexpr bool is_output = false;
template <class T>
constexpr bool is_output<T*> = std::is_scalar_v<T> && !std::is_const_v<T>;

template <class... Arguments>
int invoke(void* function, const Word* words)
{
    return [&]<std::size_t... place>(std::index_sequence<place...>)
    {
        return reinterpret_cast<int (*)(Arguments...)>(function)(from_word<Arguments>(words[place])...);
    }
    (std::index_sequence_for<Arguments...>{});
}

template <class Returned, class... Arguments>
[[gnu::noinline]] Returned forward(EntryPoint& entry, const void* caller, Arguments... arguments)
{
    if constexpr (std::is_same_v<Returned, int>) {
        std::array<Word, sizeof...(Arguments)> words{to_word(arguments)...};
        static constexpr std::array<bool, sizeof...(Arguments)> outputs{is_output<Arguments>...};
        return watch({entry, caller, words, outputs, invoke<Arguments...>});
    } else {
        return reinterpret_cast<Returned (*)(Arguments...)>(look_at(entry, caller))(arguments...);
    }
}

} // namespace
} // namespace mpitcheck::watch

using mpitcheck::Parameter;
using mpitcheck::Result;

// The name in brackets is safe from a macro that mpi.h may have for a twin.
#define EXPORT(name, function, parameters, ...)                                                                        \
    Result<decltype(function)>(name) parameters                                                                        \
    {                                                                                                                  \
        static constinit mpitcheck::watch::EntryPoint entry{#name};                                                    \
        return mpitcheck::watch::forward<Result<decltype(function)>>(entry, __builtin_return_address(0) __VA_OPT__(, ) \
                                                                                __VA_ARGS__);                          \
    }
#define WRAPPER(name, parameters, ...)                                                                                 \
    EXPORT(name, name, parameters, __VA_ARGS__) EXPORT(P##name, name, parameters, __VA_ARGS__)

extern "C" {
#include <wrapped-functions.hpp>
}
