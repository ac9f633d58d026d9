// Beside those of heap.cpp, the calls that a callback is most likely to make although a signal handler may not.
#undef _FORTIFY_SOURCE

#include "harness/watcher/c_library.hpp"
#include "harness/watcher/call.hpp"

#include <cstdarg>
#include <cstdio>

#include <pthread.h>

#define CHECK_CALL_OF(function) mpitcheck::watch::check_callback_safety(#function, __builtin_return_address(0))

/// Ends a function whose last named parameter is `format`.
#define PRINT_TO(stream)                                                                                               \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    const int printed = std::vfprintf(stream, format, arguments);                                                      \
    va_end(arguments);                                                                                                 \
    return printed

extern "C" {

int printf(const char* format, ...)
{
    CHECK_CALL_OF(printf);
    PRINT_TO(stdout);
}

int fprintf(FILE* stream, const char* format, ...)
{
    CHECK_CALL_OF(fprintf);
    PRINT_TO(stream);
}

// What those two become in a fortified build.
int __printf_chk(int /*strictness*/, const char* format, ...)
{
    CHECK_CALL_OF(printf);
    PRINT_TO(stdout);
}

int __fprintf_chk(FILE* stream, int /*strictness*/, const char* format, ...)
{
    CHECK_CALL_OF(fprintf);
    PRINT_TO(stream);
}

int puts(const char* text)
{
    CHECK_CALL_OF(puts);
    return NEXT_IN_C_LIBRARY(puts)(text);
}

int fputs(const char* text, FILE* stream)
{
    CHECK_CALL_OF(fputs);
    return NEXT_IN_C_LIBRARY(fputs)(text, stream);
}

std::size_t fwrite(const void* data, std::size_t size, std::size_t count, FILE* stream)
{
    CHECK_CALL_OF(fwrite);
    return NEXT_IN_C_LIBRARY(fwrite)(data, size, count, stream);
}

int fflush(FILE* stream)
{
    CHECK_CALL_OF(fflush);
    return NEXT_IN_C_LIBRARY(fflush)(stream);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept
{
    CHECK_CALL_OF(pthread_mutex_lock);
    return NEXT_IN_C_LIBRARY(pthread_mutex_lock)(mutex);
}

} // extern "C"
