// The program and the shared libraries of this process, as the dynamic loader has laid them out. For ELF systems.
#pragma once

#include <link.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace mpitcheck::profiler {

using Address = ElfW(Addr);
using Handle = std::unique_ptr<void, int (*)(void*)>;

// Null unless that library is loaded already.
Handle open_loaded(const char* path);

// A place in an object where the loader puts the address of a symbol.
struct Import {
    const char* name;
    void** slot;
    std::ptrdiff_t addend;
};

struct LoadedObject {
    std::string path;
    Address base = 0;
    std::span<const ElfW(Phdr)> segments;

    bool holds(const void* address) const;
    // The symbol if this object defines it itself; dlsym also searches what it depends on.
    void* own_symbol(const char* name) const;
    // None on 32-bit systems, which have another kind of relocation.
    std::vector<Import> imports() const;
    std::span<const ElfW(Sym)> symbols() const;
    // Stores a pointer in its memory, however that is protected.
    bool overwrite(const void* place, void* value) const;

    // Some loaders relocate the addresses in the dynamic section, and some leave them.
    template <class T>
    const T* table(ElfW(Sxword) tag) const
    {
        const Address address = dynamic(tag);
        return reinterpret_cast<const T*>(address < base ? base + address : address);
    }
    // A value of the dynamic section, or 0.
    Address dynamic(ElfW(Sxword) tag) const;
};

// In the order in which they were loaded.
std::vector<LoadedObject> loaded_objects();
LoadedObject this_library();

} // namespace mpitcheck::profiler
