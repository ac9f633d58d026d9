// Starting a program.
#pragma once

#include <csignal>
#include <string>
#include <system_error>
#include <vector>

#include <spawn.h>
#include <unistd.h>

namespace mpitcheck {

/// For exec and its like. It points into `words`, and ends in a null pointer.
inline std::vector<char*> argument_vector(const std::vector<std::string>& words)
{
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (const std::string& word : words)
        pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

/// The program gets `descriptor` as each of its `streams`, no blocked signals, and the default action for SIGPIPE.
/// Throws std::system_error.
inline pid_t spawn(const std::vector<std::string>& command, int descriptor, const std::vector<int>& streams)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const int stream : streams)
        posix_spawn_file_actions_adddup2(&files, descriptor, stream);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t child = -1;
    const int error =
        posix_spawnp(&child, command[0].c_str(), &files, &attributes, argument_vector(command).data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
    return child;
}

} // namespace mpitcheck
