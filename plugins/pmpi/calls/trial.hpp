// One play of a workload, in which each function is called by the name that the caller chooses.
//
// All ranks make the same trials, and each gets the same result. They agree on it through files.
#pragma once

#include "harness/caselib/workloads/catalogue.hpp"
#include "harness/caselib/workloads/functions/twists.hpp"

#include <optional>
#include <set>

namespace mpitcheck::pmpi {

/// A crash or hang that is not yet known to depend on the name only warns, under this rule.
constexpr const char* ends_rule = "pmpi.workload.ends";

/// A workload with its ordinary calls, or with the large-count form of each that has one.
struct Script {
    const workloads::Workload* workload;
    bool large_counts = false;
    workloads::Twist twist = workloads::Twist::none;

    std::string name() const;
};

/// Is told of each call of a trial that goes by its MPI name.
class CallWatcher {
public:
    virtual ~CallWatcher() = default;
    virtual void before(const char* function) = 0;
    virtual void after(const char* function) = 0;
};

struct Trial {
    Script script;
    std::function<bool(const std::string& function)> shifts;
    std::string subject; ///< of a crash or hang
    const char* rule = ends_rule;
    CallWatcher* watcher = nullptr;
};

struct TrialResult {
    bool died = false;     ///< in an earlier process, which has recorded that
    bool declined = false; ///< a call of MPI_T was refused as the standard allows
    std::string failure;   ///< the wrong result or code, in words that are the same in every run
    int checks = 0;
    bool has_large_forms = false;
    std::vector<std::string> functions; ///< in the order of their first call

    bool works() const { return !died && failure.empty(); }
    std::string trouble() const { return died ? "a crash or hang" : failure; }
};

TrialResult play(const Trial& trial);

struct Twisting {
    std::vector<workloads::Twist> twists;
    std::optional<std::set<std::string>> only; ///< the functions that are worth a twist, if not all are
};
/// All twists that change arguments.
Twisting every_argument();

/// Calls `body` on each workload of the family that this library and rank count allow. If its result says that there
/// are large-count forms, it is called again with those; and then under each twist that a function of it has not had,
/// until its result says that the library has died.
void for_each_script(workloads::Family family, const std::function<TrialResult(const Script&)>& body,
                     const Twisting& twisting);

/// The families, by the last part of their case ids.
const std::vector<std::pair<const char*, workloads::Family>>& families();

/// Records the functions as one text, on rank 0.
void record_functions(const std::string& name, const std::set<std::string>& functions);

} // namespace mpitcheck::pmpi
