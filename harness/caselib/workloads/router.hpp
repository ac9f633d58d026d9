// Chooses, call by call, which entry point of a function a workload uses. A function goes by its MPI name here.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::workloads {

// The place of an argument, while its call is being made.
struct Argument {
    void* place;
    std::size_t size;

    template <class T>
    T& as() const
    {
        return *static_cast<T*>(place);
    }
};

// Is asked about the calls that workloads make on this thread, for as long as it lives.
class Router : boost::noncopyable {
public:
    Router();
    virtual ~Router();

    // Whether `large_form`, such as MPI_Send_c, is to be called in place of the ordinary one.
    virtual bool takes(const char* large_form) = 0;
    // Comes before each call. True sends it to the PMPI name.
    virtual bool shifts(const char* function) = 0;
    // Makes the call by `make`, with whatever it has put in the place of the arguments.
    virtual int call(const char* /*function*/, std::span<Argument> /*arguments*/, const std::function<int()>& make)
    {
        return make();
    }
    // `code` means nothing for the few functions that return no code.
    virtual void returned(const char* function, int code) = 0;
};

// While this lives, no router changes a call: for those whose data the workload itself depends on.
class AsWritten : boost::noncopyable {
public:
    AsWritten();
    ~AsWritten();
};

struct CallFailed : std::runtime_error {
    CallFailed(const std::string& failed_call, int result);

    std::string call;
    int code;
};

} // namespace mpitcheck::workloads
