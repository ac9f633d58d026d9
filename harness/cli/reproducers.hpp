// Makes a C program for a bug of a stored run: runs its case again with a full trace, and shortens that by building
// and running ever shorter programs. Without the target, it makes do with a trace that the run has kept.
#pragma once

#include "harness/report/explain.hpp"
#include "harness/reproduce/search.hpp"
#include "harness/schedule/trials.hpp"

namespace mpitcheck {

class ReproducerMaker : boost::noncopyable {
public:
    /// It works in a folder of `directory`, which exists.
    ReproducerMaker(const Run& run, const Catalogue& catalogue, const fs::path& directory);
    ~ReproducerMaker();

    /// A generated program, or one of `shipped` if none can be generated or only that one shows the fault.
    Program make(const Bug& bug, const std::string& name, const std::vector<Reproducer>& shipped);

private:
    struct Ran {
        bool failed = false; ///< by itself, and in time
        std::string output;
    };

    Program generate(const Cause& cause, const std::string& name);
    Program generate_for_first_subject(const Cause& cause, const std::string& name);
    Program try_shipped(const Reproducer& reproducer, const Bug& bug, const std::string& name);
    /// Fills in the outcome of a program that is not made from a trace.
    Program try_out(Program program, const Bug& bug, int ranks, const Settings& env);
    reproduce::Failure trace_anew(const Cause& cause) const;
    reproduce::Failure stored_failure(const Cause& cause) const;
    /// Nothing if it does not compile.
    std::optional<Ran> build_and_run(const std::string& source, int ranks, Settings env);
    Settings env_for(const CaseResult& result, const reproduce::Form& form) const;

    const Run& run_;
    const Catalogue& catalogue_;
    fs::path scratch_;
    std::optional<Target> target_; ///< if this copy of mpitcheck has it, for the same library
    TargetPlan plan_;
    std::optional<Trials> trials_;
    std::string compiler_trouble_;
    int builds_ = 0; ///< that succeeded, for the current cause
};

} // namespace mpitcheck
