// The calls of one rank as data, read from the lines that the SDK writes.
//
// A line is SERIAL|DEPTH|FUNCTION|RESULT|ARGUMENT|..., and an argument is a value with facts, separated by commas.
// Bytes that would disturb this are written as %XX. A value is a number, the name of a constant, NULL, #HEX for a
// handle, "TEXT, & for any other address, or ? for what could not be kept. A call has one line as it begins, without a
// result, and another once it has returned. A line !|CALL|ACTUAL|SUBJECT|CONDITION marks a finding.
#pragma once

#include "harness/model/signature.hpp"

#include <cstdint>

namespace mpitcheck {

struct Argument {
    std::string value;
    /// Of an index: the name, the datatype and the class. Of a variable's value: its size and its bytes. Of a bound
    /// object: its stem. Of an array of requests: those.
    std::vector<std::string> facts;
    std::vector<std::size_t> objects; ///< what it refers to, as positions in Trace::objects

    const std::string& fact(std::size_t position) const;
};

struct Call {
    std::int64_t serial = 0;
    int depth = 0; ///< above 0 inside a callback
    std::string function;
    std::string result; ///< empty if it did not return
    std::vector<Argument> arguments;
    const Signature* signature = nullptr;

    /// A plain number for a function without a signature.
    const Formal& formal(std::size_t position) const;
    bool of_tool() const { return function.starts_with("MPI_T_"); }
    bool succeeded() const { return result == "MPI_SUCCESS"; }
};

struct TracedObject {
    Sort sort = Sort::memory;
    int creator = -1;     ///< a position in Trace::calls, if it is there
    std::string constant; ///< the predefined handle that it holds, so that its address can be passed
    std::string datatype; ///< of the variable, if it is a handle to one
};

struct Mark {
    std::size_t calls_before = 0;
    std::string call, actual, subject;
    std::string condition; ///< see sdk::holds_in_c
};

struct Trace {
    std::vector<Call> calls;
    std::vector<TracedObject> objects;
    std::vector<Mark> marks;
};

/// Passes over lines that are malformed, as the last one is when a process is killed.
Trace parse_trace(const std::vector<std::string>& lines);

/// The file of a launch that has all the calls of a rank's own thread.
std::string trace_file(int rank);

} // namespace mpitcheck
