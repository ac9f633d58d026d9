// The services that a debugger gives to a queue library, here from a rank that gdb has stopped.
#pragma once

#include "harness/caselib/debugger/gdb.hpp"
#include "plugins/msgq/interface.hpp"

#include <list>

namespace mpitcheck::msgq {

struct mqs::Type {
    Image* image;
    std::string name; ///< as gdb knows it
};

struct mqs::Image {
    debugger::Gdb* gdb;
    void* info = nullptr; ///< the library's own
    std::list<Type> types;
    std::vector<std::string> unknown_types, unknown_fields; ///< that the library has asked for
};

struct mqs::Process {
    Image image;
    int rank = 0;
    void* info = nullptr;
};

extern const mqs::BasicCallbacks basic_callbacks;
extern const mqs::ImageCallbacks image_callbacks;
extern const mqs::ProcessCallbacks process_callbacks;

} // namespace mpitcheck::msgq
