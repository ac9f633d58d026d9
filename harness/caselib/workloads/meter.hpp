// Reads pvars by name through a session of its own, whatever their numeric type and whether or not they must be
// started. What it gives are the library's readings: compare differences, since few of them begin at zero.
#pragma once

#include <mpitcheck/inventory.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace mpitcheck::workloads {

// The pvars that can be used now. Where a timer and a counter share a name, the timer.
std::map<std::string, sdk::Pvar> available_pvars();

class Meter : boost::noncopyable {
public:
    Meter();
    ~Meter();

    // Binds the pvar, to MPI_COMM_WORLD if to anything, and starts it. `key` is its name from here on.
    void add(const std::string& key, const sdk::Pvar& pvar);
    bool has(const std::string& key) const { return handles_.contains(key); }

    std::vector<std::uint64_t> read_all(const std::string& key) const;
    std::uint64_t read(const std::string& key) const { return read_all(key).at(0); }
    double read_real(const std::string& key) const;

private:
    struct Handle {
        MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        int count = 0;
    };
    template <class Number>
    std::vector<Number> read_as(const std::string& key) const;

    MPI_Comm world_ = MPI_COMM_WORLD; // a pvar is bound by the address of a handle
    MPI_T_pvar_session session_ = MPI_T_PVAR_SESSION_NULL;
    std::map<std::string, Handle> handles_;
};

// For a case without a lifecycle: opens MPI_T and MPI, and closes both unless the case has already.
class OwnWorld : boost::noncopyable {
public:
    OwnWorld();
    ~OwnWorld();

    void close();

private:
    bool open_ = false;
};

} // namespace mpitcheck::workloads
