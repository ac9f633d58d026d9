// Writes baselines as TOML.
#pragma once

#include "harness/model/criteria.hpp"

namespace mpitcheck {

std::string format_baseline(const Baseline& baseline);

/// `text`, which holds `earlier`, changed to hold `updated`. Its comments stay, and so does each table that loses no
/// entry.
std::string update_baseline_text(const std::string& text, const Baseline& earlier, const Baseline& updated);

} // namespace mpitcheck
