#include "harness/watcher/handles.hpp"

namespace mpitcheck::watch {
namespace {

/// Tokens look like aligned addresses, in a place where there is no memory.
constexpr Word first_token = Word{0x4d} << (8 * sizeof(void*) - 8), token_step = 16;
constexpr std::size_t dead_ones_kept = 10'000;

} // namespace

Word Handles::add(Handle handle)
{
    const Word token = first_token + token_step * given_out_++;
    if (handle.sort == Sort::registration)
        registrations_[handle.real] = token;
    by_token_.emplace(token, std::move(handle));
    return token;
}

Handle* Handles::find(Word token)
{
    const auto found = by_token_.find(token);
    return found == by_token_.end() ? nullptr : &found->second;
}

bool Handles::has_given_out(Word token) const
{
    return token >= first_token && token < first_token + token_step * given_out_;
}

std::vector<Word> Handles::live(const std::function<bool(const Handle&)>& wanted) const
{
    std::vector<Word> tokens;
    for (const auto& [token, handle] : by_token_)
        if (!handle.ending && wanted(handle))
            tokens.push_back(token);
    return tokens;
}

void Handles::end(Word token, const char* how, const void* caller)
{
    Handle* const handle = find(token);
    if (!handle || handle->ending)
        return;
    handle->ending = how;
    handle->ended_at = caller;
    dead_.push_back(token);
    if (dead_.size() > dead_ones_kept) {
        by_token_.erase(dead_.front());
        dead_.pop_front();
    }
}

Word Handles::token_of_registration(Word real) const
{
    const auto found = registrations_.find(real);
    return found == registrations_.end() ? 0 : found->second;
}

const char* noun_of(Sort sort)
{
    switch (sort) {
    case Sort::session: return "a session";
    case Sort::cvar_handle: return "a cvar handle";
    case Sort::pvar_handle: return "a pvar handle";
    case Sort::enumeration: return "an enumeration";
    case Sort::registration: return "a registration";
    default: return "an event instance";
    }
}

} // namespace mpitcheck::watch
