#include "harness/reproduce/statements.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck::reproduce {
namespace {

constexpr const char* calling = "calling ";
constexpr const char* returned = "it returned";
constexpr const char* fault = "FAULT: ";
constexpr int hang_seconds = 5;

Speller::Style style_of(const Failure& failure, const Positions& calls, const Form& form)
{
    Speller::Style style{form.by_name, form.guarded, failure.finding.rank, failure.ranks, failure.outputs};
    Standing standing;
    Positions all = calls;
    if (failure.in_callback())
        all.push_back(failure.call.value_or(0));
    for (const std::size_t position : all) {
        const Call& call = failure.trace.calls[position];
        for (std::size_t i = 0; i < call.arguments.size(); ++i) {
            for (const std::size_t object : call.arguments[i].objects) {
                const bool creates = call.formal(i).role == Role::created;
                if (creates && !failure.outputs.contains({call.serial, i}) && !info_of(call.formal(i).sort).release)
                    style.unused.insert(object);
                if (!creates)
                    style.unused.erase(object);
                if (!creates && standing.things[object].life == Standing::ended)
                    style.stale.insert(object);
            }
        }
        if (call.succeeded())
            standing.apply(call, failure.trace);
    }
    return style;
}

class StatementWriter {
public:
    StatementWriter(const Failure& failure, const Positions& calls, const Form& form)
        : failure_(failure), trace_(failure.trace), speller_(trace_, style_of(failure, calls, form))
    {
        for (const std::size_t position : calls)
            add_call(position);
        if (failure.in_callback()) {
            in_callback_ = check_of(trace_.calls[failure.call.value_or(0)]);
            if (!failure.is_death())
                add_verdict({"faulty"});
        } else if (!failure.condition.empty()) {
            add_verdict((Spelled{"!("} += condition()) += {")"});
        }
        add_closing();
    }

    Statements statements() const { return {speller_, body_, in_callback_}; }

private:
    void add(const std::string& line) { body_.push_back({line}); }

    Spelled spell(const Call& call)
    {
        Spelled spelled = speller_.call(call);
        for (const std::string& lookup : speller_.lookups())
            need({lookup});
        return spelled;
    }

    void need(const Spelled& call)
    {
        body_.push_back((Spelled{"NEED("} += call) += {");"});
        phases_of_needs_.insert(standing_.phase);
    }

    void add_verdict(const Spelled& is_faulty)
    {
        const Finding& finding = failure_.finding;
        const std::string text = fmt::format("{}{}{}{}, expected {}", fault, finding.call,
                                             finding.call.empty() ? "" : " gave ", finding.actual, finding.expected);
        body_.push_back((Spelled{"if ("} += is_faulty) += {") {"});
        add("    puts(" + c_string(text) + ");");
        add("    return 1;");
        add("}");
    }

    Spelled gives_wrong_code(const Call& call)
    {
        // Ordinary MPI codes need not equal their class, and one without a name may differ from run to run.
        const std::string& actual = failure_.finding.actual;
        if (actual == "MPI_SUCCESS" || actual.starts_with("MPI_T_") || (call.of_tool() && actual.starts_with("MPI_")))
            return spell(call) += {" == " + actual};
        Spelled test = (Spelled{"(code = "} += spell(call)) += {") != MPI_SUCCESS"};
        for (const std::string& word : split(failure_.finding.expected, ' '))
            if (word.starts_with("MPI_T_ERR_") && word != "MPI_T_ERR_")
                test += {" && code != " + word};
        return mentions(test.pattern, "&& code") ? test : spell(call) += {" != MPI_SUCCESS"};
    }

    std::vector<Spelled> check_of(Call call)
    {
        if (failure_.callback == Failure::of_event)
            for (std::size_t i = 0; i < call.arguments.size(); ++i)
                if (const Sort sort = call.formal(i).sort; sort == Sort::instance || sort == Sort::registration)
                    call.arguments[i] = {info_of(sort).stem};
        if (!failure_.is_death())
            return {(Spelled{"faulty |= "} += gives_wrong_code(call)) += {";"}};
        std::vector<Spelled> lines{{fmt::format(R"(fputs("{}{}\n", stderr);)", calling, call.function)},
                                   spell(call) += {";"},
                                   {fmt::format(R"(fputs("{}\n", stderr);)", returned)}};
        if (failure_.finding.kind == Kind::timeout) {
            lines.insert(lines.begin(), {fmt::format("alarm({}); /* ends a hang */", hang_seconds)});
            lines.push_back({"alarm(0);"});
        }
        return lines;
    }

