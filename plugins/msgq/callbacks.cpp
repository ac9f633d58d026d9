#include "plugins/msgq/callbacks.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

namespace mpitcheck::msgq {
namespace {

using namespace mqs;

/// The time that gdb takes to read debug information is not the library's, so the reader's alarm waits meanwhile.
class Lookup : boost::noncopyable {
public:
    Lookup() = default;
    ~Lookup() { alarm(seconds_left_); }

private:
    unsigned seconds_left_ = alarm(0);
};

int find_symbol(Image* image, const char* name, Address* address)
{
    const Lookup lookup;
    const std::optional<debugger::Address> found = image->gdb->address_of(name);
    if (found && address)
        *address = *found;
    return found ? ok : no_information;
}

Type* find_type(Image* image, const char* name, int /*language*/)
{
    const Lookup lookup;
    for (const std::string& spelling : {std::string(name), std::string("struct ") + name})
        if (image->gdb->size_of(spelling).value_or(0) > 0)
            return &image->types.emplace_back(Type{image, spelling});
    image->unknown_types.emplace_back(name);
    return nullptr;
}

// The interface does not say whether a field of a field counts. MPICH's library expects that, so it gets the benefit.
int field_offset(Type* type, const char* name)
{
    const Lookup lookup;
    const std::optional<std::int64_t> offset = type->image->gdb->nested_offset_of(type->name, name);
    if (!offset)
        type->image->unknown_fields.push_back(type->name + '.' + name);
    return static_cast<int>(offset.value_or(-1));
}

int fetch_data(Process* process, Address address, int size, void* buffer)
{
    const std::optional<std::string> bytes = process->image.gdb->read(address, static_cast<std::size_t>(size));
    if (bytes)
        bytes->copy(static_cast<char*>(buffer), bytes->size());
    return bytes ? ok : no_information;
}

} // namespace

const BasicCallbacks basic_callbacks{
    .allocate = std::malloc,
    .free = std::free,
    .print = [](const char* text) { std::fputs(text, stderr); },
    .error_text = [](int /*code*/) { return "the debugger has no such information"; },
    .put_image_info = [](Image* image, void* info) { image->info = info; },
    .get_image_info = [](Image* image) { return image->info; },
    .put_process_info = [](Process* process, void* info) { process->info = info; },
    .get_process_info = [](Process* process) { return process->info; },
};

const ImageCallbacks image_callbacks{
    .get_type_sizes =
        [](Process* /*process*/, TypeSizes* sizes) {
            *sizes = {sizeof(short), sizeof(int), sizeof(long), sizeof(long long), sizeof(void*)};
        },
    .find_function = [](Image* image, const char* name, int /*language*/,
                        Address* address) { return find_symbol(image, name, address); },
    .find_symbol = find_symbol,
    .find_type = find_type,
    .field_offset = field_offset,
    .size_of = [](Type* type) { return static_cast<int>(type->image->gdb->size_of(type->name).value_or(-1)); },
};

const ProcessCallbacks process_callbacks{
    .get_global_rank = [](Process* process) { return process->rank; },
    .get_image = [](Process* process) { return &process->image; },
    .fetch_data = fetch_data,
    .target_to_host = [](Process* /*process*/, const void* in, void* out,
                         int size) { std::memmove(out, in, static_cast<std::size_t>(size)); },
};

} // namespace mpitcheck::msgq
