#include "harness/profiler/loaded_object.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace mpitcheck::profiler {
namespace {

const ElfW(Phdr) * segment_of(const LoadedObject& object, ElfW(Word) type, Address address)
{
    for (const auto& candidate : object.segments)
        if (candidate.p_type == type && address - (object.base + candidate.p_vaddr) < candidate.p_memsz)
            return &candidate;
    return nullptr;
}

// Only the hash table tells how many symbols there are. In GNU's, the last chain ends at the last symbol.
std::size_t count_by_gnu_hash(const std::uint32_t* table)
{
    const std::uint32_t first_hashed = table[1];
    const std::span buckets(table + 4 + table[2] * (sizeof(Address) / sizeof *table), table[0]);
    const std::uint32_t* chains = buckets.data() + buckets.size();
    std::uint32_t last = *std::ranges::max_element(buckets);
    if (last < first_hashed)
        return first_hashed;
    while ((chains[last - first_hashed] & 1U) == 0)
        ++last;
    return last + 1;
}

} // namespace

Handle open_loaded(const char* path)
{
    return {dlopen(path, RTLD_LAZY | RTLD_NOLOAD), dlclose};
}

bool LoadedObject::holds(const void* address) const
{
    return segment_of(*this, PT_LOAD, reinterpret_cast<Address>(address)) != nullptr;
}

void* LoadedObject::own_symbol(const char* name) const
{
    const Handle handle = open_loaded(path.c_str());
    void* symbol = handle ? dlsym(handle.get(), name) : nullptr;
    return holds(symbol) ? symbol : nullptr;
}

Address LoadedObject::dynamic(ElfW(Sxword) tag) const
{
    for (const auto& candidate : segments)
        if (candidate.p_type == PT_DYNAMIC)
            for (auto* entry = reinterpret_cast<const ElfW(Dyn)*>(base + candidate.p_vaddr); entry->d_tag != DT_NULL;
                 ++entry)
                if (entry->d_tag == tag)
                    return entry->d_un.d_val;
    return 0;
}

std::vector<Import> LoadedObject::imports() const
{
    std::vector<Import> found;
    if (sizeof(Address) != sizeof(Elf64_Addr))
        return found;
    const auto* all_symbols = table<ElfW(Sym)>(DT_SYMTAB);
    const auto* names = table<char>(DT_STRTAB);
    for (const auto& [start, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}})
        for (const auto& relocation : std::span(table<Elf64_Rela>(start), dynamic(size) / sizeof(Elf64_Rela)))
            if (const auto symbol = ELF64_R_SYM(relocation.r_info); symbol != STN_UNDEF)
                found.push_back({names + all_symbols[symbol].st_name,
                                 reinterpret_cast<void**>(base + relocation.r_offset), relocation.r_addend});
    return found;
}

std::span<const ElfW(Sym)> LoadedObject::symbols() const
{
    return {table<ElfW(Sym)>(DT_SYMTAB), dynamic(DT_GNU_HASH) != 0
                                             ? count_by_gnu_hash(table<std::uint32_t>(DT_GNU_HASH))
                                             : table<std::uint32_t>(DT_HASH)[1]};
}

bool LoadedObject::overwrite(const void* place, void* value) const
{
    const auto address = reinterpret_cast<Address>(place);
    const auto page_size = static_cast<Address>(sysconf(_SC_PAGESIZE));
    const Address page = address - address % page_size;
    const auto* segment = segment_of(*this, PT_LOAD, address);
    if (segment == nullptr)
        return false;
    const int usual = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    if (mprotect(reinterpret_cast<void*>(page), page_size, usual | PROT_WRITE) != 0)
        return false;
    std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
    // The loader protects only the whole pages of this segment; the rest shares a page with ordinary data.
    const auto* relro = segment_of(*this, PT_GNU_RELRO, address);
    if ((segment->p_flags & PF_W) == 0 ||
        (relro != nullptr && page + page_size <= base + relro->p_vaddr + relro->p_memsz))
        mprotect(reinterpret_cast<void*>(page), page_size, usual);
    return true;
}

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
        if (object.holds(reinterpret_cast<const void*>(&this_library)))
            return object;
    return {};
}

} // namespace mpitcheck::profiler
