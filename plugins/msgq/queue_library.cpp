#include "plugins/msgq/queue_library.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <cstring>

#include <dlfcn.h>

namespace mpitcheck::msgq {
namespace {

// Far beyond what any workload makes.
constexpr std::size_t most_entries = 1000;
constexpr mqs::Word largest_communicator = 1 << 20;

Fault endless(const char* function)
{
    return {"msgq.call.returns", function, "a list that ends", "an endless list"};
}

} // namespace

QueueLibrary::QueueLibrary(debugger::Gdb& gdb, int rank, std::function<void(const char*)> watch)
    : process_{{&gdb}, rank}, watch_(std::move(watch))
{
}

template <class Result, class... Arguments>
Result QueueLibrary::call(const char* function, Arguments... arguments)
{
    auto* const address = reinterpret_cast<Result (*)(Arguments...)>(dlsym(handle_, function));
    if (!address)
        throw Fault{"msgq.library.functions", function, "a function of the queue library", "missing"};
    watch_(function);
    if constexpr (std::is_void_v<Result>) {
        address(arguments...);
        watch_("");
    } else {
        const Result result = address(arguments...);
        watch_("");
        return result;
    }
}

template <class... Outputs>
bool QueueLibrary::advance(const char* function, Outputs*... outputs)
{
    const int code = call(function, &process_, outputs...);
    // The document ends a list now with mqs_end_of_list, now with an mqs_false that it does not define.
    if (code == mqs::end_of_list || code == mqs::no_information)
        return false;
    require_ok(function, code);
    return true;
}

void QueueLibrary::load(Answer& answer)
{
    debugger::Gdb& gdb = *process_.image.gdb;
    const std::optional<debugger::Address> name = gdb.address_of("MPIR_dll_name");
    answer.library = name ? gdb.text_at(*name).value_or("") : "";
    if (answer.library.empty())
        throw Unavailable(
            "the library names no queue library in MPIR_dll_name; configure MPICH with --enable-debuginfo, "
            "and do not strip it");
    gdb.set_if_defined("MPIR_being_debugged", 1);

    watch_("dlopen");
    handle_ = dlopen(answer.library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    watch_("");
    if (std::error_code missing; !handle_)
        throw Fault{"msgq.library.loads", "", "MPIR_dll_name to name a library that can be loaded",
                    fs::exists(answer.library, missing) ? "it cannot be loaded" : "there is no such file", dlerror()};
    for (const char* function : mqs::required_functions)
        if (!dlsym(handle_, function))
            answer.missing_functions.emplace_back(function);

    call<void>("mqs_setup_basic_callbacks", &basic_callbacks);
    const char* version = call<const char*>("mqs_version_string");
    answer.version = version ? version : "";
    const int level = call("mqs_version_compatibility");
    const int width = call("mqs_dll_taddr_width");
    if (level != mqs::compatibility || width != sizeof(mqs::Address))
        throw Unavailable(fmt::format("the queue library is for debuggers of level {} with addresses of {} bytes, and "
                                      "this one has level {} and {} bytes",
                                      level, width, mqs::compatibility, sizeof(mqs::Address)));
}

void QueueLibrary::set_up(Answer& answer)
{
    mqs::Image& image = process_.image;
    const char* message = nullptr;
    const auto require_queues = [&](const char* function, int code) {
        if (code == mqs::ok)
            return;
        if (!image.unknown_types.empty() && !image.gdb->has_type("MPIR_dll_name"))
            throw Unavailable(
                fmt::format("the queue library needs the type {}, and the MPI library has no debug "
                            "information; install its debug symbols, or build it with -g and do not strip it",
                            image.unknown_types.front()));
        std::string detail = error_text(code);
        if (message)
            detail += fmt::format("; it says: {}", trim(message));
        if (!image.unknown_types.empty())
            detail += "; no debug information has the types " + join(image.unknown_types, ", ");
        throw Fault{"msgq.library.setup", function, "mqs_ok", "an error", detail};
    };
    require_queues("mqs_setup_image", call("mqs_setup_image", &image, &image_callbacks));
    require_queues("mqs_image_has_queues", call("mqs_image_has_queues", &image, &message));
    require_queues("mqs_setup_process", call("mqs_setup_process", &process_, &process_callbacks));
    answer.unknown_fields = image.unknown_fields;
    // Support may depend on how the process was started.
    message = nullptr;
    if (const int code = call("mqs_process_has_queues", &process_, &message); code != mqs::ok)
        throw Unavailable(fmt::format("the queue library says that this process has no queues: {}; {}",
                                      error_text(code), message ? trim(message) : "it gives no advice"));
}

std::vector<ShownCommunicator> QueueLibrary::communicators(int queue)
{
    require_ok("mqs_update_communicator_list", call("mqs_update_communicator_list", &process_));
    std::vector<ShownCommunicator> shown;
    for (const char* step = "mqs_setup_communicator_iterator"; advance(step); step = "mqs_next_communicator") {
        mqs::Communicator communicator{};
        if (!advance("mqs_get_communicator", &communicator))
            break;
        if (shown.size() == most_entries)
            throw endless("mqs_next_communicator");
        shown.push_back(describe(communicator));
        if (queue != no_queue)
            read_queue(shown.back(), queue);
    }
    return shown;
}

void QueueLibrary::shut_down()
{
    if (process_.info)
        call<void>("mqs_destroy_process_info", std::exchange(process_.info, nullptr));
    if (process_.image.info)
        call<void>("mqs_destroy_image_info", std::exchange(process_.image.info, nullptr));
}

std::string QueueLibrary::error_text(int code)
{
    const char* text = code >= mqs::first_user_code ? call<const char*>("mqs_dll_error_string", code) : nullptr;
    return text ? fmt::format("code {} ({})", code, trim(text)) : fmt::format("code {}", code);
}

void QueueLibrary::require_ok(const char* function, int code)
{
    if (code != mqs::ok)
        throw Fault{"msgq.call.returns", function, "mqs_ok", "an error", error_text(code)};
}

ShownCommunicator QueueLibrary::describe(const mqs::Communicator& communicator)
{
    const std::string name(communicator.name.data(), strnlen(communicator.name.data(), communicator.name.size()));
    ShownCommunicator shown{communicator.unique_id, communicator.local_rank, communicator.size, name};
    if (shown.size > 0 && shown.size <= largest_communicator && dlsym(handle_, "mqs_get_comm_group")) {
        shown.group.assign(static_cast<std::size_t>(shown.size), -1);
        if (call("mqs_get_comm_group", &process_, shown.group.data()) != mqs::ok)
            shown.group.clear();
    }
    return shown;
}

void QueueLibrary::read_queue(ShownCommunicator& shown, int queue)
{
    const int code = call("mqs_setup_operation_iterator", &process_, queue);
    if (code == mqs::no_information)
        return;
    shown.queue_is_known = true;
    if (code == mqs::end_of_list)
        return;
    require_ok("mqs_setup_operation_iterator", code);
    for (mqs::Operation operation{}; advance("mqs_next_operation", &operation); operation = {}) {
        if (shown.operations.size() == most_entries)
            throw endless("mqs_next_operation");
        shown.operations.push_back(operation);
    }
}

} // namespace mpitcheck::msgq
