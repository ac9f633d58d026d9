#include "harness/reproduce/statements.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/reproduce/right_codes.hpp"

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

std::string words_for(const Finding& finding)
{
    return fmt::format("{}{}{}{}, expected {}", fault, finding.call, finding.call.empty() ? "" : " gave ",
                       finding.actual, finding.expected);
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
            need({"called_back ? MPI_SUCCESS : MPI_ERR_OTHER"});
            add_verdict_on_code("faulty", trace_.calls[failure.call.value_or(0)]);
        } else if (!failure.condition.empty()) {
            add_verdict((Spelled{"!("} += condition()) += {")"}, c_string(words_for(failure.finding)));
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

    void add_verdict(const Spelled& is_faulty, const std::string& words)
    {
        body_.push_back((Spelled{"if ("} += is_faulty) += {") {"});
        add("    puts(" + words + ");");
        add("    return 1;");
        add("}");
    }

    /// Any wrong code is a fault, but only the one that was seen is told in the finding's words.
    void add_verdict_on_code(const std::string& is_faulty, const Call& call)
    {
        const Finding& finding = failure_.finding;
        const std::string other = c_string(fmt::format("{}{} gave a wrong code", fault, call.function));
        const bool has_name = finding.actual == "MPI_SUCCESS" || (call.of_tool() && finding.actual.starts_with("MPI_"));
        // Ordinary MPI codes need not equal their class, and one without a name may differ from run to run.
        std::string words = failure_.is_death() ? other : c_string(words_for(finding));
        if (has_name)
            words = fmt::format("code == {} ? {} : {}", finding.actual, words, other);
        add_verdict({is_faulty}, words);
    }

    std::vector<Spelled> check_of(Call call)
    {
        if (failure_.callback == Failure::of_event)
            for (std::size_t i = 0; i < call.arguments.size(); ++i)
                if (const Sort sort = call.formal(i).sort; sort == Sort::instance || sort == Sort::registration)
                    call.arguments[i] = {info_of(sort).stem};
        std::vector<Spelled> lines{(Spelled{"code = "} += spell(call)) += {";"}};
        if (failure_.is_death()) {
            lines.insert(lines.begin(), {fmt::format(R"(fputs("{}{}\n", stderr);)", calling, call.function)});
            lines.push_back({fmt::format(R"(fputs("{}\n", stderr);)", returned)});
        }
        if (failure_.finding.kind == Kind::timeout) {
            lines.insert(lines.begin(), {fmt::format("alarm({}); /* ends a hang */", hang_seconds)});
            lines.push_back({"alarm(0);"});
        }
        if (failure_.in_callback()) {
            lines.insert(lines.begin(), {failure_.callback == Failure::of_event ? "if (faulty) return;"
                                                                                : "if (faulty) return MPI_SUCCESS;"});
            lines.push_back(
                {fmt::format("called_back = 1, faulty = {};", is_wrong_code(failure_.finding, call.function))});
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
        const bool opens_first = call.function == "MPI_T_init_thread" && !std::exchange(has_opened_, true);
        if (position == failure_.premise) {
            need(spell(call) += {" == " + call.result + " ? MPI_SUCCESS : MPI_ERR_OTHER"});
        } else if (fails) {
            std::ranges::copy(check_of(call), std::back_inserter(body_));
            add_verdict_on_code(is_wrong_code(failure_.finding, call.function), call);
        } else if (call.succeeded() && call.of_tool() &&
                   (opens_first || std::ranges::any_of(call.signature->formals, is_handle) || is_checked(call))) {
            need(spell(call));
        } else {
            body_.push_back(spell(call) += {";"});
        }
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
        add(phases_of_needs_.empty() ? "return 0;" : "return status;");
    }

    const Failure& failure_;
    const Trace& trace_;
    Speller speller_;
    Standing standing_;
    std::vector<Spelled> body_, in_callback_;
    std::set<Standing::Phase> phases_of_needs_;
    bool has_opened_ = false;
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
                              : mentions(output, words_for(failure.finding));
}

} // namespace mpitcheck::reproduce
