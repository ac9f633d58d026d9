// The order in which a process has opened and closed things, as a word with a letter for each call, such as "TIFt".
// Nested openings and closings of MPI_T have no letter.
#pragma once

#include <array>
#include <string_view>

namespace mpitcheck {

struct OrderStep {
    char letter;
    std::string_view function;
};

inline constexpr std::array<OrderStep, 7> order_steps{{{'T', "MPI_T_init_thread"},
                                                       {'t', "MPI_T_finalize"},
                                                       {'I', "MPI_Init"},
                                                       {'I', "MPI_Init_thread"},
                                                       {'F', "MPI_Finalize"},
                                                       {'S', "MPI_Session_init"},
                                                       {'s', "MPI_Session_finalize"}}};

} // namespace mpitcheck
