#include "harness/worker/loaded_library.hpp"

#include "harness/model/files.hpp"
#include "harness/model/format.hpp"

#include <cstring>
#include <span>

#include <dlfcn.h>
#include <link.h>

namespace mpitcheck {
namespace {

std::string build_id_in(std::span<const unsigned char> notes, std::size_t alignment)
{
    const auto padded = [&](std::size_t size) { return (size + alignment - 1) / alignment * alignment; };
    for (std::size_t start = 0; start + sizeof(ElfW(Nhdr)) <= notes.size();) {
        ElfW(Nhdr) note{};
        std::memcpy(&note, &notes[start], sizeof note);
        const std::size_t content = padded(start + sizeof note + note.n_namesz);
        start = padded(content + note.n_descsz);
        if (note.n_type != NT_GNU_BUILD_ID || start > notes.size())
            continue;
        std::string id;
        for (const unsigned char byte : notes.subspan(content, note.n_descsz))
            id += fmt::format("{:02x}", byte);
        return id;
    }
    return "";
}

/// For dl_iterate_phdr: fills in the build id of the LoadedLibrary at `wanted`, whose path is still the loader's.
int note_build_id(dl_phdr_info* object, std::size_t /*size*/, void* wanted)
{
    auto& library = *static_cast<LoadedLibrary*>(wanted);
    if (library.path != object->dlpi_name)
        return 0;
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        const auto* bytes = reinterpret_cast<const unsigned char*>(object->dlpi_addr + segment.p_vaddr);
        if (segment.p_type == PT_NOTE && library.build_id.empty())
            library.build_id = build_id_in({bytes, segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
    }
    return 1;
}

} // namespace

LoadedLibrary loaded_library()
{
    // No tool has a reason to replace this function, which is why the watcher leaves it alone too.
    Dl_info place{};
    if (dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_processor_name"), &place) == 0)
        return {};
    LoadedLibrary library{place.dli_fname};
    dl_iterate_phdr(note_build_id, &library);
    library.path = fs::weakly_canonical(library.path).string();
    return library;
}

} // namespace mpitcheck
