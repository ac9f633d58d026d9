#include "plugins/mpit-explore/model.hpp"

namespace mpitcheck::explore {

int Described::bind() const
{
    return area == &pvar_area() ? as_pvar().bind : area == &cvar_area() ? as_cvar().bind : as_event().bind;
}

Model& model()
{
    // Never destroyed: a program that ends early leaves objects which can no longer be freed.
    static auto* const only = new Model;
    return *only;
}

Reply::Reply(std::string_view text, const CallState& state, const std::string& rule, const std::function<int()>& call)
    : function_(text.substr(0, text.find('('))),
      rule_(rule), state_{state.variable, state.arguments, model().tool, model().tool.phase == MpiPhase::active},
      scope_(answers().rule), code_(is_avoided(answers().rule, function_) ? avoided : call())
{
    // This is what a function gives that the library lacks.
    if (code_ == MPI_ERR_UNSUPPORTED_OPERATION)
        code_ = avoided;
}

Answers Reply::answers() const
{
    Answers answers = answers_for(function_, state_);
    if (!rule_.empty())
        answers.rule = answers.code_rule = rule_;
    return answers;
}

bool Reply::succeeded(const Described* variable, Here here) const
{
    if (code_ == avoided)
        return false;
    if (variable && is_tool_error(code_) && (code_ == MPI_T_ERR_INVALID_INDEX || may_be_inactive(*variable))) {
        CallState inactive = state_;
        inactive.variable.may_be_inactive = true;
        if (legality_of(function_, inactive, code_) == Legality::excused)
            return false;
    }
    return expect_answer(answers(), code_, here) && code_ == MPI_SUCCESS;
}

bool Reply::was_refused() const
{
    return is_tool_error(code_) && code_ != MPI_T_ERR_INVALID_INDEX && !declined() &&
           legality_of(function_, state_, code_) != Legality::wrong;
}

bool may_be_inactive(const Described& variable)
{
    const Aside aside;
    Entity now;
    return model().tool.phase == MpiPhase::after || query(*variable.area, variable.index, now) != MPI_SUCCESS;
}

bool has_read(const Reply& reply, const Described& variable, const GuardedBuffer& value)
{
    const std::int64_t call = last_call();
    if (!reply.succeeded(&variable))
        return false;
    if (!value.intact())
        holds_in_c(fmt::format("((unsigned char *){})[{}] == filler",
                               traced(call, variable.area == &pvar_area() ? 2 : 1), value.size()));
    return value.expect_intact();
}

void about(const Described& variable, const std::function<void()>& body)
{
    with_subject(variable.subject, [&] {
        variable.name_datatype_in_findings();
        body();
    });
}

} // namespace mpitcheck::explore
