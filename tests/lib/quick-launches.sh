# shellcheck shell=bash
# The environment of the tests. The benchmarks do without it, since they measure a launch as users have it.
# shellcheck source=tests/lib/one-host.sh
. "$(dirname "${BASH_SOURCE[0]}")/one-host.sh"
# On one host no test needs to know its devices, and finding them takes a fifth of the time of a launch.
export HWLOC_COMPONENTS=-linuxio,-x86 HWLOC_PLUGINS_PATH=/nonexistent
