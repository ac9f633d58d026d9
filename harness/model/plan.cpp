#include "harness/model/plan.hpp"

namespace mpitcheck {

bool Entry::resume_after(const std::string& subject, bool hung)
{
    // A library that dies on everything must not cost a process, or a timeout, for each of its variables.
    constexpr std::size_t max_launches = 100;
    constexpr std::size_t max_forks = 3000;
    constexpr int max_hangs = 3;
    if (subject.empty() || !fatal_subjects.insert(subject).second)
        return false;
    hangs += hung ? 1 : 0;
    return fatal_subjects.size() <= (fork ? max_forks : max_launches) && hangs <= max_hangs;
}

} // namespace mpitcheck
