#include "harness/profiler/loader.hpp"

#include "harness/profiler/loaded_object.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace mpitcheck::profiler {
namespace {

// Only an MPI library itself defines this. The watcher of `mpitcheck tool` defines the other profiling names too.
constexpr const char* mark_of_mpi = "PMPI_Get_processor_name";

std::size_t objects_at_start = 0;

bool is_fortran_binding(const LoadedObject& object)
{
    // The profiling names: a tool that wraps Fortran calls defines the plain ones too.
    for (const char* name : {"pmpi_init_", "pmpi_init__", "pmpi_init", "pmpi_init_f08_", "pmpir_init_f08_"})
        if (object.own_symbol(name) != nullptr)
            return true;
    return false;
}

void reroute(const LoadedObject& binding, const LoadedObject& profiler, Rerouting& result)
{
    // Where the bindings are part of the C library, its own PMPI_ calls could not be told from theirs. 32-bit systems
    // have another kind of relocation.
    if (binding.own_symbol("PMPI_Send") != nullptr || sizeof(Address) != sizeof(Elf64_Addr)) {
        ++result.failed;
        return;
    }
    for (const Import& import : binding.imports()) {
        void* wrapper =
            std::string_view(import.name).starts_with("PMPI") ? profiler.own_symbol(import.name + 1) : nullptr;
        if (wrapper != nullptr && *import.slot != wrapper)
            ++(binding.overwrite(import.slot, wrapper) ? result.changed : result.failed);
    }
}

// Searches pass over a symbol whose value is 0.
void hide_symbols(const LoadedObject& object, const LoadedObject& in_favour_of)
{
    const auto* names = object.table<char>(DT_STRTAB);
    for (const ElfW(Sym) & symbol : object.symbols())
        if (symbol.st_shndx != SHN_UNDEF && in_favour_of.own_symbol(names + symbol.st_name) != nullptr)
            object.overwrite(&symbol.st_value, nullptr);
}

void rebind(const LoadedObject& user, const LoadedObject& from, const LoadedObject& to)
{
    for (const Import& import : user.imports())
        if (auto* symbol = from.holds(*import.slot) ? static_cast<char*>(to.own_symbol(import.name)) : nullptr)
            user.overwrite(import.slot, symbol + import.addend);
}

std::string_view file_name(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

} // namespace

Rerouting reroute_fortran_bindings()
{
    Rerouting result;
    const LoadedObject profiler = this_library();
    for (const LoadedObject& object : loaded_objects())
        if (is_fortran_binding(object))
            reroute(object, profiler, result);
    dlerror(); // the program must not find the errors of these searches
    return result;
}

bool program_uses_another_mpi()
{
    const Handle profiler = open_loaded(this_library().path.c_str());
    // Under --prefix, the profiler's own library is an empty placeholder for one of the same ABI.
    const void* own = profiler ? dlsym(profiler.get(), mark_of_mpi) : nullptr;
    return own != nullptr && own != dlsym(RTLD_DEFAULT, mark_of_mpi);
}

void note_objects_at_start()
{
    objects_at_start = loaded_objects().size();
}

void* yield_to_late_mpi(const void* caller, const char* function)
{
    const std::vector<LoadedObject> objects = loaded_objects();
    const auto early = std::span(objects).first(std::min(objects_at_start, objects.size()));
    const auto late = std::span(objects).subspan(early.size());
    if (std::ranges::none_of(late, [&](const LoadedObject& object) { return object.holds(caller); }))
        return nullptr;
    const auto is_mpi = [](const LoadedObject& object) { return object.own_symbol(mark_of_mpi) != nullptr; };
    const auto other = std::ranges::find_if(late, is_mpi);
    const auto own = std::ranges::find_if(early, is_mpi);
    void* its_function = nullptr;
    if (other != late.end() && own != early.end()) {
        for (const LoadedObject& object : {this_library(), *own}) {
            hide_symbols(object, *other);
            for (const LoadedObject& user : late)
                rebind(user, object, *other);
        }
        its_function = other->own_symbol(function);
    }
    dlerror();
    return its_function;
}

void restart_without_profiler(char** arguments)
{
    const char* preload = std::getenv("LD_PRELOAD");
    const std::string profiler = this_library().path;
    std::string others;
    bool found = false;
    for (std::string_view rest = preload != nullptr ? preload : ""; !rest.empty();) {
        const std::string_view entry = rest.substr(0, rest.find_first_of(": "));
        rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
        if (file_name(entry) == file_name(profiler))
            found = true;
        else
            others.append(entry).push_back(':');
    }
    if (found && setenv("LD_PRELOAD", others.c_str(), 1) == 0)
        execv("/proc/self/exe", arguments);
}

} // namespace mpitcheck::profiler
