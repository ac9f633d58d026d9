// What a worker says about its library and its cases before anything runs.
#pragma once

#include "harness/model/names.hpp"

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace mpitcheck {

/// Environment variables or parameters, by name.
using Settings = std::map<std::string, std::string>;

/// In the description of a library that runs under the standard ABI, ahead of its path.
constexpr const char* standard_abi_mark = "; standard ABI: ";

struct Library {
    std::string name; ///< of the target
    std::string family, version;
    std::string standard;    ///< the MPI version that it claims
    std::string description; ///< from MPI_Get_library_version
    std::string launcher;
    std::vector<std::string> preload; ///< tools in front of it, however they came to be preloaded
    std::string wrapper;              ///< the command around each rank
    bool fixture = false;             ///< the reference provider, which is no real library
    std::string path, build_id;       ///< of the file that was loaded, with links followed
    std::string built_for;            ///< the file that the target was linked with, if that is another one
    Settings variables;               ///< those of MPI and the loader that the driver and its launcher had

    bool has_standard_abi() const { return description.find(standard_abi_mark) != std::string::npos; }
};

/// Fills in family, version and fixture from the text of MPI_Get_library_version.
Library identify_library(const std::string& description);

struct Parameter {
    std::string name, fallback;
    bool integer = false;
    std::int64_t least = 0, greatest = 0;
};

/// A rule that a plugin defines. Whatever its level, it has no part in the verdict on the standard.
struct OwnRule {
    std::string id;
    Level level = Level::extension;
    std::string text;

    bool operator==(const OwnRule&) const = default;
};

struct CaseInfo {
    std::string id;
    std::string file; ///< of its plugin
    std::vector<std::string> rules;
    Lifecycle lifecycle = Lifecycle::world;
    std::vector<int> ranks{1}; ///< the counts that it runs at by default
    int min_ranks = 1, max_ranks = std::numeric_limits<int>::max();
    Settings env;
    std::vector<std::string> preload; ///< libraries of the target
    std::vector<Parameter> parameters;
    double timeout = 60;
    bool alone = false;             ///< changes the state of its process
    bool local = false;             ///< may run in a forked copy of a waiting worker
    bool scout = false;             ///< cheaply finds the subjects that would kill other cases
    bool race = false;              ///< one failure counts without confirmation
    bool auxiliary = false;         ///< runs only when named in full, or to judge another case
    std::string control;            ///< the case that takes the same steps without MPI_T
    bool invalid_call = false;      ///< it makes one on purpose, and reports compare the outcomes
    bool quick_steps = false;       ///< its time limit holds for each step
    std::string plain_case;         ///< the case that does the same without `layers`
    std::string layers;             ///< libraries on top of MPI, in words
    bool starts_job = false;        ///< it runs as one process without the launcher, and starts its ranks itself
    std::vector<OwnRule> own_rules; ///< those of `rules` that it defines

    bool cites(const std::string& rule) const;
    bool forks() const { return local || lifecycle == Lifecycle::tool || lifecycle == Lifecycle::finalized; }
};

/// The built-in case that only opens and closes a lifecycle, and so reports failures to do that.
std::string lifecycle_case(Lifecycle lifecycle);
bool is_lifecycle_case(const std::string& id);

/// Whether that function starts MPI, in either model.
bool starts_mpi(std::string_view call);

struct Description {
    Library mpi;
    std::vector<CaseInfo> cases;
    Settings refused; ///< plugin files that could not be loaded, with the cause
};

std::vector<OwnRule> own_rules_of(const std::vector<CaseInfo>& cases);

const CaseInfo* find_case(const std::vector<CaseInfo>& cases, const std::string& id);

} // namespace mpitcheck
