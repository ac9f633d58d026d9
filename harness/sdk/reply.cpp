#include "harness/sdk/reply.hpp"

#include "harness/model/text.hpp"
#include "harness/sdk/context.hpp"

namespace mpitcheck::sdk {

Answers answers_for(std::string_view call, CallState state)
{
    state.claims_mpi4 = claims("4.0");
    return answers_to(call.substr(0, call.find('(')), state);
}

Legality legality_of(std::string_view call, const CallState& state, int code)
{
    return answers_for(call, state).judge(class_name(code)).legality;
}

bool is_refusal(std::string_view call, int code)
{
    return is_tool_error(code) &&
           mpitcheck::is_refusal(call, class_name(code), claims("4.0"), case_state().tool == ToolUse::opened);
}

const char* last_function()
{
    return context().call;
}

CallState state_of(const Pvar& pvar, Arguments arguments)
{
    return {{pvar.readonly, pvar.continuous, pvar.atomic, Running::no}, arguments};
}

bool expect_answer(const Answers& answers, int code, Here here)
{
    const std::string name = class_name(code);
    const Answers::Code judged = answers.judge(name);
    under(judged.rule);
    switch (judged.legality) {
    case Legality::right: return expect_named(name, {name}, here);
    case Legality::wrong: return expect_named(name, answers.right_codes(), here);
    case Legality::discouraged: tally_call(name); return warn(join(answers.right_codes(), " or "), name, "", here);
    case Legality::excused: note_refusal(code);
    }
    return false;
}

bool call_and_expect(const Answers& answers, const std::function<int()>& call, Here here)
{
    under(answers.rule, nullptr, answers.misuse);
    return expect_answer(answers, call(), here);
}

} // namespace mpitcheck::sdk
