#include "harness/watcher/callbacks.hpp"

#include "harness/watcher/process.hpp"

#include <utility>

namespace mpitcheck::watch {
namespace {

/// The library gets this as the user's data.
struct Callback {
    Word function, data, registration;
    std::shared_ptr<const Variable> type;
};

/// None is ever freed, since the library may call late. They are under the lock of the process.
std::set<const void*>& callbacks()
{
    static auto* const all = new std::set<const void*>;
    return *all;
}

/// Runs the tool's `function` as the tool's code, under the restrictions of that level.
template <class... Arguments>
void run_at(int safety, Word function, Arguments... arguments)
{
    const ThreadState outer =
        std::exchange(this_thread(), {nullptr, true, library::caller_at(safety), library::safety_name(safety)});
    reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
    this_thread() = outer;
}

void on_event(void* instance, void* /*registration*/, int safety, void* data)
{
    const Activity own_work;
    const Callback& callback = *static_cast<const Callback*>(data);
    const Word token =
        Locked()->handles.add({.sort = Sort::instance, .real = word_of(instance), .variable = callback.type});
    run_at(safety, callback.function, pointer_in<void>(token), pointer_in<void>(callback.registration), safety,
           pointer_in<void>(callback.data));
    Locked()->handles.end(token, "valid only in its callback", nullptr);
}

void on_free(void* /*registration*/, int safety, void* data)
{
    const Callback& callback = *static_cast<const Callback*>(data);
    run_at(safety, callback.function, pointer_in<void>(callback.registration), safety, pointer_in<void>(callback.data));
}

// It has no data of its own, and gets that of one of the registration's callbacks.
void on_loss(std::int64_t count, void* registration, int source, int safety, void* data)
{
    const Activity own_work;
    Word token = 0, function = 0;
    {
        const Locked process;
        token = process->handles.token_of_registration(word_of(registration));
        function = process->handles.find(token) ? process->handles.find(token)->on_loss : 0;
        if (callbacks().contains(data))
            data = pointer_in<void>(static_cast<const Callback*>(data)->data);
    }
    if (function != 0)
        run_at(safety, function, count, pointer_in<void>(token), source, safety, data);
}

} // namespace

void take_over_callbacks(Call& call, Word registration)
{
    const std::vector<Formal>& formals = call.function().formals;
    if (formals.empty() || call.words.back() == 0)
        return;
    Word& function = call.words.back();
    const Locked process;
    Handle* const handle = process->handles.find(registration);
    if (formals.back().sort == Sort::loss_handler) {
        handle->on_loss = std::exchange(function, reinterpret_cast<std::intptr_t>(on_loss));
    } else if (formals.back().role == Role::callback) {
        Word& data = call.words[formals.size() - 2];
        data = word_of(*callbacks().insert(new Callback{function, data, registration, handle->variable}).first);
        function = formals.back().name == "on_event" ? reinterpret_cast<std::intptr_t>(on_event)
                                                     : reinterpret_cast<std::intptr_t>(on_free);
    }
}

void run_free_callback(const Call& call)
{
    if (call.words.back() != 0)
        on_free(nullptr, library::lowest_safety(), pointer_in<void>(call.words[1]));
}

} // namespace mpitcheck::watch
