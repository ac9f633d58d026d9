// A command in the form that exec and posix_spawn take.
#pragma once

#include <string>
#include <vector>

namespace mpitcheck {

/// It points into `words`, which those calls do not change, and ends in a null pointer.
inline std::vector<char*> argument_vector(const std::vector<std::string>& words)
{
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (const std::string& word : words)
        pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace mpitcheck