    void add_call(std::size_t position)
    {
        const Call& call = trace_.calls[position];
        const bool fails = position == failure_.call;
        const auto is_handle = [](const Formal& it) { return it.role == Role::created && info_of(it.sort).release; };
        if (failure_.callback == Failure::of_finalize && call.function == "MPI_Finalize") {
            add("MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &keyval, NULL);");
            add("MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);");
        }
        if (position == failure_.premise)
            need(spell(call) += {" == " + call.result + " ? MPI_SUCCESS : MPI_ERR_OTHER"});
        else if (fails && failure_.is_death())
            std::ranges::copy(check_of(call), std::back_inserter(body_));
        else if (fails)
            add_verdict(gives_wrong_code(call));
        else if (call.succeeded() && call.of_tool() &&
                 (std::ranges::any_of(call.signature->formals, is_handle) || is_checked(call)))
            need(spell(call));
        else
            body_.push_back(spell(call) += {";"});
        if (call.succeeded() || fails || call.result.empty())
            standing_.apply(call, trace_);
        // Without the fault, that call may as well make nothing.
        for (std::size_t i = 0; fails && i < call.arguments.size(); ++i)
            if (call.formal(i).role == Role::created && !call.arguments[i].objects.empty())
                standing_.things.erase(call.arguments[i].objects.front());
        if (standing_.depth == 0)
            speller_.forget_indices();
    }

    bool is_checked(const Call& call) const
    {
        return std::ranges::count(failure_.outputs, call.serial, &Output::first) > 0;
    }

    Spelled condition()
    {
        Spelled whole;
        const std::vector<std::string> parts = split(failure_.condition, '$');
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const std::size_t dot = parts[i].find('.');
            if (i % 2 == 0)
                whole += {parts[i]};
            else
                whole += speller_.variable_of(
                    *std::ranges::find(trace_.calls, parse_integer(parts[i].substr(0, dot)), &Call::serial),
                    parse_integer(parts[i].substr(dot + 1)).value_or(0));
        }
        return whole;
    }

    void add_closing()
    {
        for (auto it = standing_.things.rbegin(); it != standing_.things.rend(); ++it) {
            const char* release = info_of(trace_.objects[it->first].sort).release;
            if (it->second.life != Standing::live || !release)
                continue;
            Spelled line{std::string(release) + ";"};
            if (const std::optional<std::size_t> session = it->second.session)
                line.names = speller_.object(*session).names;
            line.names.push_back(speller_.object(it->first).names.at(0));
            body_.push_back(line);
        }
        if (!phases_of_needs_.empty())
            add("end:");
        for (int depth = standing_.depth; depth > 0; --depth)
            add("MPI_T_finalize();");
        const bool active = standing_.phase == Standing::active;
        if (std::ranges::any_of(phases_of_needs_, [&](auto phase) { return (phase == Standing::active) != active; })) {
            add("if (MPI_Initialized(&started), MPI_Finalized(&ended), started && !ended)");
            add("    MPI_Finalize();");
        } else if (active) {
            add("MPI_Finalize();");
        }
        if (failure_.is_death() && !failure_.call)
            add(fmt::format(R"(fputs("{}exit\n", stderr);)", calling));
        add("return 0;");
    }

    const Failure& failure_;
    const Trace& trace_;
    Speller speller_;
    Standing standing_;
    std::vector<Spelled> body_, in_callback_;
    std::set<Standing::Phase> phases_of_needs_;
};

std::size_t occurrences(const std::string& text, std::string_view word)
{
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at)
        ++count;
    return count;
}

} // namespace

bool mentions(const std::string& text, std::string_view word)
{
    return text.find(word) != std::string::npos;
}

Statements statements_for(const Failure& failure, const Positions& calls, const Form& form)
{
    return StatementWriter(failure, calls, form).statements();
}

bool tells_of_fault(const Failure& failure, const std::string& output)
{
    const std::string call = failure.call ? failure.trace.calls[*failure.call].function : "exit";
    return failure.is_death() ? occurrences(output, calling + call) > occurrences(output, returned)
                              : mentions(output, fault);
}

} // namespace mpitcheck::reproduce
