/* Included by each file that instrument.awk has changed. MPITCHECK_MUTANT is the number of the mutant to switch on.
 * Each mutant that is reached marks its byte of the file MPITCHECK_MARKS, which is mapped shared, so the marks survive
 * forks and crashes. Only private declarations are used, since the library's own headers must come first. */
#pragma once

extern char* mutant_getenv(const char* name) __asm__("getenv");
extern int mutant_atoi(const char* text) __asm__("atoi");
extern int mutant_open(const char* path, int flags, ...) __asm__("open");
extern void* mutant_mmap(void* at, unsigned long size, int protection, int flags, int file,
                         long offset) __asm__("mmap");
extern int mutant_close(int file) __asm__("close");

__attribute__((weak, visibility("hidden"))) int mutant_is_on(int number);
int mutant_is_on(int number)
{
    enum { read_and_write_file = 2, read_and_write_memory = 3, shared = 1, most_mutants = 65536 };
    static int chosen = -1;
    static char* marks;
    if (chosen < 0) {
        const char* path = mutant_getenv("MPITCHECK_MARKS");
        const char* setting = mutant_getenv("MPITCHECK_MUTANT");
        if (path) {
            const int file = mutant_open(path, read_and_write_file);
            marks = mutant_mmap(0, most_mutants, read_and_write_memory, shared, file, 0);
            mutant_close(file);
        }
        chosen = setting ? mutant_atoi(setting) : 0;
    }
    if (marks)
        marks[number] = 1;
    return number == chosen;
}

/* These go in front of a statement, and in place of an `if`, whose condition then is the argument of the third. */
#define MUTANT_DROP(number)                                                                                            \
    if (mutant_is_on(number)) {                                                                                        \
    } else
#define MUTANT_IF(number) if (mutant_is_on(number) != MUTANT_CONDITION
#define MUTANT_CONDITION(...) !!(__VA_ARGS__))
