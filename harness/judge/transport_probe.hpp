// Before any case runs under a chosen transport, a probe shows whether that starts, and is the one in use. Pure.
#pragma once

#include "harness/judge/attempt_store.hpp"

namespace mpitcheck {

/// The probe with the settings and the ranks of `job`.
Job transport_probe(const Job& job);

/// Why the transport that is chosen for the job cannot be had. Empty if it can, or the probe has not ended.
std::string transport_obstacle(const Job& job, const AttemptStore& store);

/// The chosen one, or else the one that a probe has found in use; empty if that is not known.
std::string transport_of(const Job& job, const AttemptStore& store);

} // namespace mpitcheck
