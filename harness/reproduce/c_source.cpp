// What surrounds the statements: includes, helpers, callbacks and declarations.
#include "harness/reproduce/c_source.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/reproduce/loops.hpp"

#include <algorithm>

namespace mpitcheck::reproduce {
namespace {

constexpr const char* need_macro =
    R"(#define NEED(call) if ((call) != MPI_SUCCESS) { puts("cannot try, since this fails: " #call); status = 77; goto end; }
)";

constexpr const char* guarded_function =
    R"(/* Room, or a copy, that ends right before a page which cannot be touched. */
static void *guarded(const void *value, size_t size)
{
    size_t page = sysconf(_SC_PAGESIZE), room = (size / page + 1) * page;
    char *end = (char *)mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + room;
    mprotect(end, page, PROT_NONE);
    return value ? memcpy(end - size, value, size) : end - size;
}
)";

constexpr const char* tool_error_function = R"(static int is_tool_error(int code)
{
#if MPI_VERSION >= 4
    if (code == MPI_T_ERR_NOT_SUPPORTED) return 1;
#endif
    return code == MPI_T_ERR_INVALID || code == MPI_T_ERR_INVALID_INDEX || code == MPI_T_ERR_INVALID_ITEM ||
        code == MPI_T_ERR_INVALID_HANDLE || code == MPI_T_ERR_INVALID_SESSION || code == MPI_T_ERR_INVALID_NAME ||
        code == MPI_T_ERR_NOT_INITIALIZED || code == MPI_T_ERR_CANNOT_INIT || code == MPI_T_ERR_MEMORY ||
        code == MPI_T_ERR_OUT_OF_HANDLES || code == MPI_T_ERR_OUT_OF_SESSIONS || code == MPI_T_ERR_CVAR_SET_NOT_NOW ||
        code == MPI_T_ERR_CVAR_SET_NEVER || code == MPI_T_ERR_PVAR_NO_WRITE || code == MPI_T_ERR_PVAR_NO_STARTSTOP ||
        code == MPI_T_ERR_PVAR_NO_ATOMIC;
}
)";

constexpr const char* full_record = "struct heard { int calls, turn; MPI_T_event_registration registration; "
                                    "MPI_T_cb_safety strictest, laxest; };\n";
constexpr const char* note_function =
    R"(static void note(struct heard *it, MPI_T_event_registration registration, MPI_T_cb_safety safety, int calls)
{
    if (it < heards || it >= heards + sizeof heards / sizeof *heards) { ++strangers; return; }
    if (calls && (!it->calls || safety < it->laxest)) it->laxest = safety;
    if (calls && (!it->calls || safety > it->strictest)) it->strictest = safety;
    it->calls += calls, it->turn = ++turns, it->registration = registration;
}
)";

std::string indented(const std::vector<std::string>& lines)
{
    std::string text;
    for (const std::string& line : lines)
        text += (line == "end:" ? "" : "    ") + line + '\n';
    return text;
}

class Writer {
public:
    Writer(const Failure& failure, const Statements& statements)
        : failure_(failure), trace_(failure.trace), speller_(statements.speller), body_(statements.of_main),
          in_callback_(statements.of_callback)
    {
    }

    std::string source() const
    {
        const bool keeps_records = mentions(failure_.condition, "strangers") || mentions(failure_.condition, "$.");
        const Loops loops(body_, keeps_records ? std::set{Sort::user_data} : std::set<Sort>{});
        const std::string body = indented(with_preparations(loops.lines()));
        const std::string callbacks = callbacks_for(body, loops, keeps_records);
        const std::string code = callbacks + body;
        std::string text = "#include <mpi.h>\n#include <stdio.h>\n";
        if (mentions(code, "guarded(") || mentions(code, "cmp(") || mentions(code, "memset("))
            text += "#include <string.h>\n";
        text += mentions(code, "guarded(") ? "#include <sys/mman.h>\n" : "";
        text += mentions(code, "guarded(") || mentions(code, "alarm(") ? "#include <unistd.h>\n\n" : "\n";
        text += mentions(code, "NEED(") ? std::string(need_macro) + '\n' : "";
        text += mentions(code, "guarded(") ? std::string(guarded_function) + '\n' : "";
        text += mentions(code, "is_tool_error(") ? std::string(tool_error_function) + '\n' : "";
        const std::vector<std::string> variables = declarations(loops, code);
        if (!callbacks.empty() || mentions(code, "&heard")) {
            text += keeps_records ? full_record : mentions(code, "&heard") ? "struct heard { int calls; };\n" : "";
            for (const std::string& line : variables)
                text += (line.starts_with("static") || line.starts_with("enum") ? "" : "static ") + line + '\n';
            return text + '\n' + callbacks + "\nint main(void)\n{\n" + body + "}\n";
        }
        return text + "int main(void)\n{\n" + indented(variables) + (variables.empty() ? "" : "\n") + body + "}\n";
    }

private:
    /// What is known to be needed only once all the calls are spelled.
    std::vector<std::string> with_preparations(std::vector<std::string> lines) const
    {
        const auto start = std::ranges::find_if(lines, [](const std::string& it) {
            return glob_match_any({"MPI_Init(*", "MPI_Init_thread(*"}, it);
        });
        if (speller_.variables().contains("rank") && start != lines.end())
            lines.insert(start + 1, {"MPI_Comm_rank(MPI_COMM_WORLD, &rank);", "MPI_Comm_size(MPI_COMM_WORLD, &size);"});
        for (const auto& [name, variable] : speller_.variables())
            if (variable.own && variable.elements > 0 && mentions(failure_.condition, "filler"))
                lines.insert(lines.begin(), fmt::format("memset({0}, filler, sizeof {0});", name));
        return lines;
    }

