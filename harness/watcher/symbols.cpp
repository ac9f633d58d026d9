// The sizes of variables, from the symbols and the debug information of their files.
#include "harness/watcher/room.hpp"

#include <map>

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <link.h>

namespace mpitcheck::watch {
namespace {

/// The usual search for a separate file may go to a server.
int find_no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                       const char* /*file*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found*/)
{
    return -1;
}

/// Of the file that is loaded at the address; null if there is none. It stays open.
Dwfl_Module* module_at(const void* address)
{
    static constexpr Dwfl_Callbacks callbacks{.find_debuginfo = find_no_debug_file};
    static auto* const modules = new std::map<std::pair<std::string, Dwarf_Addr>, Dwfl_Module*>;
    Dl_info place{};
    link_map* file = nullptr;
    if (dladdr1(address, &place, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0)
        return nullptr;
    const char* const path = file->l_name[0] == '\0' ? "/proc/self/exe" : file->l_name;
    const auto [module, is_new] = modules->try_emplace({path, file->l_addr});
    if (is_new) {
        Dwfl* const session = dwfl_begin(&callbacks);
        module->second = dwfl_report_elf(session, path, path, -1, file->l_addr, true);
        dwfl_report_end(session, nullptr, nullptr);
    }
    return module->second;
}

/// The one operation by which the attribute locates something while the code at `pc` runs; null if there is none.
const Dwarf_Op* simple_location(Dwarf_Die& entry, unsigned name, Dwarf_Addr pc)
{
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    const bool is_found = dwarf_getlocation_addr(dwarf_attr(&entry, name, &attribute), pc, &operations, &count, 1) == 1;
    return is_found && count == 1 ? operations : nullptr;
}

std::optional<Room> room_in_variable(Dwarf_Die& variable, Dwarf_Addr pc, std::ptrdiff_t offset)
{
    const Dwarf_Op* const location = simple_location(variable, DW_AT_location, pc);
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size = 0;
    if (!location || location->atom != DW_OP_fbreg ||
        !dwarf_formref_die(dwarf_attr_integrate(&variable, DW_AT_type, &attribute), &type) ||
        dwarf_aggregate_size(&type, &size) != 0)
        return std::nullopt;
    const Dwarf_Word inside = offset - location->number;
    const char* const name = dwarf_diename(&variable);
    if (inside >= size || !name)
        return std::nullopt;
    return Room{size - inside, std::string("the variable ") + name};
}

/// Variables whose lives do not overlap may share their place, so the largest counts.
// NOLINTNEXTLINE(misc-no-recursion): scopes nest
void search_scope(Dwarf_Die& scope, Dwarf_Addr pc, std::ptrdiff_t offset, std::optional<Room>& largest)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(&scope, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
        const int tag = dwarf_tag(&entry);
        const Dwarf_Op* const base = tag == DW_TAG_subprogram ? simple_location(entry, DW_AT_frame_base, pc) : nullptr;
        const bool is_other_frame = tag == DW_TAG_subprogram && (!base || base->atom != DW_OP_call_frame_cfa);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            const std::optional<Room> room = room_in_variable(entry, pc, offset);
            if (room && (!largest || room->bytes > largest->bytes))
                largest = room;
        } else if (tag == DW_TAG_namespace || (dwarf_haspc(&entry, pc) == 1 && !is_other_frame)) {
            search_scope(entry, pc, offset, largest);
        }
    }
}

} // namespace

std::optional<Room> room_in_static(const void* pointer)
{
    GElf_Off inside = 0;
    GElf_Sym symbol{};
    const char* const name = dwfl_module_addrinfo(module_at(pointer), reinterpret_cast<std::uintptr_t>(pointer),
                                                  &inside, &symbol, nullptr, nullptr, nullptr);
    if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || inside >= symbol.st_size)
        return std::nullopt;
    return Room{symbol.st_size - inside, std::string("the variable ") + name};
}

std::optional<Room> room_in_local(const void* code, std::ptrdiff_t offset)
{
    const auto address = reinterpret_cast<std::uintptr_t>(code);
    Dwarf_Addr bias = 0;
    std::optional<Room> largest;
    Dwfl_Module* const module = module_at(code);
    if (Dwarf_Die* const unit = module ? dwfl_module_addrdie(module, address, &bias) : nullptr)
        search_scope(*unit, address - bias, offset, largest);
    return largest;
}

} // namespace mpitcheck::watch
