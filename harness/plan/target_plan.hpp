// Turns what the workers said and what the user asked for into the plan of each target. Pure.
#pragma once

#include "harness/model/manifest.hpp"
#include "harness/plan/baseline_file.hpp"
#include "harness/plan/selection.hpp"

namespace mpitcheck {

/// Fills in jobs, expectations and baseline of `plans`, which hold the description of each of `targets` or the trouble
/// in getting it. Throws UsageError for whatever the user got wrong, a refused plugin of their own included.
void plan_targets(std::vector<TargetPlan>& plans, const std::vector<Target>& targets, const Selection& selection,
                  const Baselines& baselines, const Catalogue& catalogue);

/// Notes in the plan what the shipped suite `standard` would launch, so that a verdict can say how much was judged.
void list_standard_cases(TargetPlan& plan, const Suite& standard, const Catalogue& catalogue);

/// Keeps only the `kept` jobs of a plan, and the expectations that still concern them.
void narrow_plan(TargetPlan& plan, std::vector<Job> kept);

/// Completes a launch from its plan: the plugins that its entries need, and the subjects that the baseline names.
void equip_launch(Launch& launch, const TargetPlan& plan);

} // namespace mpitcheck
