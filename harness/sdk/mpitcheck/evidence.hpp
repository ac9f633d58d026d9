// What a case can add to a finding, so that a C program can be made of it. Wrong return codes, crashes and hangs need
// none of this.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mpitcheck::sdk {

/// Identifies the MPI call of this thread that has returned last.
std::int64_t last_call();

/// Stands for the C variable that holds an argument of that call, counted from 0: an output or a handle.
std::string traced(std::int64_t call, int argument);

/// A C expression over such variables that is true unless the library has the fault. It goes with this thread's next
/// finding. Buffers start out as bytes of `filler` if it mentions that, and ints as -1.
void holds_in_c(const std::string& condition);

/// For a case that runs a list of steps: its findings from here on are at that one, counted from 1.
void at_step(int number);

/// Names the calls that the case is to stay away from, in the form of the explorer's parameter `avoid`. For "known",
/// those that kill a process by the baseline of the run. Returns them in that form.
std::string avoid(const std::string& hazards);
/// The patterns for the calls among them that are fatal under `rule` on the current subject; "" is any call.
std::vector<std::string> avoided_calls(std::string_view rule);
bool is_avoided(std::string_view rule, std::string_view call);

} // namespace mpitcheck::sdk
