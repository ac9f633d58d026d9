#include "harness/profiler/loader.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mpitcheck::profiler {
namespace {

using Address = ElfW(Addr);
using Handle = std::unique_ptr<void, int (*)(void*)>;

Handle open_loaded(const char* path)
{
    return {dlopen(path, RTLD_LAZY | RTLD_NOLOAD), dlclose};
}

struct LoadedObject {
    std::string path;
    Address base = 0;
    std::span<const ElfW(Phdr)> segments;

    const ElfW(Phdr) * segment(ElfW(Word) type, Address address) const
    {
        for (const auto& candidate : segments)
            if (candidate.p_type == type && address - (base + candidate.p_vaddr) < candidate.p_memsz)
                return &candidate;
        return nullptr;
    }

    // The symbol if this object defines it itself; dlsym also searches what it depends on.
    void* own_symbol(const char* name) const
    {
        const Handle handle = open_loaded(path.c_str());
        void* symbol = handle ? dlsym(handle.get(), name) : nullptr;
        return segment(PT_LOAD, reinterpret_cast<Address>(symbol)) != nullptr ? symbol : nullptr;
    }

    // A value of the dynamic section, or 0.
    Address dynamic(ElfW(Sxword) tag) const
    {
        for (const auto& candidate : segments)
            if (candidate.p_type == PT_DYNAMIC)
                for (auto* entry = reinterpret_cast<const ElfW(Dyn)*>(base + candidate.p_vaddr);
                     entry->d_tag != DT_NULL; ++entry)
                    if (entry->d_tag == tag)
                        return entry->d_un.d_val;
        return 0;
    }

    // Some loaders relocate the addresses in the dynamic section, and some leave them.
    template <class T>
    const T* table(ElfW(Sxword) tag) const
    {
        const Address address = dynamic(tag);
        return reinterpret_cast<const T*>(address < base ? base + address : address);
    }
};

std::vector<LoadedObject> loaded_objects()
{
    std::vector<LoadedObject> objects;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* list) {
            static_cast<std::vector<LoadedObject>*>(list)->push_back(
                {info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}});
            return 0;
        },
        &objects);
    return objects;
}

LoadedObject this_library()
{
    for (const LoadedObject& object : loaded_objects())
        if (object.segment(PT_LOAD, reinterpret_cast<Address>(&this_library)) != nullptr)
            return object;
    return {};
}

bool is_fortran_binding(const LoadedObject& object)
{
    // The profiling names: a tool that wraps Fortran calls defines the plain ones too.
    for (const char* name : {"pmpi_init_", "pmpi_init__", "pmpi_init", "pmpi_init_f08_", "pmpir_init_f08_"})
        if (object.own_symbol(name) != nullptr)
            return true;
    return false;
}

bool overwrite(const LoadedObject& object, void** slot, void* value)
{
    const auto address = reinterpret_cast<Address>(slot);
    const auto page_size = static_cast<Address>(sysconf(_SC_PAGESIZE));
    const Address page = address - address % page_size;
    if (mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0)
        return false;
    *slot = value;
    // The loader protects only the whole pages of this segment; the rest shares a page with ordinary data.
    if (const auto* relro = object.segment(PT_GNU_RELRO, address))
        if (page + page_size <= object.base + relro->p_vaddr + relro->p_memsz)
            mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ);
    return true;
}

void reroute(const LoadedObject& binding, const LoadedObject& profiler, Rerouting& result)
{
    // Where the bindings are part of the C library, its own PMPI_ calls could not be told from theirs. 32-bit systems
    // have another kind of relocation.
    if (binding.own_symbol("PMPI_Send") != nullptr || sizeof(Address) != sizeof(Elf64_Addr)) {
        ++result.failed;
        return;
    }
    const auto* symbols = binding.table<ElfW(Sym)>(DT_SYMTAB);
    const auto* names = binding.table<char>(DT_STRTAB);
    for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
        for (const auto& relocation :
             std::span(binding.table<Elf64_Rela>(table), binding.dynamic(size) / sizeof(Elf64_Rela))) {
            const char* name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
            void* wrapper = std::string_view(name).starts_with("PMPI") ? profiler.own_symbol(name + 1) : nullptr;
            auto** slot = reinterpret_cast<void**>(binding.base + relocation.r_offset);
            if (wrapper != nullptr && *slot != wrapper)
                ++(overwrite(binding, slot, wrapper) ? result.changed : result.failed);
        }
    }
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
    return profiler && dlsym(profiler.get(), "PMPI_Comm_size") != dlsym(RTLD_DEFAULT, "PMPI_Comm_size");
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
