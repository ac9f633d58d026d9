// What the profiler does with the dynamic loader, on ELF systems. Uses no MPI.
#pragma once

namespace mpitcheck::profiler {

struct Rerouting {
    int changed = 0; // calls that reach the wrappers only from now on
    int failed = 0;  // calls, or whole bindings, that still go around them
};

// Makes the Fortran bindings that are loaded call the wrappers.
//
// A binding converts its arguments and calls the C function, but most call it by its PMPI_ name. Pointing those imports
// at the wrappers covers mpif.h, mpi and mpi_f08 under any compiler's naming, and leaves handles, sentinels and array
// descriptors to the library that knows them. No other object is touched. May be called again.
Rerouting reroute_fortran_bindings();

// Whether the program's MPI calls go to another library than the one that the profiler was linked with.
bool program_uses_another_mpi();

// To be called as the profiler is loaded. What is loaded after that, the program has loaded itself.
void note_objects_at_start();

// If the program has itself loaded another MPI library, and code for it that holds the address `caller`: makes all MPI
// calls go to that library from now on, and returns its `function`. Otherwise null.
//
// The profiler and its own MPI come first in every search for a symbol. By now the program may have done things that
// must not happen twice, so it cannot be started again. Instead, those two lose the symbols that the other library has.
void* yield_to_late_mpi(const void* caller, const char* function);

// Starts the program again without the profiler in LD_PRELOAD. Returns only if that is impossible.
void restart_without_profiler(char** arguments);

} // namespace mpitcheck::profiler
