// What build-probes left for one Fortran support method; that script names the forms.
#pragma once

#include <mpitcheck/decorators.hpp>

#include <array>
#include <string>

namespace mpitcheck::sdk {

inline constexpr std::array fortran_methods{"mpif_h", "mpi", "mpi_f08"};

/// Declares `fortran_probes`, a directory that build-probes has filled, to use in place of the target's own.
Trait probes_parameter();

class FortranProbes {
public:
    /// Skips the case, with the cause, if the library in use has no such method that could be built.
    explicit FortranProbes(const std::string& method);

    std::string file(const std::string& form, const char* extension) const;
    bool has(const std::string& form) const;
    /// The compiler's reason why a form is not there.
    std::string first_error(const std::string& form) const;
    /// The handle from dlopen. Only the form "routines" may need symbols that the library lacks.
    void* load(const std::string& form) const;

private:
    std::string stem_;
};

} // namespace mpitcheck::sdk
