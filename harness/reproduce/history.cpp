#include "harness/reproduce/history.hpp"

#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck::reproduce {
namespace {

constexpr std::size_t unused = -1;

bool changes_phase(const Call& call)
{
    return glob_match_any({"MPI_T_init_thread", "MPI_T_finalize", "MPI_Init", "MPI_Init_thread", "MPI_Finalize"},
                          call.function);
}

bool switches(const Call& call)
{
    return call.function == "MPI_T_pvar_start" || call.function == "MPI_T_pvar_stop";
}

bool frees(const Formal& formal)
{
    return formal.role == Role::freed || formal.role == Role::released || formal.role == Role::requests;
}

bool is_message(const Call& call)
{
    return glob_match_any({"MPI_*[Ss]end", "MPI_*[Rr]ecv", "MPI_*[Pp]robe", "MPI_Wait*", "MPI_Put", "MPI_Win_fence"},
                          call.function);
}

/// Sends less receives, and requests less completions. An exchange is over when both are 0.
struct Balance {
    int messages = 0, requests = 0;
    bool fenced = false;

    void add(const Call& call)
    {
        const std::string& name = call.function;
        const Signature& function = describe_function(name);
        messages += function.is("sends") ? 1 : function.is("receives") ? -1 : 0;
        requests += function.is("starts-request") ? 1 : 0;
        for (std::size_t i = 0; i < call.arguments.size(); ++i)
            if (call.formal(i).sort == Sort::request && frees(call.formal(i)))
                requests -= static_cast<int>(call.arguments[i].objects.size());
        fenced = fenced != (name == "MPI_Win_fence");
    }
    bool is_even() const { return messages == 0 && requests <= 0 && !fenced; }
};

std::vector<std::size_t> objects_of(const Call& call, bool created)
{
    std::vector<std::size_t> objects;
    for (std::size_t i = 0; i < call.arguments.size(); ++i)
        if ((call.formal(i).role == Role::created) == created)
            std::ranges::copy(call.arguments[i].objects, std::back_inserter(objects));
    return objects;
}

} // namespace

void Standing::apply(const Call& call, const Trace& trace)
{
    if (call.function == "MPI_T_init_thread")
        ++depth;
    const bool closes = call.function == "MPI_T_finalize" && depth > 0;
    if (closes)
        --depth;
    if (closes && depth == 0)
        for (auto& [object, thing] : things)
            thing.life = info_of(trace.objects[object].sort).of_tool ? ended : thing.life;
    if (call.function == "MPI_Init" || call.function == "MPI_Init_thread" || call.function == "MPI_Finalize")
        phase = call.function == "MPI_Finalize" ? after : active;
    const bool in_session = call.signature && !call.arguments.empty() && call.formal(0).sort == Sort::session &&
                            !call.arguments[0].objects.empty();
    const auto session = in_session ? std::optional(call.arguments[0].objects.front()) : std::nullopt;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        for (const std::size_t object : call.arguments[i].objects) {
            if (call.formal(i).role == Role::created)
                things[object] = {.life = live, .session = i > 0 ? session : std::nullopt};
            else if (frees(call.formal(i)))
                things[object].life = ended;
        }
    }
    const auto set_running = [&](Thing& thing) {
        thing.running = call.function == "MPI_T_pvar_start";
        thing.ever_started = thing.ever_started || thing.running;
    };
    const bool ends_session = call.function == "MPI_T_pvar_session_free";
    if (switches(call) && !call.arguments[1].objects.empty()) {
        set_running(things[call.arguments[1].objects.front()]);
    } else if (session && (switches(call) || ends_session)) {
        for (auto& [object, thing] : things) {
            if (thing.session == session && ends_session)
                thing.life = ended;
            else if (thing.session == session)
                set_running(thing);
        }
    }
}

bool is_printable(const Call& call, const Trace& trace, bool in_callback)
{
    if (!call.signature)
        return false;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const Argument& argument = call.arguments[i];
        const Formal& formal = call.formal(i);
        if ((formal.role == Role::text && !argument.facts.empty()) ||
            (formal.role == Role::value_in && argument.value != "NULL" && argument.fact(1).empty()))
            return false;
        const bool needs_no_maker = formal.sort == Sort::user_data || formal.sort == Sort::loss_handler ||
                                    (in_callback && formal.sort == Sort::instance);
        for (const std::size_t object : argument.objects)
            if (trace.objects[object].creator < 0 && trace.objects[object].constant.empty() && !needs_no_maker)
                return false;
    }
    return true;
}

