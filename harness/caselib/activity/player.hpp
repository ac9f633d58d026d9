// Plays the catalogue of workloads for the cases of pvars and events. While MPI is not active, nothing is played.
#pragma once

#include "harness/caselib/common/phases.hpp"
#include "harness/caselib/workloads/catalogue.hpp"

#include <map>

namespace mpitcheck::sdk {

using workloads::Catalogued;
using Workloads = std::vector<const Catalogued*>;

/// The workloads that affect each pvar or event type, by its index. One that could not be watched has no entry.
using Activity = std::map<int, Workloads>;

/// The case plays workloads: on two ranks unless --np says otherwise, with time for the whole catalogue.
Trait with_traffic();
/// The same, and it also runs as PATH_before_init and PATH_after_finalize, where nothing is played.
Trait every_phase_with_traffic();

/// The rules for a workload that ends badly, without a tool and under one, or gives a wrong result.
Trait workload_rules();

/// All ranks: whether `mine` is true on each. Skips if a rank has left the case.
bool true_on_all_ranks(bool mine);

/// All ranks: the workloads that run on this library while no tool watches. Each process tries them once.
const Workloads& working_workloads();

/// All ranks: plays each of those between `before` and `after`, while no rank is in another. The calls
/// that `after_call` makes are not judged.
void play_catalogue(const std::function<void()>& before, const std::function<void(const Catalogued&)>& after,
                    const workloads::AfterCall& after_call = {});

/// All ranks: runs `lead` on rank 0 and then on rank 1, while the others wait to join in its workloads. So what a
/// rank plays can depend on what it finds.
void take_turns(const std::function<void()>& lead);

/// For the rank whose turn it is.
void play_together(const Workloads& list);

/// Plays those that need no other rank, on MPI_COMM_SELF.
void play_alone(const Workloads& list);

/// The first of each family.
Workloads one_per_family(const Workloads& list);
/// The first two of those, for what is played again and again: windows and files take long to make.
Workloads few_of(const Workloads& list);

/// Records the table as SUBJECT.`column`: how many workloads, and the first few by name.
void record_activity(const Entity& entity, const char* column, const Workloads& list);

} // namespace mpitcheck::sdk
