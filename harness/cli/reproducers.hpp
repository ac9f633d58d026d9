// Makes a C program for a cause of a stored run: runs its case again with a full trace, and shortens that by building
// and running ever shorter programs. Without the target, it makes do with a trace that the run has kept.
#pragma once

#include "harness/report/explain.hpp"
#include "harness/reproduce/search.hpp"
#include "harness/schedule/trials.hpp"

namespace mpitcheck {

class ReproducerMaker : boost::noncopyable {
public:
    /// The programs go to `directory`, which exists.
    ReproducerMaker(const Run& run, const Catalogue& catalogue, const fs::path& directory);
    ~ReproducerMaker();

    /// Writes NAME.c, unless no program can be made.
    Generated make(const Cause& cause, const std::string& name);

private:
    Generated make_for_first_subject(const Cause& cause, const std::string& name);
    reproduce::Failure trace_anew(const Cause& cause) const;
    reproduce::Failure stored_failure(const Cause& cause) const;
    bool shows(const reproduce::Failure& failure, const CaseResult& result, const std::string& source,
               const reproduce::Form& form);
    Settings env_for(const CaseResult& result, const reproduce::Form& form) const;

    const Run& run_;
    const Catalogue& catalogue_;
    fs::path directory_, scratch_;
    std::optional<Target> target_; ///< if this copy of mpitcheck has it, for the same library
    TargetPlan plan_;
    std::optional<Trials> trials_;
    std::string compiler_trouble_;
    int builds_ = 0; ///< that succeeded, for the current cause
};

} // namespace mpitcheck
