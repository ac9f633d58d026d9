#include "harness/reproduce/right_codes.hpp"

#include "harness/model/answers.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <set>

namespace mpitcheck::reproduce {
namespace {

using Codes = std::set<std::string>;

const std::string success = "MPI_SUCCESS";
const std::string any_tool_error(Answers::any_tool_error);

/// A finding does not record the state of its call, but its rule tells which it can have been.
std::vector<Answers> answers_under(const std::string& rule, const std::string& function)
{
    using enum Arguments;
    std::vector<CallState> states{{.openings = Openings()}};
    for (const Arguments arguments : {plain, unknown_name, bad_index, foreign_session, guessed_value, all_with_work,
                                      all_already_done, all_unchangeable})
        for (const VariableState& variable :
             {VariableState(), {.readonly = true}, {.continuous = true}, {.atomic = false}})
            states.push_back({variable, arguments});
    const auto answers_in = [&](CallState state) {
        // These two leave out codes that a header may lack, and allow for a variable that has gone inactive.
        state.claims_mpi4 = state.mpi_is_active = false;
        return answers_to(function, state);
    };
    std::vector<Answers> fitting;
    for (const CallState& state : states)
        if (Answers answers = answers_in(state); answers.rule == rule || answers.code_rule == rule)
            fitting.push_back(std::move(answers));
    return fitting.empty() ? std::vector{answers_in({})} : fitting;
}

Codes in_place_of_a_death(const Finding& finding, const std::string& function)
{
    if (finding.level == Level::robustness && function.starts_with("MPI_T_"))
        return {any_tool_error};
    Codes codes;
    for (const Answers& answers : answers_under(finding.rule, function))
        for (const Answers::Code& code : answers.codes)
            if (code.legality != Legality::wrong && code.name != "MPI_T_ERR_MEMORY" &&
                code.name != "MPI_T_ERR_CANNOT_INIT")
                codes.emplace(code.name);
    return codes;
}

Codes in_place_of_a_code(const Finding& finding)
{
    Codes codes;
    for (const std::string& word : words_in(finding.expected, "_"))
        if (word == success || glob_match("MPI_*ERR_*", word))
            codes.insert(word);
    // The standard names no code for one finalization too many.
    if (finding.actual == success && (codes.empty() || finding.rule == "init.finalize.excess"))
        return {any_tool_error};
    return codes.empty() ? Codes{success, any_tool_error} : codes;
}

} // namespace

std::string is_wrong_code(const Finding& finding, const std::string& function)
{
    Codes codes = finding.kind == Kind::wrong ? in_place_of_a_code(finding) : in_place_of_a_death(finding, function);
    const bool takes_any = codes.contains(any_tool_error);
    std::vector<std::string> tests;
    for (const std::string& code : codes)
        if (!takes_any || !code.starts_with(any_tool_error))
            tests.push_back("code != " + code);
    if (!takes_any)
        return join(tests, " && ");
    tests.emplace_back("!is_tool_error(code)");
    return finding.actual.starts_with(any_tool_error)
               ? "code == " + finding.actual + " || (" + join(tests, " && ") + ")"
               : join(tests, " && ");
}

} // namespace mpitcheck::reproduce
