// Control variables: metadata, scopes and writes. Only values known to be legal are written: the current one, and the
// items of an enumeration.
#include "plugins/shared/area_cases.hpp"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <map>
#include <sstream>

using namespace mpitcheck::sdk;

namespace {

std::optional<Reading> another_legal_value(const Cvar& cvar, const Reading& current)
{
    if (cvar.datatype == MPI_INT && cvar.has_enumeration())
        for (const EnumItem& item : enumeration_items(cvar.enumeration))
            if (Reading other = current.filled_with(item.value); !other.same_as(current))
                return other;
    return std::nullopt;
}

/// A write under the rule for its code. Passes over a variable that has gone inactive.
int write(const Cvar& cvar, const CvarHandle& handle, const Reading& value)
{
    const int code = step(cvar.read_only() ? "cvar.write.read-only" : "cvar.write.refusal-code",
                          [&] { return MPI_T_cvar_write(handle, value.input().data()); });
    if (code == MPI_T_ERR_INVALID_INDEX)
        pass_over("they are inactive");
    return code;
}

void check_write(const Cvar& cvar, const CvarHandle& handle, const Reading& value)
{
    const Reading before = handle.read();
    const int code = write(cvar, handle, value);
    if (cvar.read_only()) {
        under("cvar.write.read-only");
        if (EXPECT_CLASS(code, MPI_T_ERR_CVAR_SET_NEVER, MPI_T_ERR_CVAR_SET_NOT_NOW))
            ADVISE(code == MPI_T_ERR_CVAR_SET_NEVER, "MPI_T_ERR_CVAR_SET_NEVER", class_name(code));
    } else {
        under("cvar.write.refusal-code");
        EXPECT_CLASS(code, MPI_SUCCESS, MPI_T_ERR_CVAR_SET_NOT_NOW, MPI_T_ERR_CVAR_SET_NEVER);
    }
    const Reading after = handle.read();
    if (code == MPI_SUCCESS) {
        // A second handle sees the same object only if that is a predefined one.
        const bool same_object = cvar.bind == MPI_T_BIND_NO_OBJECT || cvar.bind == MPI_T_BIND_MPI_COMM;
        const Reading elsewhere = same_object ? CvarHandle(cvar).read() : after;
        under("cvar.write.takes-effect", "MPI_T_cvar_read");
        EXPECT(after.same_as(value) && elsewhere.same_as(value), "the value just written",
               after.same_as(value) ? "another value through a second handle" : "another value",
               fmt::format("wrote {}, read {}", value.text(), (after.same_as(value) ? elsewhere : after).text()));
    } else if (!value.same_as(before)) {
        under("cvar.write.refused-unchanged");
        EXPECT(!after.same_as(value), "the old value after a refused write", "the refused value");
    }
    if (code == MPI_T_ERR_CVAR_SET_NEVER) {
        const int again = write(cvar, handle, value);
        under("cvar.write.never-is-final");
        EXPECT(again != MPI_SUCCESS, "a refusal, as before", "MPI_SUCCESS");
    }
}

void check_writes(const Cvar& cvar)
{
    if (scope_name(cvar.scope).empty())
        pass_over("their scope is unknown");
    const CvarHandle handle(cvar);
    const Reading original = handle.read();
    check_write(cvar, handle, original);
    if (const std::optional<Reading> other = another_legal_value(cvar, original)) {
        check_write(cvar, handle, *other);
        write(cvar, handle, original);
    }
}

Trait write_rules()
{
    return rule("cvar.write.refusal-code cvar.write.read-only cvar.write.takes-effect cvar.write.refused-unchanged "
                "cvar.write.never-is-final");
}

std::vector<std::string> names_in(const char* parameter)
{
    std::vector<std::string> names;
    std::istringstream list(text_param(parameter));
    for (std::string name; std::getline(list, name, ',');)
        names.push_back(name);
    return names;
}

/// Sets the listed cvars through both spellings of the environment, opens MPI_T, and checks those that exist.
void with_environment(const std::string& value, const std::function<void(const Cvar&)>& check)
{
    const std::vector<std::string> names = names_in("environment_cvars");
    for (const std::string& name : names)
        for (const char* prefix : {"", "OMPI_MCA_"})
            setenv((prefix + name).c_str(), value.c_str(), 1);
    leave_open();
    open_tool();
    const auto listed = [&](const Cvar& cvar) { return std::ranges::count(names, cvar.name) > 0; };
    sweep(some(cvars(), "cvar named in the parameter environment_cvars", listed), check);
}

} // namespace

EVERY_PHASE(cvar, metadata, rule("cvar.get-info.verbosity cvar.get-info.bind cvar.get-info.scope"))
{
    sweep(some(cvars(), "cvar"), [](const Cvar& cvar) {
        under("cvar.get-info.verbosity", "MPI_T_cvar_get_info");
        expect_constant(cvar.verbosity, verbosity_name, "verbosity");
        under("cvar.get-info.bind");
        expect_constant(cvar.bind, bind_name, "bind type");
        under("cvar.get-info.scope");
        expect_constant(cvar.scope, scope_name, "scope");
    });
}