History::History(const Failure& failure)
    : failure_(failure), calls_(failure.trace.calls), part_of_(calls_.size(), unused), situations_(calls_.size())
{
    if (failure.call && !is_printable(calls_[*failure.call], failure.trace, failure.in_callback()))
        throw NoProgram(calls_[*failure.call].function + " has an argument that cannot be written as C");
    if (failure.call && !failure.in_callback())
        pinned_.insert(*failure.call);
    for (std::size_t position = 0; position < failure.end; ++position) {
        const Call& call = calls_[position];
        if (const auto output = failure.outputs.lower_bound({call.serial, 0});
            output != failure.outputs.end() && output->first == call.serial)
            pinned_.insert(position);
    }
    if (failure.premise)
        pinned_.insert(*failure.premise);
    // What a call in a callback uses, and the call that runs that callback.
    for (const std::size_t object :
         failure.in_callback() ? objects_of(calls_[failure.call.value_or(0)], false) : Positions())
        if (failure.trace.objects[object].creator >= 0)
            pinned_.insert(failure.trace.objects[object].creator);
    for (std::size_t position = failure.end; failure.callback == Failure::of_finalize && position-- > 0;)
        if (calls_[position].function == "MPI_Finalize")
            pinned_.insert(position);
    find_parts();
    Standing standing;
    for (std::size_t position = 0; position < calls_.size(); ++position) {
        if (part_of_[position] != unused)
            situations_[position] = situation(standing, position);
        if (calls_[position].succeeded())
            standing.apply(calls_[position], failure.trace);
    }
}

void History::find_parts()
{
    std::size_t exchange = unused;
    Balance balance;
    // An exchange of messages in which a callback failed is played to its end.
    for (std::size_t position = 0; position < calls_.size(); ++position) {
        const Call& call = calls_[position];
        const bool late = position >= failure_.end;
        if (late && (exchange == unused || !failure_.in_callback()))
            break;
        if (call.depth > 0 || (failure_.in_callback() && position == failure_.call) ||
            !is_printable(call, failure_.trace, false) || (late && !is_message(call)))
            continue;
        std::size_t part = position;
        if (!call.of_tool() && is_message(call)) {
            part = exchange = exchange == unused ? position : exchange;
            balance.add(call);
            if (balance.is_even())
                exchange = unused, balance = {};
        } else if (call.succeeded() && !pinned_.contains(position)) {
            for (std::size_t i = 0; i < call.arguments.size(); ++i)
                if ((frees(call.formal(i)) || call.function == "MPI_Info_set") && !call.arguments[i].objects.empty())
                    if (const int creator = failure_.trace.objects[call.arguments[i].objects.front()].creator;
                        creator >= 0 && part_of_[creator] != unused)
                        part = part_of_[creator];
        }
        parts_[part_of_[position] = part].push_back(position);
    }
}

std::string History::situation(const Standing& standing, std::size_t position) const
{
    const Call& call = calls_[position];
    const bool fails = position == failure_.call;
    // What is listed, and what a variable answers, depends on the phase.
    bool in_phase = !call.of_tool() || (fails && !failure_.is_death()) || position == failure_.premise;
    // MPI_Finalize counts as a use of MPI_T if it runs the callback that makes the failing call.
    const bool uses_tool = call.of_tool() || (failure_.callback == Failure::of_finalize && pinned_.contains(position));
    std::string found = uses_tool && call.function != "MPI_T_init_thread" && standing.depth == 0 ? "closed" : "";
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const Role role = call.formal(i).role;
        const Argument& argument = call.arguments[i];
        in_phase = in_phase || (role == Role::index && argument.fact(0).empty()) ||
                   (role == Role::object && !argument.objects.empty());
        for (const std::size_t object : role == Role::created ? Positions() : argument.objects) {
            const auto known = standing.things.find(object);
            const Standing::Thing thing = known == standing.things.end() ? Standing::Thing() : known->second;
            found += std::to_string(thing.life);
            if (fails || switches(call))
                found += thing.running ? "running" : thing.ever_started && !switches(call) ? "stopped" : "";
        }
    }
    return in_phase ? found + " in " + std::to_string(standing.phase) : found;
}

