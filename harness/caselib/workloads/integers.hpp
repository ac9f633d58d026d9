// Integers that an MPI call reads or fills, in whichever type it takes them: int in its ordinary form, and MPI_Count
// or MPI_Aint in its large-count form.
#pragma once

#include <initializer_list>
#include <vector>

namespace mpitcheck::workloads {

class Integers {
public:
    explicit Integers(const std::vector<int>& values)
        : ints_(values), longs_(values.begin(), values.end()), long_longs_(values.begin(), values.end())
    {
    }
    Integers(std::initializer_list<int> values) : Integers(std::vector<int>(values)) {}

    operator int*() { return hand_out(Type::of_int, ints_); }
    operator long*() { return hand_out(Type::of_long, longs_); }
    operator long long*() { return hand_out(Type::of_long_long, long_longs_); }

    // As the latest call left the first of them.
    long long value() const
    {
        return used_ == Type::of_int ? ints_.front() : used_ == Type::of_long ? longs_.front() : long_longs_.front();
    }

private:
    enum class Type { of_int, of_long, of_long_long };

    template <class Integer>
    Integer* hand_out(Type type, std::vector<Integer>& values)
    {
        used_ = type;
        return values.data();
    }

    std::vector<int> ints_;
    std::vector<long> longs_;
    std::vector<long long> long_longs_;
    Type used_ = Type::of_int;
};

// What an output holds before its call. No call gives it.
constexpr int unset = -7777;

} // namespace mpitcheck::workloads
