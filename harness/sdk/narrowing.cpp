#include <mpitcheck/narrowing.hpp>

#include "harness/model/text.hpp"
#include "harness/sdk/context.hpp"

#include <algorithm>

namespace mpitcheck::sdk {
namespace {

std::mutex lock;
std::set<std::string> listed_names;

} // namespace

bool is_narrowed()
{
    return !worker_config().launch.subjects.empty();
}

void note_listed(const std::string& name)
{
    if (!is_narrowed())
        return;
    const std::scoped_lock held_lock(lock);
    listed_names.insert(name);
}

std::optional<std::string> listed_name_of(const std::string& subject)
{
    const std::scoped_lock held_lock(lock);
    for (const std::string& name : {subject, entity_name_in(subject)})
        if (!name.empty() && listed_names.contains(name))
            return name;
    return std::nullopt;
}

bool is_asked_for(const std::string& name)
{
    return !is_narrowed() || glob_match_any(worker_config().launch.subjects, name);
}

void skip_unless_asked_for(const std::vector<std::string>& names)
{
    if (is_narrowed() && std::ranges::none_of(names, is_asked_for))
        skip(concerns_no_subject);
}

Concerning::Concerning(const std::vector<std::string>& names) : before_(context().focus.concerns)
{
    if (!is_narrowed())
        return;
    std::ranges::copy_if(names, std::back_inserter(asked_for_), is_asked_for);
    context().focus.concerns = asked_for_.empty() ? nullptr : &asked_for_;
}

Concerning::~Concerning()
{
    context().focus.concerns = before_;
}

Unnarrowed::Unnarrowed() : before_(std::exchange(context().focus.unnarrowed, true)) {}

Unnarrowed::~Unnarrowed()
{
    context().focus.unnarrowed = before_;
}

} // namespace mpitcheck::sdk
