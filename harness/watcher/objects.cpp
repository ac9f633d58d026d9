// Whether a variable is bound to an object of its kind. A handle that the watcher has never seen may be anything.
#include "harness/watcher/arguments.hpp"

#include "harness/model/format.hpp"

namespace mpitcheck::watch {
namespace {

std::string noun_of_object(const std::string& kind)
{
    static const std::map<std::string_view, const char*>& nouns = *new std::map<std::string_view, const char*>{
        {"comm", "a communicator"}, {"win", "a window"},        {"errhandler", "an error handler"},
        {"op", "an operation"},     {"info", "an info object"}, {"null", "a null handle"}};
    return nouns.contains(kind) ? nouns.at(kind) : "a " + kind;
}

/// Empty if it may be right.
std::string wrong_object(Word address, const std::string& wanted)
{
    const Locked process;
    if (address == 0)
        return "a null pointer";
    if (const auto itself = process->objects.find(address); itself != process->objects.end())
        return fmt::format("the handle of {} in place of the address of a handle", noun_of_object(itself->second));
    const auto found = process->objects.find(library::handle_at(pointer_in<void>(address)));
    if (found == process->objects.end())
        return "";
    // MPICH takes the handles of both from one store, and a receive may have reused that of a message unseen.
    const bool are_alike =
        (wanted == "request" || wanted == "message") && (found->second == "request" || found->second == "message");
    if (found->second != wanted && !are_alike)
        return noun_of_object(found->second);
    const bool has_objects = process->openings.phase == MpiPhase::active || process->openings.had_session;
    return wanted == "comm" && !has_objects ? "one while MPI is not initialized" : "";
}

} // namespace

void examine_object(Word address, const Variable& variable, Examined& examined)
{
    if (variable.object.empty())
        return;
    const std::string wanted = noun_of_object(variable.object);
    if (const std::string given = wrong_object(address, variable.object); !given.empty())
        examined.object({Arguments::wrong_object,
                         fmt::format("{} must be bound to {}, and it is given {}", variable.name, wanted, given),
                         "a variable or an event type that is bound to " + wanted});
}

} // namespace mpitcheck::watch
