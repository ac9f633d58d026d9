/* Included ahead of each source file that is compiled with -fsanitize-coverage=trace-pc. Every basic block marks its
 * offset in the library in the file that MPITCHECK_REACH names. The file is mapped shared, so the marks survive forks,
 * crashes and _exit. Only built-ins and private declarations are used, since the file's own headers must come first. */
#pragma once

extern char* reach_getenv(const char* name) __asm__("getenv");
extern int reach_open(const char* path, int flags, ...) __asm__("open");
extern long reach_lseek(int file, long offset, int whence) __asm__("lseek");
extern void* reach_mmap(void* at, unsigned long size, int protection, int flags, int file, long offset) __asm__("mmap");
extern int reach_close(int file) __asm__("close");
/* The linker puts this at the start of the library. */
extern const char __ehdr_start __attribute__((visibility("hidden")));

__attribute__((weak, visibility("hidden"), no_sanitize_coverage)) void __sanitizer_cov_trace_pc(void)
{
    enum { read_and_write_file = 2, from_end = 2, read_and_write_memory = 3, shared = 1 };
    static char* marks;
    static long size;
    if (!marks) {
        const char* path = reach_getenv("MPITCHECK_REACH");
        const int file = path ? reach_open(path, read_and_write_file) : -1;
        if (file < 0)
            return;
        size = reach_lseek(file, 0, from_end);
        marks = reach_mmap(0, size, read_and_write_memory, shared, file, 0);
        reach_close(file);
    }
    const long offset = (const char*)__builtin_return_address(0) - &__ehdr_start;
    if (offset < size)
        marks[offset] = 1;
}
