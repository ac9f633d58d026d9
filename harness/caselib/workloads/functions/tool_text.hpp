// A string that a function of MPI_T gives.
#pragma once

#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {

class ToolText {
public:
    char* data() { return text_.data(); }
    int* room() { return &length_; }

    // Whether it is not empty, and has the length that the call reported, which counts the null.
    bool is_whole() const { return text_.front() != '\0' && length_ == std::ssize(std::string_view(text_.data())) + 1; }

private:
    static constexpr int size = 1024;

    std::array<char, size> text_{};
    int length_ = size;
};

} // namespace mpitcheck::workloads