    std::string callbacks_for(const std::string& body, const Loops& loops, bool keeps_records) const
    {
        constexpr const char* last = "MPI_T_cb_safety safety, void *data)\n{\n";
        const auto noting = [&](int calls) {
            return keeps_records ? fmt::format("    note(data, registration, safety, {});\n", calls) : "";
        };
        std::string failing;
        for (const Spelled& line : in_callback_)
            failing += "    " + loops.text_of(line) + '\n';
        std::string text = keeps_records ? note_function : "";
        if (mentions(body, "on_event") || failure_.callback == Failure::of_event) {
            text += "static void on_event(MPI_T_event_instance instance, MPI_T_event_registration registration, ";
            text += last + noting(1) + (failure_.callback == Failure::of_event ? failing : "") + "}\n";
        }
        if (failure_.callback == Failure::of_finalize)
            text += "static int on_finalize(MPI_Comm comm, int key, void *value_of_key, void *state)\n{\n" + failing +
                    "    return MPI_SUCCESS;\n}\n";
        if (mentions(body, ", on_free)"))
            text += fmt::format("static void on_free(MPI_T_event_registration registration, {}{}}}\n", last, noting(1));
        for (const auto& [object, name] : speller_.objects())
            if (name.sort == Sort::loss_handler)
                text += fmt::format(
                    "static void {}(MPI_Count count, MPI_T_event_registration registration, int source, {}{}}}\n",
                    name.text(), last, noting(0));
        return text;
    }

    std::vector<std::string> declarations(const Loops& loops, const std::string& code) const
    {
        std::map<std::string, std::vector<std::string>> by_type;
        std::map<Sort, std::pair<int, std::string>> arrays; ///< the highest number, and the initializers
        for (const auto& [object, name] : speller_.objects()) {
            const std::string& constant = trace_.objects[object].constant;
            if (loops.arrays().contains(name.sort)) {
                arrays[name.sort].first = std::max(arrays[name.sort].first, name.number);
                arrays[name.sort].second += constant.empty() ? "" : fmt::format("[{}] = {}, ", name.number, constant);
            } else if (name.sort != Sort::loss_handler) {
                by_type[info_of(name.sort).type].push_back(name.text() + (constant.empty() ? "" : " = " + constant));
            }
        }
        for (const auto& [sort, array] : arrays)
            by_type[info_of(sort).type].push_back(fmt::format("{}s[{}]{}", info_of(sort).stem, array.first + 1,
                                                              array.second.empty() ? "" : " = {" + array.second + "}"));
        for (const auto& [name, variable] : speller_.variables()) {
            if (variable.elements > 0)
                by_type["static " + variable.type].push_back(fmt::format("{}[{}]", name, variable.elements));
            else
                by_type[variable.type].push_back(name + (variable.own && variable.type == "int" ? " = -1" : ""));
        }
        for (const auto& [use, name] : {std::pair{"code = ", "code"},
                                        {"called_back = ", "called_back, faulty"},
                                        {"return status", "status = 0"},
                                        {"&started", "started, ended"},
                                        {"++strangers", "turns, strangers"},
                                        {"&keyval", "keyval"}})
            if (mentions(code, use))
                by_type["int"].emplace_back(name);
        std::vector<std::string> lines;
        if (mentions(failure_.condition, "filler"))
            lines.emplace_back("enum { filler = 0xa5 };");
        for (const auto& [type, names] : by_type)
            lines.push_back(fmt::format("{} {};", type, join(names, ", ")));
        return lines;
    }

    const Failure& failure_;
    const Trace& trace_;
    const Speller& speller_;
    const std::vector<Spelled>&body_, &in_callback_;
};

} // namespace

std::string c_source(const Failure& failure, const Positions& calls, const Form& form)
{
    return Writer(failure, statements_for(failure, calls, form)).source();
}

std::string source_that_uses(const std::vector<std::string>& constants)
{
    std::vector<std::string> lines;
    lines.reserve(constants.size());
    for (const std::string& constant : constants)
        lines.push_back(fmt::format(R"(printf("%s is %lld\n", {}, (long long){});)", c_string(constant), constant));
    return fmt::format("#include <mpi.h>\n#include <stdio.h>\n\nint main(void)\n{{\n{}    return 0;\n}}\n",
                       indented(lines));
}

} // namespace mpitcheck::reproduce
