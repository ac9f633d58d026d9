// Turns rows of like statements into loops, so that a program with hundreds of handles is still a few lines.
#pragma once

#include "harness/model/spelling.hpp"

namespace mpitcheck::reproduce {

class Loops {
public:
    /// The objects of `arrays` are elements of an array in any case.
    Loops(const std::vector<Spelled>& statements, std::set<Sort> arrays);

    /// The sorts whose objects a loop runs over, and which therefore are an array: handles[3] in place of handle3.
    const std::set<Sort>& arrays() const { return arrays_; }
    std::vector<std::string> lines() const;
    /// For code outside the loops.
    std::string text_of(const Spelled& statement) const { return text_of(statement, statement); }

private:
    /// `period` statements from `first` on, and `rounds` - 1 more rows like them.
    struct Loop {
        std::size_t first, period, rounds;
    };

    std::size_t rounds_at(std::size_t first, std::size_t period) const;
    std::string text_of(const Spelled& statement, const Spelled& in_next_round) const;

    const std::vector<Spelled>& statements_;
    std::set<Sort> arrays_;
    std::vector<Loop> loops_;
};

} // namespace mpitcheck::reproduce
