// Holds calls against harness/model/answers.hpp. For the SDK and the shipped plugins.
#pragma once

#include "harness/model/answers.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/inventory.hpp>

namespace mpitcheck::sdk {

/// For the version that the library claims. `call` is a function's name, or the text of a call of it.
Answers answers_for(std::string_view call, CallState state);
Legality legality_of(std::string_view call, const CallState& state, int code);
/// Whether the library has declined the call as it may, whatever its arguments: with MPI_T_ERR_MEMORY, for example.
bool is_refusal(std::string_view call, int code);

/// The function that this thread called last.
const char* last_function();

/// Of a variable that is known to be active, and is not running.
CallState state_of(const Pvar& pvar, Arguments arguments = Arguments::plain);

/// Checks the code of this thread's last call, unless it is excused. True if it is right.
bool expect_answer(const Answers& answers, int code, Here here = {});

/// EXPECT_ANSWER(call, state) makes the call under its rule, and checks its code.
#define EXPECT_ANSWER(call, ...) EXPECT_ANSWER_TO(#call, call, __VA_ARGS__)
/// The same, where `call` leads to the function of that name.
#define EXPECT_ANSWER_TO(function, call, ...)                                                                          \
    ::mpitcheck::sdk::call_and_expect(::mpitcheck::sdk::answers_for(function, __VA_ARGS__), [&] { return call; })
bool call_and_expect(const Answers& answers, const std::function<int()>& call, Here here = {});

} // namespace mpitcheck::sdk