EVERY_PHASE(cvar, constant, rule("cvar.scope.constant"))
{
    sweep(some(cvars(), "constant cvar", [](const Cvar& it) { return it.scope == MPI_T_SCOPE_CONSTANT; }),
          [](const Cvar& cvar) {
              const CvarHandle handle(cvar);
              const Reading first = handle.read();
              for (int round = 0; round < 3; ++round) {
                  stir(1);
                  const Reading later = handle.read();
                  EXPECT(later.same_as(first), "the same value as before", "another value",
                         later.text() + " after " + first.text());
              }
          });
}

// On one rank, that rank is every member of any scope.
EVERY_PHASE(cvar, write, write_rules(), local(), one_rank())
{
    sweep(some(cvars(), "unbound cvar", [](const Cvar& it) { return it.bind == MPI_T_BIND_NO_OBJECT; }), check_writes);
}

CASE(cvar, write_bound, write_rules(), alone(), one_rank())
{
    sweep(some(cvars(), "cvar that binds to an object", [](const Cvar& it) { return it.bind != MPI_T_BIND_NO_OBJECT; }),
          check_writes);
}

CASE(cvar, local_scope, rule("cvar.scope.local"), alone(), ranks({2}, 2))
{
    struct Trial {
        std::string subject;
        Cvar cvar;
        std::optional<CvarHandle> handle;
        std::optional<Reading> original, other;
    };
    std::list<Trial> trials;
    sweep(cvars(), [&](const Cvar& cvar) {
        if (cvar.scope != MPI_T_SCOPE_LOCAL || cvar.datatype != MPI_INT || !cvar.has_enumeration())
            return;
        Trial& trial = trials.emplace_back();
        trial.subject = cvar.subject, trial.cvar = cvar;
        trial.original = trial.handle.emplace(cvar).read();
        trial.other = another_legal_value(cvar, *trial.original);
    });
    std::erase_if(trials, [](const Trial& trial) { return !trial.other; });
    rendezvous();
    std::string written;
    sweep(trials, [&](const Trial& trial) {
        if (rank() == 0 && write(trial.cvar, *trial.handle, *trial.other) == MPI_SUCCESS)
            written += fmt::format("[{}={}]", trial.cvar.name, trial.other->text());
    });
    written = gather_all(written).front();
    MPI_Barrier(MPI_COMM_WORLD);
    sweep(trials, [&](const Trial& trial) {
        if (rank() == 0 ||
            written.find(fmt::format("[{}={}]", trial.cvar.name, trial.other->text())) == std::string::npos)
            return;
        const Reading now = trial.handle->read();
        EXPECT(!now.same_as(*trial.other), "its own value", "the value that rank 0 wrote");
    });
    rendezvous();
    sweep(trials, [&](const Trial& trial) {
        if (rank() == 0)
            write(trial.cvar, *trial.handle, *trial.original);
    });
    if (written.empty())
        skip("the library offers no writable local cvar with two known values");
}

CASE(cvar, writes_across_lifecycle, bare(), one_rank(), rule("cvar.write.never-is-final init.startup-cvars-early"))
{
    std::map<std::string, Reading> refused_for_good;
    std::map<std::string, bool> listed_early;
    int look = 0;
    across_lifecycle([&] {
        const bool before_init = look++ == 0;
        sweep(cvars(), [&](const Cvar& cvar) {
            if (before_init)
                listed_early[cvar.name] = true;
            if (cvar.read_only() || cvar.bind != MPI_T_BIND_NO_OBJECT || look == 3)
                return;
            const CvarHandle handle(cvar);
            const Reading value = handle.read();
            const int code = write(cvar, handle, value);
            under("cvar.write.never-is-final");
            if (const auto earlier = refused_for_good.find(cvar.name);
                earlier != refused_for_good.end() && earlier->second.same_as(value))
                EXPECT(code != MPI_SUCCESS, "a refusal, as before", "MPI_SUCCESS");
            if (code != MPI_T_ERR_CVAR_SET_NEVER)
                return;
            refused_for_good.emplace(cvar.name, value);
            under("init.startup-cvars-early", "");
            if (look == 2)
                EXPECT(listed_early[cvar.name], "a listing while it could still be set", "no listing before MPI_Init");
        });
    });
}

CASE(cvar, environment, rule("cvar.environment.read-back"), bare(), local(),
     parameter("environment_cvars", "mpi_add_procs_cutoff,MPIR_CVAR_BCAST_SHORT_MSG_SIZE,MPITCHECK_REF_EAGER_LIMIT"))
{
    with_environment("7777", [](const Cvar& cvar) { expect_equal(CvarHandle(cvar).read().text(), "7777", "value"); });
}

CASE(cvar, long_string, rule("datatype.char.count-covers"), bare(), local(),
     parameter("environment_cvars", "mpi_show_mca_params_file,MPIR_CVAR_NAMESERV_FILE_PUBDIR,MPITCHECK_REF_LABEL"))
{
    constexpr std::size_t length = 3000;
    with_environment(std::string(length, 'x'), [](const Cvar& cvar) {
        const CvarHandle handle(cvar);
        const std::size_t count = handle.buffer().size();
        const GuardedBuffer roomy(count + length + 1);
        if (MPI_T_cvar_read(handle, roomy.data()) == MPI_SUCCESS)
            EXPECT(roomy.untouched(count) && roomy.text().size() < count, "a string that fits the count",
                   roomy.untouched(count) ? "no null within the count" : "a longer string",
                   fmt::format("count {}", count));
    });
}
