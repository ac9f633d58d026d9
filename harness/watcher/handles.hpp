// The tool gets a token in place of each session, handle, registration and event instance. No token is given out twice,
// so a stale one is known as such even after the library has reused its memory.
#pragma once

#include "harness/watcher/library.hpp"

#include <deque>
#include <functional>
#include <memory>

namespace mpitcheck::watch {

struct Handle {
    Sort sort;
    Word real = 0;                            ///< as the library knows it
    bool stand_in = false;                    ///< the library knows nothing of it, and the watcher answers its calls
    Word session = 0;                         ///< the token of that, for a pvar handle
    std::shared_ptr<const Variable> variable; ///< null if that is not known
    int count = 0;
    Word on_loss = 0; ///< the tool's handler, for a registration

    const Signature* maker = nullptr; ///< only for what the tool has to free
    const void* made_at = nullptr;
    const char* ending = nullptr; ///< once it is dead, such as "freed"
    const void* ended_at = nullptr;
};

class Handles {
public:
    /// Returns its token.
    Word add(Handle handle);
    /// Null for what is no token, and for one that has long been dead.
    Handle* find(Word token);
    bool has_given_out(Word token) const;

    /// The tokens of the live ones that are `wanted`.
    std::vector<Word> live(const std::function<bool(const Handle&)>& wanted) const;
    void end(Word token, const char* how, const void* caller);
    /// The token that the library's registration had last; 0 if there is none.
    Word token_of_registration(Word real) const;

private:
    std::map<Word, Handle> by_token_;
    std::map<Word, Word> registrations_;
    std::deque<Word> dead_;
    Word given_out_ = 0;
};

/// "a pvar handle".
const char* noun_of(Sort sort);

} // namespace mpitcheck::watch