std::optional<Positions> History::calls_of(const Positions& parts) const
{
    std::set<std::size_t> wanted(parts.begin(), parts.end());
    for (const std::size_t position : pinned_)
        wanted.insert(part_of_[position]);
    for (;;) {
        Positions kept;
        std::set<std::size_t> begun, broken;
        Standing standing;
        for (std::size_t position = 0; position < calls_.size(); ++position) {
            const std::size_t part = part_of_[position];
            const bool fits =
                part != unused && wanted.contains(part) && situation(standing, position) == situations_[position];
            if (!fits && pinned_.contains(position))
                return std::nullopt;
            if (!fits && part != unused && wanted.contains(part))
                broken.insert(part);
            if (!fits)
                continue;
            kept.push_back(position);
            begun.insert(part);
            if (calls_[position].succeeded())
                standing.apply(calls_[position], failure_.trace);
        }
        // Half an exchange would hang, and an object must be freed where it was.
        if (std::ranges::none_of(broken, [&](std::size_t part) { return begun.contains(part); }))
            return kept;
        std::erase_if(wanted, [&](std::size_t part) { return broken.contains(part); });
    }
}

Positions History::parts_of(const Positions& calls) const
{
    std::set<std::size_t> parts;
    for (const std::size_t position : calls)
        parts.insert(part_of_[position]);
    for (const std::size_t position : pinned_)
        parts.erase(part_of_[position]);
    return {parts.begin(), parts.end()};
}

bool History::only_asks(std::size_t part) const
{
    return glob_match_any({"MPI_T_*_get_*", "MPI_T_category_changed", "MPI_T_?var_read"}, calls_[part].function) &&
           parts_.at(part).size() == 1;
}

Positions History::with_what_they_need(std::set<std::size_t> parts) const
{
    for (const std::size_t position : pinned_)
        parts.insert(part_of_[position]);
    const Positions own = failure_.call ? objects_of(calls_[*failure_.call], false) : Positions();
    const auto is_own = [&](std::size_t object) { return std::ranges::count(own, object) > 0; };
    for (const auto& [part, members] : parts_) {
        const Call& call = calls_[part];
        if (changes_phase(call) || (switches(call) && std::ranges::all_of(objects_of(call, false), is_own)))
            parts.insert(part);
    }
    parts.erase(unused);
    for (Positions open(parts.begin(), parts.end()); !open.empty();) {
        const std::size_t part = open.back();
        open.pop_back();
        for (const std::size_t member : parts_.at(part))
            for (const std::size_t object : objects_of(calls_[member], false))
                if (const int creator = failure_.trace.objects[object].creator;
                    creator >= 0 && part_of_[creator] != unused && parts.insert(part_of_[creator]).second)
                    open.push_back(part_of_[creator]);
    }
    return {parts.begin(), parts.end()};
}

std::vector<Positions> History::guesses() const
{
    const std::string subject = failure_.call && !failure_.in_callback()
                                    ? subject_of(calls_[*failure_.call], failure_.trace)
                                    : failure_.finding.subject;
    std::set<std::size_t> on_subject, of_tool, still_live;
    for (const auto& [part, members] : parts_) {
        if (members.size() == 1 && describe_function(calls_[part].function).is("allocates"))
            still_live.insert(part);
        if (!subject.empty() && subject_of(calls_[part], failure_.trace) == subject)
            on_subject.insert(part);
        if (calls_[part].of_tool())
            of_tool.insert(part);
    }
    const auto and_latest = [&](std::size_t count) {
        std::set<std::size_t> parts = on_subject;
        for (auto it = parts_.rbegin(); it != parts_.rend() && count > 0; ++it, --count)
            parts.insert(it->first);
        return parts;
    };
    std::vector<Positions> all;
    for (const std::set<std::size_t>& parts :
         {{}, on_subject, still_live, and_latest(20), and_latest(300), of_tool, and_latest(unused)}) {
        const Positions guess = with_what_they_need(parts);
        if (std::ranges::none_of(all, [&](const Positions& earlier) { return std::ranges::includes(earlier, guess); }))
            all.push_back(guess);
    }
    return all;
}

} // namespace mpitcheck::reproduce
